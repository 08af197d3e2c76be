#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/acquisition.hpp"
#include "cugrab/camera.hpp"
#include "cugrab/image.hpp"

namespace cugrab {

enum class CalibrationKind {
  dark,  ///< The mean of frames with the lens capped is the `dark` of `Flatfield`.
  flat,  ///< The mean of frames of an evenly lit surface is the `flat` of `Flatfield`.
  /// The map for `Defects` marks the pixels that stand out from their neighbours of the same
  /// colour. A capped lens shows hot pixels, and an evenly lit surface dead and stuck pixels.
  defects,
};

/// Returns "dark", "flat" or "defects".
[[nodiscard]] std::string_view to_string(CalibrationKind kind) noexcept;

struct CalibrateOptions {
  /// From 1 to 65,536 frames are averaged. A file plays only once, and so may give fewer.
  std::uint64_t frame_count = 32;
  /// Averages the rows too, for a line-scan camera. Bayer formats and `defects` do not allow it.
  bool one_row = false;

  /// Set the true pixel format and byte order here if the camera reports them wrongly.
  std::optional<PixelFormat> read_as{};
  bool big_endian = false;

  /// This device holds the camera's buffers. The default is the CPU, which always does the sums.
  std::optional<Device> device{};
  /// Leave `acquisition.on_frame` empty, because `calibrate` takes the frames itself.
  AcquisitionOptions acquisition{};
  /// A camera that waits for the software trigger is triggered this often.
  std::chrono::nanoseconds trigger_period = std::chrono::milliseconds(100);
  /// A longer wait for a frame throws `CameraError`.
  std::optional<std::chrono::nanoseconds> timeout{};
  /// The caller's thread calls this with the number of frames so far, before each wait of at most
  /// 50 ms. If it returns false, the result is made from those frames, and has a warning.
  std::function<bool(std::uint64_t)> keep_going{};
};

struct CalibrationImage {
  CalibrationKind kind;
  /// It is on the CPU device. A dark or a flat is rounded to the frames' format, as it is when
  /// unpacked and in RGB order. A map is Mono8, with 255 at each bad pixel.
  Image image;
  std::uint64_t frame_count = 0;
  double level = 0;  ///< It is the frames' mean, as a share of full scale.
  /// These count a map's pixels that are brighter, and darker, than their neighbours.
  std::size_t bright_pixels = 0;
  std::size_t dark_pixels = 0;
  /// Each gives a reason to doubt the result, such as a saturated flat. They are not logged.
  std::vector<std::string> warnings{};

  /// Writes .tif, .png, .npy, .pgm or .ppm as `write_image` does, but never scales the values.
  /// Throws `InputError` for a file type from which the same samples could not be read.
  void save(const std::filesystem::path& path) const;
};

/// Starts the camera, averages its frames, and stops it again. The call blocks. Throws `InputError`
/// for options that do not suit the camera, for float frames, and if the frames' size or format
/// changes. Throws `CameraError` if no frame came.
[[nodiscard]] CalibrationImage calibrate(Camera& camera, CalibrationKind kind,
                                         const CalibrateOptions& options = {});

/// Does the same, and saves the result. The path is checked before the camera starts, and an
/// existing file survives any failure.
CalibrationImage calibrate(Camera& camera, CalibrationKind kind, const std::filesystem::path& path,
                           const CalibrateOptions& options = {});

}  // namespace cugrab
