#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/device.hpp"
#include "cugrab/image_view.hpp"
#include "cugrab/undistort.hpp"
#include "modules.hpp"

namespace cugrab::app::benchmarks {

/// A baseline's row is named by the workload's name followed by one of these suffixes.
namespace row {
constexpr std::string_view npp = ", NPP";
constexpr std::string_view copy = ", copy";  ///< A device copy that moves as many bytes.
constexpr std::string_view huge = ", 120 MP / 10";
constexpr std::string_view mapped = ", mapped";
constexpr std::string_view mapped_read = ", mapped read";
}  // namespace row

/// A prepared operation.
struct Run {
  ImageSpec in;
  ImageSpec out;  ///< The output is one pixel if the result is not an image.
  std::function<void(const ImageView& in, const ImageView& out, Stream& stream)> enqueue;
};

struct Workload {
  std::string name;
  std::function<Run(const Device& device, Size size)> prepare;
  std::optional<NppCall> npp{};
  bool is_per_pixel = false;  ///< The operation should be as fast as a device copy.
  /// The operation should read mapped memory as fast as the bus allows.
  bool reads_frames = false;
};

[[nodiscard]] std::vector<Workload> workloads();

/// Returns the lens of the "undistort" workload.
[[nodiscard]] Calibration barrel_lens(Size size);

/// Returns the source position of each pixel of the "undistort" workload: all x coordinates, and
/// then all y coordinates.
[[nodiscard]] std::vector<float> distortion_map(Size size);

}  // namespace cugrab::app::benchmarks
