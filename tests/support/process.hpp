#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "files.hpp"

namespace cugrab::test {

struct Outcome {
  int status = 0;  ///< The exit status, or 128 plus the signal.
  std::string out;
  std::string err;
  double cpu_seconds = 0;
};

/// What this process holds.
struct Usage {
  std::ptrdiff_t threads = 0;
  std::ptrdiff_t descriptors = 0;
  std::size_t resident_bytes = 0;
  std::size_t heap_bytes = 0;  ///< Allocated and not freed.

  [[nodiscard]] static Usage now();
};

/// Another program, found beside the tests or on the PATH. It is killed if it outlives this object.
class Process : detail::Immovable {
 public:
  explicit Process(std::vector<std::string> command, const std::filesystem::path& folder = ".");
  ~Process();

  void signal(int number) const;
  [[nodiscard]] std::string err_so_far() const { return read_bytes(logs_ / "err"); }
  Outcome wait();

 private:
  TempDir logs_;
  pid_t id_ = 0;
};

/// Debian's stand-alone GigE Vision simulator on 127.0.0.1, once it answers.
class FakeGigeCamera : public Process {
 public:
  explicit FakeGigeCamera(const std::vector<std::string>& options = {});
};

}  // namespace cugrab::test
