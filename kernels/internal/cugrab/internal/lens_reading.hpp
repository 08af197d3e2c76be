#pragma once

#include <map>
#include <string>

#include "cugrab/lens.hpp"

namespace cugrab::detail {

/// A calibration file's entries, each as the text of its value or of its matrix's numbers.
///
/// Every program spells the names in its own way, so they are kept in lower case, with nothing but
/// letters and digits. The entries of a section, such as Kalibr's "cam0", are named "cam0.name".
using CalibrationEntries = std::map<std::string, std::string>;

/// What a calibration says about the chosen camera. A stereo pair that has only R and T cannot be
/// rectified until the images' size is known.
struct StatedCalibration {
  struct Pair {
    std::array<Calibration, 2> cameras;
    std::array<double, 9> rotation;
    std::array<double, 3> translation;
    std::size_t side;
  };

  Calibration camera;
  std::optional<Pair> unrectified{};

  /// Returns the camera, rectified for images of this size if the calibration states no size.
  [[nodiscard]] Calibration settled(std::optional<Size> images) const;
};

/// Throws an `InputError` that gives only the cause, so that the caller can name the source.
[[nodiscard]] StatedCalibration interpret_calibration(const CalibrationEntries& entries,
                                                      const CalibrationFileOptions& options);

/// Interprets matrices that a user gives in place of a file, under the names that a file has.
[[nodiscard]] StatedCalibration interpret_matrices(const CalibrationEntries& entries,
                                                   const CalibrationFileOptions& options);

[[nodiscard]] StatedCalibration read_stated_calibration(const std::filesystem::path& path,
                                                        const CalibrationFileOptions& options);

}  // namespace cugrab::detail
