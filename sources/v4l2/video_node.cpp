#include "video_node.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

#include "cugrab/internal/port.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

class LinuxVideoNode final : public VideoNode {
 public:
  LinuxVideoNode(int device, int wakeup) : device_(device), wakeup_(wakeup) {}

  ~LinuxVideoNode() override {
    close(device_);
    close(wakeup_);
  }

  int call(unsigned long request, void* argument) noexcept override {
    while (ioctl(device_, request, argument) != 0) {
      if (errno != EINTR) return errno;
    }
    return 0;
  }

  std::shared_ptr<void> map(std::size_t bytes, std::uint32_t offset) override {
    void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, device_, offset);
    if (data == MAP_FAILED) return nullptr;
    return {data, [bytes](void* mapped) { munmap(mapped, bytes); }};
  }

  void wait(bool for_frame) noexcept override {
    std::array<pollfd, 2> watched{{{wakeup_, POLLIN, 0}, {device_, POLLIN, 0}}};
    poll(watched.data(), for_frame ? 2 : 1, -1);
    // Some drivers report an error at once for as long as they lack buffers, which must not spin.
    if ((watched[1].revents & (POLLIN | POLLERR)) == POLLERR) poll(watched.data(), 1, 2);
    eventfd_t count = 0;
    if (watched[0].revents != 0) eventfd_read(wakeup_, &count);
  }

  void wake() noexcept override { eventfd_write(wakeup_, 1); }

 private:
  int device_;
  int wakeup_;
};

class LinuxVideoSystem final : public VideoSystem {
 public:
  [[nodiscard]] std::vector<std::string> paths() const override {
    std::vector<std::string> found;
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator("/dev", unreadable)) {
      const std::string path = entry.path().string();
      if (starts_with(path, "/dev/video") && !entry.is_symlink(unreadable)) found.push_back(path);
    }
    std::sort(found.begin(), found.end(), natural_less);
    return found;
  }

  Opened open(const std::string& path) override {
    // Merely opening another kind of device, such as a watchdog or a serial port, has effects.
    constexpr unsigned video_major = 81;
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return {nullptr, errno};
    if (!S_ISCHR(status.st_mode) || major(status.st_rdev) != video_major) return {nullptr, ENOTTY};

    const int device = ::open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (device < 0) return {nullptr, errno};
    const int wakeup = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    if (wakeup >= 0) return {std::make_unique<LinuxVideoNode>(device, wakeup)};
    const int error = errno;
    close(device);
    return {nullptr, error};
  }

  [[nodiscard]] std::string read(const std::string& file) const override {
    std::ostringstream text;
    text << std::ifstream(file).rdbuf();
    return std::string(trim(text.str()));
  }

  [[nodiscard]] std::string attribute(const std::string& path,
                                      std::string_view name) const override {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return {};
    return read(
        fmt::format("/sys/dev/char/{}:{}/{}", major(status.st_rdev), minor(status.st_rdev), name));
  }
};

}  // namespace

std::shared_ptr<VideoSystem> linux_video_system() { return std::make_shared<LinuxVideoSystem>(); }

void check_driver(int error, std::string_view action) {
  if (error == 0) return;
  if (error == ENODEV) throw NoAnswer("the camera has been unplugged.");
  std::string cause = std::generic_category().message(error) + ".";
  if (error == EBUSY) cause = "the camera is in use. 'fuser -v /dev/video*' names the programs.";
  if (error == ENOSPC) {
    cause = "its link has too little bandwidth left. Choose MJPEG, or a smaller size or rate.";
  }
  throw InputError(fmt::format("the driver could not {}: {}", action, cause));
}

}  // namespace cugrab::detail
