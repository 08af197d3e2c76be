#include "feature_json.hpp"

#include <nlohmann/json.hpp>

namespace cugrab::app {
namespace {

using Json = nlohmann::ordered_json;

Json value_json(const FeatureValue& value) {
  const auto convert = [](const auto& held) {
    if constexpr (std::is_same_v<decltype(held), const std::monostate&>) {
      return Json();
    } else {
      return Json(held);
    }
  };
  return std::visit(convert, value);
}

}  // namespace

Json as_json(const std::vector<FeatureInfo>& features) {
  Json entries = Json::array();
  for (const FeatureInfo& feature : features) {
    entries.push_back({{"name", feature.name},
                       {"type", std::string(to_string(feature.type))},
                       {"value", value_json(feature.value)},
                       {"unit", feature.unit},
                       {"minimum", value_json(feature.minimum)},
                       {"maximum", value_json(feature.maximum)},
                       {"step", value_json(feature.step)},
                       {"choices", feature.choices},
                       {"available", feature.available},
                       {"writable", feature.writable},
                       {"selectors", feature.selectors},
                       {"categories", feature.categories},
                       {"description", feature.description}});
  }
  return entries;
}

}  // namespace cugrab::app
