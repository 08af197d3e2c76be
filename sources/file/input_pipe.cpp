#include "input_pipe.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/image_probe.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

/// Returns the descriptor of this process that a path stands for. Opening such a path anew would
/// rewind a file, fail for a socket, and miss that a FIFO's writer has already left.
std::optional<int> inherited_descriptor(const std::filesystem::path& path) {
  if (path == "-" || path == "/dev/stdin") return STDIN_FILENO;
  if (path.parent_path() != "/dev/fd" && path.parent_path() != "/proc/self/fd") return std::nullopt;
  const std::int64_t number = parse_integer(path.filename().string()).value_or(-1);
  return number >= 0 && number <= INT_MAX ? std::optional(static_cast<int>(number)) : std::nullopt;
}

bool holds_image(const std::filesystem::path& path) {
  try {
    return !probe_pages(path).empty();
  } catch (const InputError&) {
    return false;
  }
}

[[noreturn]] void fail_to_read_pipe(const std::string& name, int cause) {
  throw InputError(
      fmt::format("cannot read {}: {}.", name, std::generic_category().message(cause)));
}

/// Knows which pipe each `InputPipe` of this process reads.
class PipeReaders {
 public:
  /// The list is never destroyed, because a camera may be closed while the process exits.
  static PipeReaders& all() {
    static auto& readers = *new PipeReaders;
    return readers;
  }

  /// Returns false if the descriptor's pipe has a reader already.
  bool add(int descriptor) {
    struct stat status {};
    fstat(descriptor, &status);
    const std::pair pipe(status.st_dev, status.st_ino);
    const std::lock_guard lock(mutex_);
    for (const auto& reader : pipes_) {
      if (reader.second == pipe) return false;
    }
    pipes_[descriptor] = pipe;
    return true;
  }

  void remove(int descriptor) noexcept {
    const std::lock_guard lock(mutex_);
    pipes_.erase(descriptor);
  }

 private:
  std::mutex mutex_;
  std::map<int, std::pair<dev_t, ino_t>> pipes_;
};

int open_pipe(const std::filesystem::path& path, const std::string& name) {
  const std::optional<int> inherited = inherited_descriptor(path);
  if (inherited && isatty(*inherited) == 1) {
    throw InputError(fmt::format(
        "{} is a terminal. Pipe raw frames into it, or redirect it from a file.", name));
  }
  if (inherited && (fcntl(*inherited, F_GETFL) & O_ACCMODE) == O_WRONLY) {
    fail_to_read_pipe(name, EBADF);
  }
  const int descriptor = inherited ? fcntl(*inherited, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                   : open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) fail_to_read_pipe(name, errno);
  if (!PipeReaders::all().add(descriptor)) {
    close(descriptor);
    throw InputError(fmt::format("another camera reads {} already. Give each its own FIFO.", name));
  }
  // A larger pipe lets the writer run on for longer. Nothing depends on whether this works.
  constexpr int usual_limit_bytes = 1 << 20;
  if (fcntl(descriptor, F_GETPIPE_SZ) < usual_limit_bytes) {
    fcntl(descriptor, F_SETPIPE_SZ, usual_limit_bytes);
  }
  return descriptor;
}

}  // namespace

bool InputPipe::is_named_by(const std::filesystem::path& path) {
  std::error_code ignored;
  if (path == "-" || std::filesystem::is_fifo(path, ignored)) return true;
  if (!inherited_descriptor(path) || std::filesystem::is_directory(path, ignored)) return false;
  return !std::filesystem::is_regular_file(path, ignored) || !holds_image(path);
}

InputPipe::InputPipe(const std::filesystem::path& path)
    : name_(inherited_descriptor(path) == STDIN_FILENO
                ? "standard input"
                : fmt::format("the pipe '{}'", path.string())),
      descriptor_(open_pipe(path, name_)) {}

InputPipe::~InputPipe() {
  PipeReaders::all().remove(descriptor_);
  close(descriptor_);
}

/// A FIFO that has had no writer yet reads as if it had ended, but it does not poll so.
bool InputPipe::wait(std::chrono::milliseconds timeout) const noexcept {
  pollfd watched{descriptor_, POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(timeout.count())) > 0;
}

std::optional<std::size_t> InputPipe::read(std::uint8_t* out, std::size_t most) const {
  const ssize_t count = ::read(descriptor_, out, most);
  if (count == 0) return std::nullopt;
  if (count > 0) return static_cast<std::size_t>(count);
  if (errno != EAGAIN && errno != EINTR) fail_to_read_pipe(name_, errno);
  return 0;
}

}  // namespace cugrab::detail
