#include "triggers.hpp"

#include <algorithm>

#include "cugrab/internal/text.hpp"
#include "selector_walk.hpp"

namespace cugrab::detail {
namespace {

/// A camera has a trigger for each value of TriggerSelector, and several can be on.
std::vector<Trigger> triggers_that_are_on(const FeatureMap& features) {
  const Feature* mode = features.find("TriggerMode");
  if (mode == nullptr) return {};
  std::vector<Trigger> triggers;
  const auto visit = [&](const SelectorState& /*state*/) {
    if (features.text_of("TriggerMode") != "On") return;
    triggers.push_back({features.text_of("TriggerSelector"), features.text_of("TriggerSource")});
  };
  std::vector<std::string> selectors;
  if (features.has("TriggerSelector")) selectors.emplace_back("TriggerSelector");
  if (!walk_selectors(features, selectors, {visit})) {
    triggers.clear();
    visit({});
  }
  return triggers;
}

void select_trigger(const FeatureMap& features, SettingsKeeper& settings,
                    const std::string& trigger) {
  if (features.text_of("TriggerSelector") == trigger) return;
  settings.set(features, "TriggerSelector", trigger);
}

void turn_all_off(const FeatureMap& features, SettingsKeeper& settings) {
  // On some cameras the selector only chooses a mode, and turning one trigger off turns all off.
  if (features.text_of("TriggerMode") == "On") settings.set(features, "TriggerMode", "Off");
  for (const Trigger& trigger : triggers_that_are_on(features)) {
    select_trigger(features, settings, trigger.selector);
    settings.set(features, "TriggerMode", "Off");
  }
}

/// Older cameras call the trigger of each frame by other names.
void select_frame_trigger(const FeatureMap& features, SettingsKeeper& settings) {
  const Feature* selector = features.find("TriggerSelector");
  if (selector == nullptr) return;
  const std::vector<std::string> choices = selector->info().choices;
  for (const char* name : {"FrameStart", "ExposureStart", "AcquisitionStart"}) {
    if (std::find(choices.begin(), choices.end(), name) != choices.end()) {
      return select_trigger(features, settings, name);
    }
  }
}

/// Makers count their actions from 0 or from 1. An action that is already chosen stays.
std::string action_source(const FeatureMap& features) {
  const auto is_action = [](const std::string& name) { return starts_with(name, "Action"); };
  const FeatureInfo source = features.at("TriggerSource").info();
  if (is_action(to_string(source.value))) return to_string(source.value);
  const auto first = std::find_if(source.choices.begin(), source.choices.end(), is_action);
  if (first != source.choices.end()) return *first;
  throw InputError(
      "the camera takes no action commands: its TriggerSource offers none. Trigger it by software "
      "or through an input line.");
}

}  // namespace

std::vector<Trigger> awaited_triggers(const FeatureMap& features) {
  std::vector<Trigger> triggers = triggers_that_are_on(features);
  const auto runs_by_itself = [](const Trigger& trigger) {
    return trigger.source == "Freerun" || trigger.source == "FixedRate";
  };
  triggers.erase(std::remove_if(triggers.begin(), triggers.end(), runs_by_itself), triggers.end());
  return triggers;
}

void set_trigger(const FeatureMap& features, SettingsKeeper& settings, std::string_view source) {
  if (equal_ignoring_case(trim(source), "Off")) {
    turn_all_off(features, settings);
    return select_frame_trigger(features, settings);
  }
  // Some cameras lock the selector and the source while the trigger is on.
  const auto unlock = [&](std::string_view name) {
    const Feature* feature = features.find(name);
    if (feature != nullptr && feature->can_be_set() && !feature->is_writable() &&
        features.text_of("TriggerMode") == "On") {
      settings.set(features, "TriggerMode", "Off");
    }
  };
  unlock("TriggerSelector");
  select_frame_trigger(features, settings);
  unlock("TriggerSource");
  const bool is_action = equal_ignoring_case(trim(source), "Action");
  settings.set(features, "TriggerSource",
               is_action ? action_source(features) : std::string(source));
  settings.set(features, "TriggerMode", "On");
}

bool fire_unlisted_software_trigger(const FeatureMap& features) {
  const Feature* command = features.described("TriggerSoftware");
  if (command == nullptr || features.text_of("TriggerSource") != "Software") return false;
  command->execute();
  return true;
}

}  // namespace cugrab::detail
