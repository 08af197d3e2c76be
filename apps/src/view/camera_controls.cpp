#include "camera_controls.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "../feature_json.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/runner_state.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::app {
namespace {

/// Tells whether the body is an object that has only these keys, with true or false for each.
bool has_only_switches(const Json& body, std::initializer_list<const char*> keys) {
  const auto is_switch = [&](const char* key) { return body.value(key, Json()).is_boolean(); };
  return body.is_object() && !body.empty() &&
         static_cast<std::size_t>(std::count_if(keys.begin(), keys.end(), is_switch)) ==
             body.size();
}

std::filesystem::path new_recording_folder(const std::filesystem::path& parent,
                                           std::size_t camera) {
  const std::string name =
      fmt::format("{:%Y%m%dT%H%M%SZ}-cam{}", fmt::gmtime(std::time(nullptr)), camera);
  std::filesystem::path folder = parent / name;
  std::error_code ignored;
  for (int number = 2; exists(symlink_status(folder, ignored)); ++number) {
    folder = parent / fmt::format("{}-{}", name, number);
  }
  return folder;
}

}  // namespace

CameraControls::CameraControls(CameraRun& run, std::size_t index, std::filesystem::path recordings)
    : run_(run), index_(index), recordings_(std::move(recordings)), layout_(run) {}

bool CameraControls::takes_post(std::string_view what) {
  return what == "features" || what == "region" || what == "display" || what == "recording";
}

Response CameraControls::post(std::string_view what, const Request& request) {
  // An HTML form cannot send this type, and another site's script needs a CORS preflight for it.
  if (!detail::starts_with(request.header("content-type"), "application/json")) {
    throw HttpError(wrong_type, "send application/json.");
  }
  const Json body = Json::parse(request.body, nullptr, false);
  if (what == "features") return set_feature(body);
  if (what == "region") return set_region(body);
  return what == "display" ? set_display(body) : set_recording(body);
}

Response CameraControls::set_feature(const Json& body) {
  if (!body.is_object() || !body.value("name", Json()).is_string() ||
      !body.value("value", Json("")).is_primitive()) {
    throw InputError(R"(send {"name": "Gain", "value": 6}.)");
  }
  // While a restart has the camera stopped, its locked features are open to any write.
  const std::lock_guard lock(mutex_);
  Camera& camera = run_.camera();
  const FeatureInfo feature = camera.feature(body["name"].get<std::string>());
  if (feature.type == FeatureType::text && camera.info().vendor == "cugrab") {
    throw HttpError(forbidden, feature.name + " names a file. Set it on the command line.");
  }
  const Json value = body.value("value", Json(""));
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  layout_.needs_restart(feature) ? layout_.set(feature.name, text) : camera.set(feature.name, text);
  return empty_response();
}

Response CameraControls::set_region(const Json& body) {
  const auto side = [&](const char* key, int low) {
    const Json value = body.is_object() ? body.value(key, Json()) : Json();
    if (value.is_number_integer() && value >= low && value <= longest_image_side) {
      return value.get<int>();
    }
    throw InputError(fmt::format(
        R"({} is a whole number from {} to {}. Send {{"x": 0, "y": 0, "width": 64, "height": 48}}.)",
        key, low, longest_image_side));
  };
  const Rect wanted{side("x", 0), side("y", 0), side("width", 1), side("height", 1)};
  const std::lock_guard lock(mutex_);
  return json_response(rect_json(layout_.set_region(wanted)));
}

Response CameraControls::set_display(const Json& body) {
  if (!has_only_switches(body, {"paused", "raw"})) {
    throw InputError(R"(send {"paused": true} or {"raw": true}, or false for either.)");
  }
  if (body.contains("raw")) run_.preview().set_raw(body["raw"].get<bool>());
  if (body.contains("paused")) run_.preview().set_paused(body["paused"].get<bool>());
  return empty_response();
}

Response CameraControls::set_recording(const Json& body) {
  if (!has_only_switches(body, {"on"})) throw InputError(R"(send {"on": true} or {"on": false}.)");
  const std::lock_guard lock(mutex_);
  detail::RunnerState& runner = detail::Internals::state(run_.runner());
  if (body["on"].get<bool>()) {
    runner.start_recording(new_recording_folder(recordings_, index_));
  } else {
    runner.switched_recording().stop();
  }
  return json_response(recording());
}

Json CameraControls::recording() {
  const auto [is_on, latest, failure] =
      detail::Internals::state(run_.runner()).switched_recording().status();
  return {{"on", is_on},
          {"folder", latest.folders.empty() ? Json() : Json(latest.folders.front())},
          {"recorded", latest.recorded},
          {"unrecorded", latest.unrecorded},
          {"failure", failure}};
}

Json CameraControls::features() {
  const std::vector<FeatureInfo> all = run_.camera().features();
  Json entries = as_json(all);
  for (std::size_t i = 0; i < all.size(); ++i)
    entries[i]["restarts"] = layout_.needs_restart(all[i]);
  return entries;
}

Json CameraControls::state() {
  const detail::Preview::Status status = run_.preview().status();
  return {{"paused", status.is_paused},
          {"raw", status.is_raw},
          {"has_pipeline_picture", status.has_pipeline_picture},
          {"silent_s", std::chrono::duration<double>(status.silence).count()},
          {"stalled", status.is_stalled},
          {"recording", recording()}};
}

}  // namespace cugrab::app
