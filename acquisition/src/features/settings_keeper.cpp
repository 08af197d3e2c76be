#include "settings_keeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

/// Streaming never locks these. When they are locked, an automatic mode is in charge, and their
/// value is no setting.
bool may_be_automatic(std::string_view name) {
  constexpr std::array<std::string_view, 4> stems{"Exposure", "Gain", "Balance", "BlackLevel"};
  return std::any_of(stems.begin(), stems.end(),
                     [&](auto stem) { return starts_with(name, stem); });
}

}  // namespace

void SettingsKeeper::set(const FeatureMap& features, std::string_view name,
                         std::string_view value) {
  const Feature feature = features.at(name);
  feature.set(value);
  if (feature.type() == FeatureType::command) return;
  chosen_.insert(feature.name());
  if (std::optional<Setting> setting = capture_setting(features, feature))
    keep(std::move(*setting));
}

std::vector<SettingProblem> SettingsKeeper::load(const FeatureMap& features,
                                                 const std::filesystem::path& path,
                                                 Loading loading) {
  auto [settings, problems] = read_pfs(path);
  if (settings.empty() && problems.empty()) {
    throw InputError(fmt::format("'{}' holds no settings. Check the path.", path.string()));
  }
  const std::size_t lines = settings.size() + problems.size();
  Names named;
  for (const Setting& setting : settings) {
    if (const std::optional<Feature> feature = features.find(setting.name)) {
      named.insert(feature->name());
    }
  }

  const Settings before = capture_settings(features, {named, {}});
  const std::vector<SettingProblem> refused = apply_settings(features, settings);
  problems.insert(problems.end(), refused.begin(), refused.end());
  std::sort(problems.begin(), problems.end(),
            [](const auto& a, const auto& b) { return a.line < b.line; });
  if (loading == Loading::strict && !problems.empty()) {
    const std::vector<SettingProblem> stuck = apply_settings(features, before);
    const std::string summary = fmt::format(
        "{} of the {} settings in '{}' cannot be applied, so {}. Mend these lines, or load "
        "leniently (--lenient) to apply the rest:",
        problems.size(), lines, path.string(),
        stuck.empty() ? "nothing was changed" : "all but " + stuck.front().feature + " was undone");
    throw SettingsError(summary, std::move(problems));
  }
  chosen_.merge(named);
  keep_all(features);
  return problems;
}

Settings SettingsKeeper::capture(const FeatureMap& features) const {
  return capture_settings(features, {chosen_, locked_by_run_});
}

void SettingsKeeper::begin_run(const FeatureMap& features) {
  keep_all(features);
  for (const Setting& setting : kept_) {
    if (!may_be_automatic(setting.name)) locked_by_run_.insert(setting.name);
  }
}

std::vector<SettingProblem> SettingsKeeper::restore(const FeatureMap& features) const {
  return apply_settings(features, kept_);
}

/// The newest goes last, since two features may stand for one register.
void SettingsKeeper::keep(Setting setting) {
  const auto replaced = [&](const Setting& old) {
    return old.name == setting.name && old.selectors == setting.selectors;
  };
  kept_.erase(std::remove_if(kept_.begin(), kept_.end(), replaced), kept_.end());
  kept_.push_back(std::move(setting));
}

/// A capture sees only the camera's tree, so what was set outside it is carried over.
void SettingsKeeper::keep_all(const FeatureMap& features) {
  Settings all = capture(features);
  Names listed;
  for (const FeatureMap::Entry& entry : features.entries()) listed.insert(entry.feature.name());
  std::copy_if(kept_.begin(), kept_.end(), std::back_inserter(all),
               [&](const Setting& old) { return listed.count(old.name) == 0; });
  kept_ = std::move(all);
}

}  // namespace cugrab::detail
