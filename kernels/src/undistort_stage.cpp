#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "cugrab/error.hpp"
#include "cugrab/internal/lens_reading.hpp"
#include "cugrab/internal/stage_def.hpp"
#include "cugrab/undistort.hpp"
#include "lens_crop.hpp"

namespace cugrab::detail {
namespace {

CalibrationFileOptions calibration_options(const OptionValues& values) {
  CalibrationFileOptions options{values.choice<Rectify>("rectify")};
  if (values.has("model")) options.model = values.choice<LensModel>("model");
  if (!values.has("size")) return options;
  const std::vector<double> sides = values.reals("size");
  for (const double side : sides) {
    if (side < 1 || side > 1e9 || side != std::floor(side)) {
      throw InputError("size is a width and a height in whole pixels, such as 1280,960.");
    }
  }
  options.size = Size{static_cast<int>(sides[0]), static_cast<int>(sides[1])};
  return options;
}

StatedCalibration calibration_in_options(const OptionValues& values) {
  CalibrationFileOptions options = calibration_options(values);
  CalibrationEntries entries;
  for (const auto& [option, entry] :
       {std::pair("camera_matrix", "k"), std::pair("distortion", "d"),
        std::pair("rotation", "rectification"), std::pair("projection", "p")}) {
    if (values.has(option)) entries[entry] = fmt::to_string(fmt::join(values.reals(option), " "));
  }
  const bool has_matrices = values.has("camera_matrix") && values.has("distortion");
  if (values.has("calibration") ? !entries.empty() : !has_matrices) {
    throw InputError("it needs either calibration=FILE, or camera_matrix and distortion.");
  }
  if (!has_matrices) return read_stated_calibration(values.text("calibration"), options);
  if (values.has("rotation") && !values.has("projection")) entries["p"] = entries["k"];
  if (entries.count("p") > 0 && options.rectify == Rectify::no) options.rectify = Rectify::yes;
  return interpret_matrices(entries, options);
}

BoundStage bind_undistort(const OptionValues& values) {
  const StatedCalibration stated = calibration_in_options(values);
  BoundStage stage{Planner([stated, border = values.choice<BorderMode>("border")](
                               const Device& device, const ImageSpec& in) {
    const PrecedingCrop* crop = crop_to_follow(stated.camera, in.size);
    return plan_of(
        Undistort(device, in, stated.settled(crop != nullptr ? crop->whole() : in.size), border));
  })};
  const std::string source = values.has("calibration")
                                 ? fmt::format("the calibration '{}'", values.text("calibration"))
                                 : "the calibration";
  for (const std::string& ignored : stated.camera.ignored) {
    stage.warnings.push_back(fmt::format("of {}, undistort ignores {}.", source, ignored));
  }
  for (const std::string& warning : stated.camera.warnings) {
    stage.warnings.push_back(fmt::format("{}: {}", source, warning));
  }
  return stage;
}

}  // namespace

StageDef undistort_stage() {
  return {
      "undistort",
      "Removes the distortion of a pinhole or fisheye lens by bilinear interpolation, and can "
      "rectify one side of a stereo pair.",
      "Mono, RGB",
      Undistort::takes,
      {file_option("calibration", "Names a calibration file from OpenCV, ROS or Kalibr.")
           .optional(),
       choice_option("rectify", {"no", "yes", "left", "right"},
                     "With no, the result keeps the camera matrix. yes applies the rectification "
                     "and projection of a ROS file. left and right choose a side of a stereo file.")
           .by_default("no"),
       choice_option("border", {"replicate", "black"}, "Says what lies outside the input.")
           .by_default("replicate"),
       choice_option("model", {"pinhole", "fisheye"},
                     "Names the lens model, if the calibration does not.")
           .optional(),
       reals_option("size", {2},
                    "Gives the width and height that were calibrated, if the calibration does not.")
           .optional(),
       reals_option("camera_matrix", {9}, "Gives OpenCV's K, in place of a file.").optional(),
       reals_option("distortion", {4, 5, 8, 12, 14}, "Gives OpenCV's D, with camera_matrix.")
           .optional(),
       reals_option("rotation", {9}, "Gives OpenCV's R1 or R2, with camera_matrix.").optional(),
       reals_option("projection", {9, 12},
                    "Gives OpenCV's P1, P2 or new camera matrix, with camera_matrix.")
           .optional()},
      bind_undistort};
}

}  // namespace cugrab::detail
