#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>

#include "../aravis.hpp"
#include "content.hpp"

namespace cugrab::detail {

/// The far end of a camera that does not exist: Aravis's fake camera, showing some `Content`.
/// To the rest of the library it is an ordinary Aravis device with an ordinary stream.
class Emulator : Immovable {
 public:
  virtual ~Emulator() = default;

  /// Call once, and release the device before destroying the emulator.
  [[nodiscard]] virtual Ref<ArvDevice> connect() = 0;

  /// `stream` is new, and has no buffers yet.
  virtual void start(ArvStream* stream) = 0;
  /// Frames that arrive after this are not valid.
  virtual void stop() noexcept {}

  [[nodiscard]] std::optional<std::uint64_t> length() const noexcept { return content_->length(); }

  /// Throws the reason that this frame could not be drawn, if it could not.
  void throw_if_failed(std::uint64_t id);

 protected:
  explicit Emulator(std::unique_ptr<Content> content) : content_(std::move(content)) {}

  [[nodiscard]] Description describe() const;
  /// Takes over `camera`'s registers, and has it call `fill` for each frame.
  void power_on(ArvFakeCamera* camera);
  void start_content();
  void draw(ArvBuffer* buffer) noexcept;

  [[nodiscard]] Registers registers() const noexcept { return Registers(camera_); }

 private:
  /// Runs on Aravis's thread, with the buffer's size and format already set.
  virtual void fill(ArvBuffer* buffer) noexcept = 0;

  std::mutex content_mutex_;
  std::unique_ptr<Content> content_;
  ArvFakeCamera* camera_ = nullptr;

  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::uint64_t failed_id_ = 0;
};

/// Aravis's in-process stream carries the frames.
[[nodiscard]] std::unique_ptr<Emulator> emulate_in_process(std::unique_ptr<Content> content);

/// GigE Vision packets carry the frames, over 127.0.0.1.
[[nodiscard]] std::unique_ptr<Emulator> emulate_over_loopback(std::unique_ptr<Content> content);

}  // namespace cugrab::detail
