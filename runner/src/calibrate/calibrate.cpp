#include "cugrab/calibrate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cugrab/error.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/played_path.hpp"
#include "cugrab/internal/real_format.hpp"
#include "cugrab/internal/recording_output.hpp"
#include "cugrab/internal/software_trigger.hpp"
#include "cugrab/internal/text.hpp"
#include "defect_search.hpp"
#include "frame_average.hpp"
#include "scene_checks.hpp"

namespace cugrab {
namespace detail {
namespace {

/// Returns what the frames really are, once it is known that they can be calibrated so.
ImageSpec checked_frames(const Camera& camera, CalibrationKind kind,
                         const CalibrateOptions& options) {
  if (options.frame_count < 1 || options.frame_count > FrameAverage::max_frames) {
    throw InputError(fmt::format("a calibration averages 1 to {} frames, not {}.",
                                 FrameAverage::max_frames, options.frame_count));
  }
  if (options.acquisition.on_frame) {
    throw InputError("a calibration takes the frames itself. Leave on_frame empty.");
  }
  RunnerOptions labels;
  labels.pipeline.read_as = options.read_as;
  labels.big_endian = options.big_endian;
  const ImageSpec frames{camera.size(), real_format(camera.format(), labels)};
  const Family family = traits(frames.format).family;
  if (family == Family::unknown || family == Family::real) {
    throw InputError(fmt::format(
        "a calibration needs integer samples, and the frames are {}. Set another PixelFormat.",
        to_string(frames.format)));
  }
  if (options.one_row && kind == CalibrationKind::defects) {
    throw InputError("a map of defects has every row. Only a dark or a flat can have one row.");
  }
  if (options.one_row && family == Family::bayer) {
    throw InputError(fmt::format(
        "the rows of {} differ in colour, so one row cannot stand for them. Keep every row.",
        to_string(frames.format)));
  }
  return frames;
}

/// Returns the format under which a file keeps the samples as they are.
PixelFormat stored_format(const std::filesystem::path& path, PixelFormat format) {
  const bool is_rgb = channels(format) > 1;
  const std::string_view pnm = is_rgb ? ".ppm" : ".pgm";
  const auto is_type = [extension = path.extension().string()](std::string_view type) {
    return equal_ignoring_case(extension, type);
  };
  if (is_type(".tif") || is_type(".tiff") || is_type(".npy") || is_type(pnm)) return format;
  if (!is_type(".png")) {
    throw InputError(fmt::format(
        "cannot write '{}': a calibration in {} must read back unchanged. End the name with one "
        "of: .tif, .png, .npy, {}.",
        path.string(), to_string(format), pnm));
  }
  // PNG would scale 10 to 14 bits up to 16.
  return bit_depth(format) == 8 ? format : format_holding(is_rgb ? Family::rgb : Family::mono, 16);
}

/// Fires the software trigger of a camera that waits for it.
class TriggerTimer {
 public:
  TriggerTimer(Camera& camera, std::chrono::nanoseconds period) : camera_(camera), period_(period) {
    if (waits_for_software_trigger(camera)) due_ = Clock::now();
  }

  [[nodiscard]] Clock::time_point due() const noexcept { return due_; }

  void fire_if_due() {
    if (Clock::now() < due_) return;
    due_ = from_now(period_);
    try {
      if (trigger_if_present(camera_)) refused_since_ = Clock::time_point::max();
    } catch (const InputError&) {
      refused_since_ = std::min(refused_since_, Clock::now());
      if (Clock::now() - refused_since_ > std::chrono::seconds(30)) throw;
    }
  }

