#include <algorithm>
#include <utility>

#include "cugrab/internal/text.hpp"
#include "selection.hpp"
#include "settings.hpp"

namespace cugrab::detail {
namespace {

/// Enough for a 12-bit look-up table. Of a selector with more, only the present value is taken.
constexpr std::uint64_t max_selector_values = 4096;

/// For a camera that marks no feature as a setting. Its addresses and its control channel belong to
/// the connection, and copying them to another camera would cut it off.
bool belongs_to_connection(const std::string& name) {
  return name == "TLParamsLocked" || starts_with(name, "File") ||
         (starts_with(name, "Gev") && name != "GevSCPSPacketSize" && name != "GevSCPD");
}

/// The values that a selector can be given now.
std::vector<std::string> values_of(const Feature& selector) {
  FeatureInfo info = selector.info();
  if (!info.writable) return {};
  if (info.type == FeatureType::choice) return std::move(info.choices);
  const auto* low = std::get_if<std::int64_t>(&info.minimum);
  const auto* high = std::get_if<std::int64_t>(&info.maximum);
  if (low == nullptr || high == nullptr) return {};
  const std::int64_t step = std::get<std::int64_t>(info.step);
  const std::uint64_t steps = (static_cast<std::uint64_t>(*high) - *low) / step;
  std::vector<std::string> values;
  for (std::uint64_t i = 0; steps < max_selector_values && i <= steps; ++i) {
    values.push_back(std::to_string(static_cast<std::int64_t>(*low + i * step)));
  }
  return values;
}

class Capture {
 public:
  Capture(const FeatureMap& features, const CaptureScope& scope)
      : features_(features), scope_(scope) {}

  void add(const Feature& feature) {
    Selection selection(features_);
    std::vector<Assignment> chosen;
    add(feature, features_.selectors_of(feature), selection, chosen);
  }

  void add_as_selected(const Feature& feature, const std::vector<Assignment>& chosen = {}) {
    const bool wanted = feature.is_available() && feature.is_readable() &&
                        (feature.is_writable() || scope_.despite_lock.count(feature.name()) > 0);
    if (!wanted) return;
    std::string value = to_string(feature.read());
    if (feature.type() == FeatureType::boolean) value = feature.holds("1") ? "1" : "0";
    settings_.push_back({{feature.name(), std::move(value)}, chosen});
  }

  [[nodiscard]] Settings take() { return std::move(settings_); }

 private:
  void add(const Feature& feature, std::vector<std::string> selectors, Selection& selection,
           std::vector<Assignment>& chosen) {
    if (selectors.empty()) return add_as_selected(feature, chosen);
    const std::string selector = selectors.front();
    selectors.erase(selectors.begin());
    const std::vector<std::string> values = values_of(features_.at(selector));
    if (values.empty()) return add(feature, selectors, selection, chosen);
    for (const std::string& value : values) {
      chosen.push_back({selector, value});
      unless_refused([&] {
        selection.choose(chosen.back());
        add(feature, selectors, selection, chosen);
      });
      chosen.pop_back();
    }
  }

  const FeatureMap& features_;
  const CaptureScope& scope_;
  Settings settings_;
};

}  // namespace

Settings capture_settings(const FeatureMap& features, const CaptureScope& scope) {
  const std::vector<FeatureMap::Entry>& entries = features.entries();
  const bool marks_settings = std::any_of(entries.begin(), entries.end(), [](const auto& entry) {
    return entry.feature.is_streamable();
  });

  Capture capture(features, scope);
  std::vector<Feature> selectors;
  for (const FeatureMap::Entry& entry : entries) {
    const Feature& feature = entry.feature;
    const bool is_setting =
        marks_settings ? feature.is_streamable() : !belongs_to_connection(feature.name());
    if (is_selector_name(feature.name()) && !feature.selected().empty()) {
      selectors.push_back(feature);
    } else if (is_setting || scope.also.count(feature.name()) > 0) {
      unless_refused([&] { capture.add(feature); });
    }
  }
  for (const Feature& selector : selectors) {
    if (!marks_settings && belongs_to_connection(selector.name())) continue;
    unless_refused([&] { capture.add_as_selected(selector); });
  }
  return capture.take();
}

std::optional<Setting> capture_setting(const FeatureMap& features, const Feature& feature) {
  std::optional<Setting> captured;
  unless_refused([&] {
    Setting setting{{feature.name(), to_string(feature.value())}, {}};
    for (const std::string& name : features.selectors_of(feature)) {
      const Feature selector = features.at(name);
      if (selector.is_available()) setting.selectors.push_back({name, to_string(selector.value())});
    }
    captured = std::move(setting);
  });
  return captured;
}

}  // namespace cugrab::detail
