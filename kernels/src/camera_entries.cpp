#include "camera_entries.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

const CameraEntries::Names camera_matrix_names{
    "camera_matrix", "K", "mtx", "intrinsic_matrix", "intrinsics", "M", "intrinsic", "CM"};

bool is_one_of(const std::string& name, CameraEntries::Names names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool names_fisheye(const std::string& name) {
  return is_one_of(
      name, {"equi", "equidistant", "fisheye", "kannalabrandt", "kannalabrandt4", "kannalabrandt8",
             "kb4", "opencvfisheye", "pinholeequi", "pinholeequidistant"});
}

bool names_pinhole_distortion(const std::string& name) {
  return is_one_of(name, {"brown", "brownconrady", "fullopencv", "none", "pinholeradtan",
                          "plumbbob", "radialtangential", "radtan", "rational",
                          "rationalpolynomial", "thinprism", "tilted"});
}

bool names_other_lens(const std::string& name) {
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  return has("fish") || has("omni") || has("equi") || has("kannala") || has("sphere") ||
         has("ucm") || has("scaramuzza") || has("division") || has("inversebrown") ||
         is_one_of(name, {"ds", "mei", "fov", "ftheta", "atan", "pinholefov"});
}

CameraEntries::Numbers entry_numbers(const char* name, const std::string& text) {
  std::istringstream words(text);
  CameraEntries::Numbers values;
  for (std::string word; words >> word;) {
    const std::optional<double> value = parse_real(word);
    if (!value) throw InputError(fmt::format("its {} holds something that is no number", name));
    values.push_back(*value);
  }
  return values;
}

/// OpenCV's fisheye calibration gives four coefficients, and a pinhole lens may have four as well.
void doubt_four_coefficients(Calibration& camera) {
  // The tangential terms of real lenses are several times smaller than this.
  constexpr double largest_tangential = 0.02;
  constexpr const char* doubt =
      "it has four distortion coefficients and names no lens model, so it may be a fisheye";
  constexpr const char* remedy = "Say model=fisheye or model=pinhole";
  if (std::max(std::abs(camera.distortion[2]), std::abs(camera.distortion[3])) >
      largest_tangential) {
    throw InputError(fmt::format("{}. {}", doubt, remedy));
  }
  camera.warnings.push_back(fmt::format("{}. It is read as a pinhole lens. {}.", doubt, remedy));
}

}  // namespace

CameraEntries::CameraEntries(const CalibrationEntries& entries, Patterns own,
                             const Patterns& shared)
    : entries_(&entries), own_(std::move(own)), all_(own_) {
  all_.insert(all_.end(), shared.begin(), shared.end());
}

std::optional<CameraEntries::Entry> CameraEntries::find(Names names, bool is_matrix) const {
  for (const std::string_view pattern : is_matrix ? own_ : all_) {
    for (const char* name : names) {
      const auto entry = entries_->find(
          std::string(pattern).replace(pattern.find("{}"), 2, plain_entry_name(name)));
      if (entry == entries_->end()) continue;
      // The single coefficients k1 and p1 have the same plain names as the matrices K1 and P1.
      const std::string_view text = trim(entry->second);
      if (!is_matrix || !(text.empty() || parse_real(text))) return Entry(name, entry->second);
    }
  }
  return std::nullopt;
}

CameraEntries::Numbers CameraEntries::numbers(Names names) const {
  const auto entry = find(names);
  return entry ? entry_numbers(entry->first, entry->second) : Numbers();
}

CameraEntries::Numbers CameraEntries::matrix(Names names) const {
  const auto entry = find(names, true);
  return entry ? entry_numbers(entry->first, entry->second) : Numbers();
}

bool CameraEntries::has_camera() const { return find(camera_matrix_names, true).has_value(); }

std::optional<LensModel> CameraEntries::stated_model() const {
  bool is_fisheye = false;
  bool is_pinhole = false;
  // Kalibr calls a fisheye camera "pinhole" too, so such a word yields to any other.
  bool may_be_pinhole = false;
  for (const char* name : {"distortion_model", "distortion_type", "lens_model", "camera_type",
                           "model_type", "camera_model", "model", "lens_type", "Camera.type"}) {
    const auto entry = find({name});
    const std::string word = entry ? plain_entry_name(entry->second) : "";
    // Some programs give a product's name under these names.
    const bool is_free_text =
        is_one_of(name, {"camera_model", "model", "lens_type", "Camera.type"});
    if (names_fisheye(word)) {
      is_fisheye = true;
    } else if (names_pinhole_distortion(word)) {
      is_pinhole = true;
    } else if (is_one_of(word, {"opencv", "perspective", "pinhole", "standard"})) {
      may_be_pinhole = true;
    } else if (entry && !word.empty() && (!is_free_text || names_other_lens(word))) {
      throw InputError(fmt::format(
          "its {} is {}, not plumb_bob, radtan, rational_polynomial, equidistant or fisheye", name,
          abridged(entry->second)));
    }
  }
  for (const char* name : {"fisheye_model", "fisheye", "is_fisheye", "use_fisheye"}) {
    const auto flag = find({name});
    if (!flag || flag->second.empty()) continue;
    const std::optional<bool> is_set = parse_boolean(flag->second);
    if (!is_set) throw InputError(fmt::format("its {} is neither true nor false", name));
    (*is_set ? is_fisheye : may_be_pinhole) = true;
  }
  if (find({"xi"})) throw InputError("it has xi, which belongs to an omnidirectional model");
  if (is_fisheye && is_pinhole) throw InputError("it names both a fisheye and a pinhole model");
  if (is_fisheye) return LensModel::fisheye;
  return is_pinhole || may_be_pinhole ? std::optional(LensModel::pinhole) : std::nullopt;
}

