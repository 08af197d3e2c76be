#include "cugrab/calibrate.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "arguments.hpp"
#include "camera_setup.hpp"
#include "console.hpp"
#include "cugrab/internal/clock.hpp"
#include "file_plan.hpp"
#include "interrupt.hpp"
#include "progress.hpp"

namespace cugrab::app {
namespace {

CalibrateOptions library_options(const CalibrateCommandOptions& options, const Camera& camera) {
  const GrabOptions& run = options.run;
  CalibrateOptions result;
  result.frame_count = run.frames.value_or(result.frame_count);
  result.one_row = options.one_row;
  result.acquisition = run.acquisition;
  for (const std::string& name : values_for(run.labels, 0, 1)) {
    result.read_as = parse_pixel_format(name);
  }
  for (const std::string& order : values_for(run.byte_orders, 0, 1)) {
    result.big_endian = parse_choice<bool>("--byte-order", order, {"little", "big"});
  }
  for (const std::string& name : values_for(run.devices, 0, 1)) {
    result.device = open_and_announce(name);
  }
  if (options.timeout_s) result.timeout = detail::from_seconds(*options.timeout_s);
  if (run.trigger_rate_hz) {
    if (!camera.is_triggered() || camera.get("TriggerSource") != "Software") {
      throw InputError("--trigger-rate paces the software trigger. Add --trigger Software.");
    }
    result.trigger_period = detail::from_seconds(1 / *run.trigger_rate_hz);
  }
  return result;
}

void print_calibration(const CalibrationImage& result, const std::string& camera,
                       const CalibrateCommandOptions& options) {
  const Size size = result.image.size();
  const bool is_map = result.kind == CalibrationKind::defects;
  if (options.run.json) {
    nlohmann::ordered_json json{
        {"kind", to_string(result.kind)}, {"camera", camera},
        {"file", options.output},         {"width", size.width},
        {"height", size.height},          {"format", to_string(result.image.format())},
        {"frames", result.frame_count},   {"level", result.level},
        {"warnings", result.warnings}};
    if (is_map) json["bright_pixels"] = result.bright_pixels;
    if (is_map) json["dark_pixels"] = result.dark_pixels;
    return print_json(json);
  }
  std::string text = fmt::format("Camera   {}\nFrames   {} averaged, at {:.1f}% of full scale\n",
                                 printable(camera), result.frame_count, 100 * result.level);
  if (is_map) {
    text += fmt::format("Defects  {} bright and {} dark pixels\n", result.bright_pixels,
                        result.dark_pixels);
  }
  print_result(text + fmt::format("Saved    {}, {}\n", printable(options.output),
                                  to_string(result.image.spec())));
}

}  // namespace

Exit make_calibration(const CalibrateCommandOptions& options) {
  if (options.run.cameras.names.size() > 1) {
    throw InputError("calibrate takes one camera. Run it once for each.");
  }
  if (wants_actions(options.run.cameras, 0)) {
    throw InputError("calibrate sends no action commands. Use --trigger Software.");
  }
  const Interrupt interrupt;
  FilePlan files(options.run);
  files.add_plain_output(options.output);
  files.require_separate();
  Camera camera = open_camera(options.run.cameras, 0);

  CalibrateOptions wanted = library_options(options, camera);
  // A file plays only once, so it may end before the limit.
  const ProgressMeter to_limit(camera, Until::frames(wanted.frame_count));
  const ProgressMeter to_end(camera, {});
  RunReport so_far;
  std::optional<std::uint64_t> shown;
  wanted.keep_going = [&](std::uint64_t frames) {
    // By the first call, nothing about the file or the options can be refused any more.
    if (!so_far.start) {
      files.warn_of_existing_outputs();
      so_far.start = detail::Clock::now();
    }
    if (std::exchange(shown, frames) != frames) {
      so_far.processed = frames;
      so_far.elapsed = detail::Clock::now() - *so_far.start;
      const RunProgress progress = std::max(
          to_limit.measure(so_far).value_or(RunProgress{}),
          to_end.measure(so_far).value_or(RunProgress{}),
          [](const RunProgress& a, const RunProgress& b) { return a.fraction < b.fraction; });
      show_status(fmt::format("{}  {} frames", progress_bar(progress), frames));
    }
    return !interrupt.requested();
  };
  const CalibrationImage result = calibrate(camera, options.kind, options.output, wanted);
  clear_status();
  for (const std::string& warning : result.warnings) complain("warning: " + warning);
  print_calibration(result, camera.info().id, options);
  return Exit::done;
}

}  // namespace cugrab::app
