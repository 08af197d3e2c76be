#include "cugrab/camera.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "camera_state.hpp"
#include "cugrab/internal/output_file.hpp"
#include "cugrab/internal/text.hpp"
#include "links/budget.hpp"

namespace cugrab {
namespace {

using detail::CameraState;
using detail::Connection;
using detail::FeatureMap;
using detail::SettingsKeeper;

template <class Question>
auto ask(CameraState& camera, const Question& question) {
  return camera.use([&](const auto& connection, SettingsKeeper&) {
    return std::invoke(question, std::as_const(*connection));
  });
}

template <class Action>
auto with_features(CameraState& camera, const Action& action) {
  return camera.use([&](const auto& connection, SettingsKeeper& settings) {
    return action(connection->features(), settings);
  });
}

/// Older cameras call the trigger of each frame by other names.
void select_frame_trigger(const FeatureMap& features, SettingsKeeper& settings) {
  const std::optional<detail::Feature> selector = features.find("TriggerSelector");
  if (!selector) return;
  const std::vector<std::string> choices = selector->info().choices;
  for (const char* name : {"FrameStart", "ExposureStart", "AcquisitionStart"}) {
    if (std::find(choices.begin(), choices.end(), name) == choices.end()) continue;
    if (!selector->holds(name)) settings.set(features, "TriggerSelector", name);
    return;
  }
}

}  // namespace

Camera Camera::open(std::string_view name) {
  return Camera(std::make_shared<CameraState>(detail::open_source(std::string(name))));
}

const CameraInfo& Camera::info() const noexcept { return state_->info(); }

bool Camera::is_live() const noexcept { return !state_->length(); }

Size Camera::size() const { return ask(*state_, &Connection::size); }

PixelFormat Camera::format() const { return ask(*state_, &Connection::format); }

FlowSetInfo Camera::flow_set_info() const { return ask(*state_, &Connection::flow_set_info); }

std::string Camera::xml() const { return ask(*state_, &Connection::xml); }

void Camera::set(std::string_view feature, std::string_view value) {
  with_features(*state_, [&](const FeatureMap& features, SettingsKeeper& settings) {
    settings.set(features, feature, value);
  });
}

void Camera::set_real(std::string_view feature, double value) {
  set(feature, fmt::format("{}", value));
}

FeatureValue Camera::value(std::string_view feature) const {
  return ask(*state_, [&](const Connection& link) { return link.features().at(feature).value(); });
}

void Camera::execute(std::string_view command) {
  ask(*state_, [&](const Connection& link) {
    const detail::Feature feature = link.features().at(command);
    if (feature.type() != FeatureType::command) {
      throw InputError(fmt::format("{} is not a command. Set it to a value.", feature.name()));
    }
    feature.set("");
  });
}

bool Camera::has_feature(std::string_view name) const {
  return ask(*state_, [&](const Connection& link) { return link.features().find(name); })
      .has_value();
}

FeatureInfo Camera::feature(std::string_view name) const {
  return ask(*state_, [&](const Connection& link) {
    return link.features().info(link.features().at(name));
  });
}

std::vector<FeatureInfo> Camera::features() const {
  return ask(*state_, [](const Connection& link) {
    std::vector<FeatureInfo> all;
    for (const FeatureMap::Entry& entry : link.features().entries()) {
      detail::unless_refused([&] {
        if (entry.feature.is_implemented()) all.push_back(link.features().info(entry.feature));
      });
    }
    return all;
  });
}

std::vector<SettingProblem> Camera::load(const std::filesystem::path& path, Loading loading) {
  return with_features(*state_, [&](const FeatureMap& features, SettingsKeeper& settings) {
    return settings.load(features, path, loading);
  });
}

std::string Camera::settings(SelectorForm form) const {
  const detail::Settings all = with_features(
      *state_, [](const auto& features, auto& keeper) { return keeper.capture(features); });
  return detail::format_pfs(all, info().vendor + " " + info().model, form);
}

void Camera::save(const std::filesystem::path& path, SelectorForm form) const {
  detail::OutputFile::require_creatable(path);
  const std::string text = settings(form);
  detail::OutputFile file(path);
  file.write(text);
  file.commit();
}

void Camera::set_trigger(std::string_view source) {
  const bool off = detail::equal_ignoring_case(detail::trim(source), "Off");
  with_features(*state_, [&](const FeatureMap& features, SettingsKeeper& settings) {
    select_frame_trigger(features, settings);
    if (!off) settings.set(features, "TriggerSource", source);
    settings.set(features, "TriggerMode", off ? "Off" : "On");
  });
}

std::vector<std::string> link_warnings(const std::vector<const Camera*>& cameras) {
  std::vector<detail::LinkUse> uses;
  uses.reserve(cameras.size());
  for (const Camera* camera : cameras) {
    if (camera == nullptr) throw InputError("link_warnings takes cameras, and no null.");
    uses.push_back(ask(*camera->state_, [&](const Connection& link) {
      return detail::link_use(camera->info(), link);
    }));
  }
  return detail::judge_links(uses, detail::KernelLimits::read());
}

}  // namespace cugrab
