#include "camera_setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "camera_wait.hpp"
#include "console.hpp"
#include "cugrab/internal/recording_output.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::app {
namespace {

std::chrono::nanoseconds at_least(double seconds) {
  return std::chrono::ceil<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
}

void start_at(Camera& camera, const std::string& frame) {
  const std::optional<std::int64_t> number = detail::parse_integer(frame);
  if (!number || *number < 0) {
    throw InputError(fmt::format("--from takes a whole number from 0 up, not '{}'.", frame));
  }
  if (camera.is_live() || !camera.has_feature("StartFrame")) {
    throw InputError(fmt::format("--from needs a file, a recording or a video, and '{}' is {}.",
                                 camera.info().id, camera.is_live() ? "live" : "a stream"));
  }
  camera.set("StartFrame", *number);
}

}  // namespace

std::size_t camera_count(const CameraOptions& options) {
  constexpr std::size_t max_cameras = 64;
  if (options.names.size() <= max_cameras) return std::max<std::size_t>(options.names.size(), 1);
  throw InputError(
      fmt::format("one run takes at most {} cameras, not {}.", max_cameras, options.names.size()));
}

std::vector<std::string> values_for(const std::vector<std::string>& values, std::size_t camera,
                                    std::size_t count) {
  std::vector<std::string> own;
  for (const std::string& value : values) {
    std::size_t addressee = count;
    const char* after = std::from_chars(value.data(), value.data() + value.size(), addressee).ptr;
    if (after == value.data() || *after != ':') {
      own.push_back(value);
    } else if (addressee >= count) {
      throw InputError(fmt::format(
          "'{}' is for a camera that was not named: -c counts from 0 to {}.", value, count - 1));
    } else if (addressee == camera) {
      own.emplace_back(after + 1);
    }
  }
  return own;
}

Camera open_camera(const CameraOptions& options, std::size_t index) {
  const auto own = [&](const auto& values) {
    return values_for(values, index, camera_count(options));
  };
  Camera camera = open_within(options.names.empty() ? "" : options.names[index], options.wait_s);
  for (const std::string& file : own(options.files)) {
    const auto problems = camera.load(file, options.lenient ? Loading::lenient : Loading::strict);
    const std::size_t shown = std::min<std::size_t>(problems.size(), 100);
    for (std::size_t i = 0; i < shown; ++i) {
      complain(
          fmt::format("warning: '{}' line {}: {}", file, problems[i].line, problems[i].reason));
    }
    if (shown < problems.size()) {
      complain(fmt::format("warning: '{}' has {} more lines that were not applied.", file,
                           problems.size() - shown));
    }
  }
  for (const std::string& setting : own(options.settings)) assign(camera, setting);
  for (const std::string& frame : own(options.start_frames)) start_at(camera, frame);
  for (const std::string& source : own(options.triggers)) camera.set_trigger(source);
  return camera;
}

bool wants_actions(const CameraOptions& options, std::size_t camera) {
  const auto sources = values_for(options.triggers, camera, camera_count(options));
  return !sources.empty() && detail::equal_ignoring_case(detail::trim(sources.back()), "Action");
}

std::chrono::nanoseconds trigger_period(const GrabOptions& options) {
  return at_least(1 / options.trigger_rate_hz.value_or(10));
}

Until until(const GrabOptions& options) {
  Until limits{options.frames, std::nullopt};
  if (options.seconds) limits.duration = at_least(*options.seconds);
  // Files loop only under a limit, so `view` gets a limit that is never reached.
  if (options.view && !limits.duration) limits.duration = std::chrono::nanoseconds::max();
  return limits;
}

std::pair<std::string_view, std::string_view> split_setting(std::string_view setting) {
  const std::size_t equals = setting.find('=');
  if (equals == std::string_view::npos) {
    throw InputError(fmt::format("--set takes NAME=VALUE, such as Width=640, not '{}'.", setting));
  }
  return {setting.substr(0, equals), setting.substr(equals + 1)};
}

std::string assign(Camera& camera, std::string_view setting) {
  const auto [name, value] = split_setting(setting);
  camera.set(name, value);
  return std::string(name);
}

std::filesystem::path recording_folder(const GrabOptions& options, std::size_t camera) {
  const std::filesystem::path folder = *options.record.folder;
  if (folder.empty()) throw InputError("--record takes the name of a folder.");
  return camera_count(options.cameras) > 1 ? folder / fmt::format("cam{}", camera) : folder;
}

std::optional<RecordingOptions> recording_options(const GrabOptions& options, std::size_t camera) {
  const RecordOptions& record = options.record;
  if (!record.folder) return std::nullopt;
  RecordingOptions result{recording_folder(options, camera), record.overwrite};
  if (record.ring_s) result.ring_length = at_least(*record.ring_s);
  result.ring_bytes = static_cast<std::size_t>(record.ring_mib * 0x1p20);
  for (const std::string& name : options.cameras.names) detail::require_not_played(result, name);
  detail::require_usable(result);
  return result;
}

}  // namespace cugrab::app
