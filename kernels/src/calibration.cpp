#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "camera_entries.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "lens_geometry.hpp"

namespace cugrab {
namespace detail {
namespace {

using EntryNumbers = CameraEntries::Numbers;
using PairSpelling = std::array<const char*, 2>;

/// These are the ways in which files tell the left camera's names from the right camera's.
constexpr std::array<PairSpelling, 14> pair_spellings{{{"cam0.{}", "cam1.{}"},
                                                       {"{}", "cam1.{}"},
                                                       {"{}0", "{}1"},
                                                       {"{}1", "{}2"},
                                                       {"{}", "{}2"},
                                                       {"left.{}", "right.{}"},
                                                       {"left{}", "right{}"},
                                                       {"{}left", "{}right"},
                                                       {"{}l", "{}r"},
                                                       {"leftcamera.{}", "rightcamera.{}"},
                                                       {"cam1.{}", "cam2.{}"},
                                                       {"camera0.{}", "camera1.{}"},
                                                       {"camera1.{}", "camera2.{}"},
                                                       {"{}00", "{}01"}}};

template <std::size_t count>
std::array<double, count> as_array(const EntryNumbers& numbers, const char* name) {
  if (numbers.size() != count) {
    throw InputError(fmt::format("its {} has {} numbers, not {}", name, numbers.size(), count));
  }
  std::array<double, count> values{};
  std::copy(numbers.begin(), numbers.end(), values.begin());
  return values;
}

template <class Expected>
bool is_near(const EntryNumbers& a, const Expected& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](double x, double y) { return std::abs(x - y) <= 1e-6 * (1 + std::abs(y)); });
}

/// ROS fills the matrices that it does not know with zeros.
EntryNumbers unless_zero(const EntryNumbers& numbers) {
  return is_near(numbers, EntryNumbers(numbers.size())) ? EntryNumbers() : numbers;
}

Rectification rectification_of(const EntryNumbers& rotation, EntryNumbers projection) {
  Rectification result;
  if (!rotation.empty()) result.rotation = as_array<9>(rotation, "rectification");
  if (projection.size() == 9) {
    for (const int at : {9, 6, 3}) projection.insert(projection.begin() + at, 0);
  }
  result.projection = as_array<12>(projection, "projection");
  return result;
}

/// Chooses a file's camera and its rectification. Whatever changes the geometry is applied, refused
/// or listed as ignored.
class CalibrationReader {
 public:
  CalibrationReader(const CalibrationEntries& entries, const CalibrationFileOptions& options)
      : entries_(entries), options_(options) {
    const auto is_pair = [&](const PairSpelling& s) {
      return has_camera(s[0]) && has_camera(s[1]);
    };
    const auto* found = std::find_if(pair_spellings.begin(), pair_spellings.end(), is_pair);
    is_pair_ = found != pair_spellings.end();
    if (!is_pair_) {
      found = std::find_if(pair_spellings.begin(), pair_spellings.end(),
                           [&](const PairSpelling& s) { return has_camera(s[0]); });
    }
    if (found != pair_spellings.end()) spelling_ = *found;
  }

  [[nodiscard]] StatedCalibration read() const {
    if (options_.rectify == Rectify::no) return {unrectified()};
    if (options_.rectify == Rectify::yes) return {rectified_alone()};
    return side_of_pair(options_.rectify == Rectify::left ? 0 : 1);
  }

 private:
  [[nodiscard]] bool has_camera(const char* pattern) const {
    return CameraEntries(entries_, {pattern}).has_camera();
  }

  /// OpenCV's names R1, P1, R2 and P2 are common also where the cameras have other names.
  [[nodiscard]] CameraEntries::Patterns patterns(std::size_t side) const {
    const bool counts_from_zero = is_pair_ && std::string_view(spelling_[1]) == "{}1";
    if (counts_from_zero) return {spelling_[side]};
    return {spelling_[side], side == 0 ? "{}1" : "{}2"};
  }

  [[nodiscard]] CameraEntries camera_entries(std::size_t side) const {
    CameraEntries::Patterns own = patterns(side);
    if (side == 1) return {entries_, own, {"{}", spelling_[0]}};
    const bool prefers_plain = options_.rectify == Rectify::no && has_camera("{}");
    own.insert(prefers_plain ? own.begin() : own.end(), "{}");
    return {entries_, own};
  }

  [[nodiscard]] EntryNumbers projection(std::size_t side) const {
    const CameraEntries own(entries_, patterns(side));
    return unless_zero(own.matrix({"projection_matrix", "projection", "P", "proj_matrix"}));
  }

  [[nodiscard]] EntryNumbers new_matrix() const {
    return camera_entries(0).matrix(
        {"new_camera_matrix", "newcameramtx", "optimal_camera_matrix", "new_K", "K_new"});
  }

  /// Without a projection beside it, an R is the pose of a camera or of a calibration board.
  [[nodiscard]] EntryNumbers rotation(std::size_t side) const {
    const CameraEntries own(entries_, patterns(side));
    EntryNumbers turn = own.matrix({"rectification_matrix", "rectification", "rect"});
    if (turn.empty() && !projection(side).empty()) turn = own.matrix({"R"});
    if (turn.empty() && side == 0)
      turn = CameraEntries(entries_, {patterns(0).back()}).matrix({"R"});
    return unless_zero(turn);
  }