 private:
  Camera& camera_;
  std::chrono::nanoseconds period_;
  Clock::time_point due_ = Clock::time_point::max();
  Clock::time_point refused_since_ = Clock::time_point::max();
};

void average_frames(Camera& camera, PixelFormat label, const CalibrateOptions& options,
                    FrameAverage& average) {
  constexpr std::chrono::milliseconds longest_wait(50);
  const ImageSpec first = camera.spec();
  FlowSetPool pool(options.device ? *options.device : Device::open("cpu"), camera.flow_set_info(),
                   usual_buffer_count);
  TriggerTimer trigger(camera, options.trigger_period);
  // Under a limit a file would loop, and some of its frames would weigh more than others.
  const Until until = camera.is_live() ? Until::frames(options.frame_count) : Until{};
  Acquisition acquisition(camera, pool, until, options.acquisition);
  Clock::time_point last_frame = Clock::now();
  while (average.frame_count() < options.frame_count) {
    if (options.keep_going && !options.keep_going(average.frame_count())) return;
    trigger.fire_if_due();
    const WaitResult next = acquisition.wait_for(
        std::clamp<Clock::duration>(trigger.due() - Clock::now(), {}, longest_wait));
    if (next.status == WaitStatus::end) return;
    if (!next.frame) {
      if (!options.timeout || Clock::now() - last_frame < *options.timeout) continue;
      throw CameraError(fmt::format("no frame came from camera '{}' within {:g} s.",
                                    camera.info().id,
                                    std::chrono::duration<double>(*options.timeout).count()));
    }
    if (next.frame.spec() != first) {
      throw InputError(fmt::format("cannot average frames that differ: frame {} is {}, and not {}.",
                                   average.frame_count(), to_string(next.frame.spec()),
                                   to_string(first)));
    }
    average.add(next.frame.host().as(label));
    last_frame = Clock::now();
  }
}

std::vector<std::string> automatic_mode_warnings(const Camera& camera) {
  std::vector<std::string> warnings;
  for (const char* name : {"ExposureAuto", "GainAuto", "BalanceWhiteAuto", "BlackLevelAuto"}) {
    if (!camera.has_feature(name)) continue;
    const FeatureInfo mode = camera.feature(name);
    const auto* value = std::get_if<std::string>(&mode.value);
    if (value == nullptr || *value == "Off") continue;
    warnings.push_back(fmt::format(
        "{} is {}, so the camera may change while it is calibrated. Set it to Off.", name, *value));
  }
  return warnings;
}

}  // namespace
}  // namespace detail

std::string_view to_string(CalibrationKind kind) noexcept {
  if (kind == CalibrationKind::dark) return "dark";
  return kind == CalibrationKind::flat ? "flat" : "defects";
}

void CalibrationImage::save(const std::filesystem::path& path) const {
  write_image(path, image.host().as(detail::stored_format(path, image.format())));
}

CalibrationImage calibrate(Camera& camera, CalibrationKind kind, const CalibrateOptions& options) {
  const ImageSpec frames = detail::checked_frames(camera, kind, options);
  const std::vector<std::string> automatic_modes = detail::automatic_mode_warnings(camera);
  const bool is_map = kind == CalibrationKind::defects;
  detail::FrameAverage average(frames, is_map);
  detail::average_frames(camera, frames.format, options, average);
  if (average.frame_count() == 0) {
    throw CameraError(fmt::format("no frame came from camera '{}', so there is no calibration.",
                                  camera.info().id));
  }

  CalibrationImage result{kind,
                          is_map ? Image(Device::open("cpu"), frames.size, PixelFormat::mono8)
                                 : average.image(options.one_row),
                          average.frame_count()};
  const std::vector<detail::ColourPlane> planes = average.planes();
  for (const detail::ColourPlane& plane : planes) {
    result.level += plane.mean / static_cast<double>(planes.size());
  }
  result.warnings = detail::scene_warnings(kind, planes, average.saturated_share());
  result.warnings.insert(result.warnings.end(), automatic_modes.begin(), automatic_modes.end());
  if (result.frame_count < options.frame_count) {
    result.warnings.push_back(fmt::format("only {} of {} frames came, so more noise is left.",
                                          result.frame_count, options.frame_count));
  }
  if (!is_map) return result;

  detail::find_defects(planes, result);
  const double bad_share = static_cast<double>(result.bright_pixels + result.dark_pixels) /
                           frames.size.width / frames.size.height;
  if (bad_share > 0.01) {
    result.warnings.push_back(fmt::format(
        "{:.1f}% of the pixels stand out, which is more than a sensor should have. Cap the lens, "
        "or fill the picture with a plain surface, out of focus.",
        100 * bad_share));
  }
  return result;
}

CalibrationImage calibrate(Camera& camera, CalibrationKind kind, const std::filesystem::path& path,
                           const CalibrateOptions& options) {
  const PixelFormat frames = detail::checked_frames(camera, kind, options).format;
  const PixelFormat format =
      kind == CalibrationKind::defects ? PixelFormat::mono8 : detail::plain_format(frames);
  require_writable(path, detail::stored_format(path, format));
  if (detail::plays_path(camera.info().id, path) ||
      detail::plays_path(camera.info().id, std::filesystem::absolute(path).parent_path())) {
    throw InputError(
        fmt::format("cannot write '{}' among the frames that '{}' plays. Write it elsewhere.",
                    path.string(), camera.info().id));
  }
  CalibrationImage result = calibrate(camera, kind, options);
  result.save(path);
  return result;
}

}  // namespace cugrab