/// ROS gives the matrix for the whole sensor, whatever part of it the images show.
void CameraEntries::require_whole_sensor() const {
  for (const char* name : {"binning_x", "binning_y", "roi.x_offset", "roi.y_offset"}) {
    const Numbers value = numbers({name});
    if (value.empty() || value[0] <= (name[0] == 'b' ? 1 : 0)) continue;
    throw InputError(fmt::format("its {} is {}, which is not applied", name, value[0]));
  }
}

CameraEntries::Numbers CameraEntries::camera_matrix() const {
  const Numbers kalibr = matrix({"intrinsics"});
  if (kalibr.size() == 4) return {kalibr[0], 0, kalibr[2], 0, kalibr[1], kalibr[3], 0, 0, 1};
  Numbers k = matrix(camera_matrix_names);
  if (k.size() != 9) throw InputError("it has no camera_matrix of 9 numbers");
  if (k[3] == 0 && std::max({std::abs(k[6]), std::abs(k[7]), std::abs(k[8] - 1) / 2}) <= 1e-6) {
    return k;
  }
  throw InputError(
      "its camera_matrix is not fx 0 cx, 0 fy cy, 0 0 1. If it is transposed, as MATLAB's is, "
      "transpose it; MATLAB's cx and cy are also larger by 1");
}

void CameraEntries::read_distortion(std::optional<LensModel> model, Calibration& camera) const {
  Numbers terms = matrix({"distortion_coefficients", "distortion_coeffs", "dist_coeffs",
                          "dist_coeff", "dist_coefs", "distortion", "dist", "D"});
  const auto named = find({"distortion_model"});
  const std::size_t count = terms.size();
  if (count < 4 && !(named && named->second == "none")) {
    throw InputError("it has no distortion_coefficients of 4 or more numbers");
  }
  while (!terms.empty() && terms.back() == 0) terms.pop_back();
  camera.model = model.value_or(LensModel::pinhole);
  if (camera.model == LensModel::fisheye && terms.size() > 4) {
    throw InputError(fmt::format("it has {} distortion coefficients, and a fisheye has 4", count));
  }
  if (terms.size() > 14 || (terms.size() > 8 && count != 12 && count < 14)) {
    throw InputError(
        fmt::format("it has {} distortion coefficients, not 4, 5, 8, 12 or 14", count));
  }
  terms.resize(14);
  std::copy_n(terms.begin(), 8, camera.distortion.begin());
  std::copy_n(terms.begin() + 8, 4, camera.thin_prism.begin());
  std::copy_n(terms.begin() + 12, 2, camera.tilt.begin());
  if (count == 4 && !model) doubt_four_coefficients(camera);
}

std::optional<Size> CameraEntries::stated_size() const {
  Numbers sides =
      numbers({"image_width", "width", "img_width", "resolution.width", "image_size.width"});
  for (const double height : numbers(
           {"image_height", "height", "img_height", "resolution.height", "image_size.height"})) {
    sides.push_back(height);
  }
  if (sides.size() != 2) {
    sides = numbers({"resolution", "image_size", "img_size", "camera_resolution", "DIM"});
  }
  if (sides.size() != 2) return std::nullopt;
  const auto side = [](double value) { return static_cast<int>(std::clamp(value, 0.0, 1e9)); };
  return Size{side(sides[0]), side(sides[1])};
}

Calibration CameraEntries::camera(const CalibrationFileOptions& options) const {
  const std::optional<LensModel> model = stated_model();
  if (model && options.model && model != options.model) {
    throw InputError(fmt::format("it names the {} model, which contradicts the option model",
                                 model == LensModel::fisheye ? "fisheye" : "pinhole"));
  }
  require_whole_sensor();
  const std::optional<Size> size = stated_size();
  if (size && options.size && *size != *options.size) {
    throw InputError(fmt::format("it is for {}x{} images, which contradicts the option size",
                                 size->width, size->height));
  }
  const Numbers k = camera_matrix();
  Calibration camera{size ? size : options.size, k[0], k[4], k[2], k[5]};
  read_distortion(model ? model : options.model, camera);
  if (k[1] != 0) camera.ignored.push_back(fmt::format("its skew of {}", k[1]));
  return camera;
}

}  // namespace cugrab::detail