  [[nodiscard]] Calibration unrectified() const {
    Calibration camera = camera_entries(0).camera(options_);
    const auto ignore = [&](const char* what) {
      camera.ignored.push_back(
          fmt::format("{}. To apply it, say rectify={}", what, is_pair_ ? "left or right" : "yes"));
    };
    const EntryNumbers turn = rotation(0);
    if (!turn.empty() && !is_near(turn, identity_matrix)) ignore("its stereo rectification");
    const EntryNumbers view = projection(0);
    if (!view.empty() && !is_near(view, projection_matrix(camera))) {
      ignore("its projection matrix, since the result keeps the camera matrix");
    }
    if (!new_matrix().empty()) {
      ignore("its new camera matrix, since the result keeps the camera matrix");
    }
    if (is_pair_) ignore("its second camera, since only the first is used");
    return camera;
  }

  [[nodiscard]] Calibration rectified_alone() const {
    if (is_pair_) throw InputError("it has two cameras. Say rectify=left or rectify=right");
    Calibration camera = camera_entries(0).camera(options_);
    EntryNumbers view = projection(0);
    if (view.empty()) view = new_matrix();
    if (view.empty()) throw InputError("it has no projection_matrix, which rectify=yes applies");
    camera.rectification = rectification_of(rotation(0), view);
    return camera;
  }

  [[nodiscard]] StatedCalibration side_of_pair(std::size_t side) const {
    Calibration camera = camera_entries(is_pair_ ? side : 0).camera(options_);
    if (!is_pair_) {
      throw InputError(
          "it has only one camera. Say rectify=yes for a file of one camera, as ROS writes them");
    }
    const auto is_stored = [&](std::size_t i) {
      return !rotation(i).empty() && !projection(i).empty();
    };
    if (is_stored(0) && is_stored(1)) {
      camera.rectification = rectification_of(rotation(side), projection(side));
      return {camera};
    }
    if (!projection(0).empty() || !projection(1).empty()) {
      camera.ignored.emplace_back("its projections, since it lacks one of R1, R2, P1 and P2");
    }
    if (has_camera("cam0.{}") && has_camera("cam2.{}")) {
      camera.ignored.emplace_back("its cameras after cam1");
    }
    StatedCalibration::Pair pair{{camera, camera}, {}, {}, side};
    pair.cameras[1 - side] = camera_entries(1 - side).camera(options_);
    read_pose(pair);
    return {camera, pair};
  }

  void read_pose(StatedCalibration::Pair& pair) const {
    const EntryNumbers kalibr = camera_entries(1).matrix({"T_cn_cnm1"});
    if (!kalibr.empty()) {
      const auto m = as_array<16>(kalibr, "T_cn_cnm1");
      if (!is_near({m[12], m[13], m[14], m[15]}, std::array{0.0, 0.0, 0.0, 1.0})) {
        throw InputError("the last row of its T_cn_cnm1 is not 0 0 0 1");
      }
      pair.rotation = {m[0], m[1], m[2], m[4], m[5], m[6], m[8], m[9], m[10]};
      pair.translation = {m[3], m[7], m[11]};
      return;
    }
    const CameraEntries file(entries_, {"{}", "stereo.{}", "extrinsics.{}"});
    const EntryNumbers r = file.matrix({"R", "rotation_matrix", "rotation", "rot"});
    const EntryNumbers t = file.matrix({"T", "translation_vector", "translation", "trans"});
    if (r.empty() || t.empty()) {
      throw InputError(
          "it has neither R1, R2, P1 and P2, nor R and T, nor T_cn_cnm1. If they are in a second "
          "YAML file, join the two files with cat");
    }
    pair.rotation = r.size() == 3 ? rotation_about(as_array<3>(r, "R")) : as_array<9>(r, "R");
    pair.translation = as_array<3>(t, "T");
  }

  const CalibrationEntries& entries_;
  CalibrationFileOptions options_;
  PairSpelling spelling_{"{}", "{}2"};
  bool is_pair_ = false;
};

/// Calls `read`, and makes the cause of any failure a sentence about `source`.
template <class Read>
auto naming_calibration(const std::string& source, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    const std::string_view cause = error.what();
    const bool has_stop = !cause.empty() && cause.back() == '.';
    throw InputError(fmt::format("cannot use {}: {}{}", source, cause, has_stop ? "" : "."));
  }
}

}  // namespace

Calibration StatedCalibration::settled(std::optional<Size> images) const {
  if (!unrectified) return camera;
  auto [left, right] = unrectified->cameras;
  if (!left.size) left.size = right.size ? right.size : images;
  if (!right.size) right.size = left.size;
  Calibration result = stereo_rectify(left, right, unrectified->rotation,
                                      unrectified->translation)[unrectified->side];
  result.size = camera.size;
  return result;
}

StatedCalibration interpret_calibration(const CalibrationEntries& entries,
                                        const CalibrationFileOptions& options) {
  StatedCalibration stated = CalibrationReader(entries, options).read();
  if (stated.camera.size) stated = {stated.settled(std::nullopt)};
  if (stated.camera.rectification) require_valid_lens(stated.camera);
  return stated;
}

StatedCalibration interpret_matrices(const CalibrationEntries& entries,
                                     const CalibrationFileOptions& options) {
  return naming_calibration("the calibration",
                            [&] { return interpret_calibration(entries, options); });
}

StatedCalibration read_stated_calibration(const std::filesystem::path& path,
                                          const CalibrationFileOptions& options) {
  std::string text = read_text(path, "a calibration", std::size_t{16} << 20U);
  return naming_calibration(fmt::format("the calibration '{}'", path.string()), [&] {
    return interpret_calibration(parse_calibration(std::move(text)), options);
  });
}

}  // namespace detail

Calibration read_calibration(const std::filesystem::path& path,
                             const CalibrationFileOptions& options) {
  return detail::read_stated_calibration(path, options).settled(std::nullopt);
}

Calibration read_calibration(const std::filesystem::path& path) {
  return read_calibration(path, {});
}

}  // namespace cugrab
