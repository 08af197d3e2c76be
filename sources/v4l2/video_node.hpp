#pragma once

#include <linux/videodev2.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/internal/immovable.hpp"

// These two classes are all that the V4L2 source asks of Linux.
namespace cugrab::detail {

/// An open video device. It is safe from any thread.
class VideoNode : Immovable {
 public:
  virtual ~VideoNode() = default;

  /// Makes an ioctl that does not wait for a frame. Returns 0, or the error's number.
  [[nodiscard]] virtual int call(unsigned long request, void* argument) noexcept = 0;
  /// Maps one of the driver's buffers, or returns null. The mapping may outlive the node.
  [[nodiscard]] virtual std::shared_ptr<void> map(std::size_t bytes, std::uint32_t offset) = 0;

  /// Blocks until `wake` is called or, with `for_frame`, until a buffer can be dequeued or the
  /// device has failed. It may also return sooner.
  virtual void wait(bool for_frame) noexcept = 0;
  /// Ends the present wait, or else the next wait.
  virtual void wake() noexcept = 0;
};

class VideoSystem : Immovable {
 public:
  struct Opened {
    std::unique_ptr<VideoNode> node;
    int error = 0;  ///< If there is no node, this says why. `ENOTTY` means another kind of file.
  };

  virtual ~VideoSystem() = default;

  /// Returns the paths of all video devices.
  [[nodiscard]] virtual std::vector<std::string> paths() const = 0;
  [[nodiscard]] virtual Opened open(const std::string& path) = 0;
  /// Reads a file of the kernel's, without the blanks at its ends. A missing file gives no text.
  [[nodiscard]] virtual std::string read(const std::string& file) const = 0;
  /// Reads a file from a device's folder in sysfs.
  [[nodiscard]] virtual std::string attribute(const std::string& path,
                                              std::string_view name) const = 0;
};

[[nodiscard]] std::shared_ptr<VideoSystem> linux_video_system();

/// Throws for an ioctl's error, unless it is 0: `NoAnswer` if the device has gone, and otherwise
/// `InputError`. `action` completes the words "the driver could not".
void check_driver(int error, std::string_view action);

/// Returns the text in one of the arrays of a V4L2 structure.
template <class Array>
[[nodiscard]] std::string driver_text(const Array& bytes) {
  const std::string_view all(reinterpret_cast<const char*>(bytes), sizeof bytes);
  return std::string(all.substr(0, all.find('\0')));
}

}  // namespace cugrab::detail
