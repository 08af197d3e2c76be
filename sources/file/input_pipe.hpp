#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "cugrab/internal/immovable.hpp"

namespace cugrab::detail {

/// Reads standard input, another inherited descriptor or a FIFO, without blocking for long.
class InputPipe : Immovable {
 public:
  /// Tells whether `path` is "-", a FIFO, or a name such as /dev/stdin for anything but an image.
  [[nodiscard]] static bool is_named_by(const std::filesystem::path& path);

  /// It does not wait for a FIFO's writer. Throws `InputError`, also for a terminal, and for a pipe
  /// that another `InputPipe` reads, since each would get some of every frame's bytes.
  explicit InputPipe(const std::filesystem::path& path);
  ~InputPipe();

  /// Returns "standard input", or text such as "the pipe 'frames'".
  [[nodiscard]] const std::string& name() const noexcept { return name_; }

  /// Returns whether `read` has something to say within `timeout`.
  [[nodiscard]] bool wait(std::chrono::milliseconds timeout) const noexcept;
  /// Call it after a successful `wait`. It returns the number of bytes read, which may be 0, or
  /// nothing at the end. Throws `InputError`.
  [[nodiscard]] std::optional<std::size_t> read(std::uint8_t* out, std::size_t most) const;

 private:
  std::string name_;
  int descriptor_;
};

}  // namespace cugrab::detail
