#include "cugrab/camera.hpp"

#include <fmt/format.h>

#include <utility>

#include "camera_state.hpp"
#include "cugrab/internal/output_file.hpp"
#include "features/triggers.hpp"

namespace cugrab {
namespace {

using detail::CameraState;
using detail::FeatureMap;
using detail::SettingsKeeper;
using detail::Source;

template <class Question>
auto ask(CameraState& camera, const Question& question) {
  return camera.use([&](const auto& source, SettingsKeeper&) {
    return std::invoke(question, std::as_const(*source));
  });
}

template <class Action>
auto with_features(CameraState& camera, const Action& action) {
  return camera.use([&](const auto& source, SettingsKeeper& settings) {
    return action(source->features(), settings);
  });
}

}  // namespace

Camera detail::make_camera(std::string id, OpenedSource opened) {
  return Internals::make<Camera>(std::shared_ptr<CameraState>(
      new CameraState(std::move(id), std::move(opened)), DeleteUnlessInherited()));
}

Camera detail::share_camera(const Camera& camera) {
  return Internals::make<Camera>(Internals::state(camera).shared_from_this());
}

void detail::with_source(const Camera& camera, const std::function<void(const Source&)>& action) {
  ask(Internals::state(camera), action);
}

const CameraInfo& Camera::info() const noexcept { return state_->info(); }

bool Camera::is_live() const noexcept { return state_->is_live(); }

Size Camera::size() const { return ask(*state_, &Source::size); }

PixelFormat Camera::format() const { return ask(*state_, &Source::format); }

FlowSetInfo Camera::flow_set_info() const { return ask(*state_, &Source::flow_set_info); }

std::string Camera::xml() const { return ask(*state_, &Source::xml); }

void Camera::set(std::string_view feature, std::string_view value) {
  with_features(*state_, [&](const FeatureMap& features, SettingsKeeper& settings) {
    settings.set(features, feature, value);
  });
}

void Camera::set_real(std::string_view feature, double value) {
  set(feature, fmt::format("{}", value));
}

FeatureValue Camera::value(std::string_view feature) const {
  return ask(*state_, [&](const Source& source) { return source.features().at(feature).value(); });
}

void Camera::execute(std::string_view command) {
  const detail::Clock::time_point time = detail::Clock::now();
  ask(*state_, [&](const Source& source) {
    const detail::FeatureMap& features = source.features();
    if (command == "TriggerSoftware" && !features.has(command) &&
        detail::fire_unlisted_software_trigger(features)) {
      return;
    }
    const detail::Feature& feature = features.at(command);
    if (feature.type() != FeatureType::command) {
      throw InputError(fmt::format("{} is not a command. Set it to a value.", feature.name()));
    }
    feature.set("");
  });
  if (command == "TriggerSoftware") state_->note_software_trigger(time);
}

bool Camera::has_feature(std::string_view name) const {
  return ask(*state_, [&](const Source& source) { return source.features().has(name); });
}

FeatureInfo Camera::feature(std::string_view name) const {
  return ask(*state_,
             [&](const Source& source) { return source.info_of(source.features().at(name)); });
}

std::vector<FeatureInfo> Camera::features() const {
  return ask(*state_, [](const Source& source) {
    std::vector<FeatureInfo> all;
    for (const FeatureMap::Entry& entry : source.features().entries()) {
      detail::unless_refused([&] {
        if (entry.feature.is_implemented()) all.push_back(source.info_of(entry.feature));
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
  with_features(*state_, [&](const FeatureMap& features, SettingsKeeper& settings) {
    detail::set_trigger(features, settings, source);
  });
}

bool Camera::is_triggered() const {
  return ask(*state_, [](const Source& source) {
    return !detail::awaited_triggers(source.features()).empty();
  });
}

}  // namespace cugrab
