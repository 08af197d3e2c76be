#include "feature_map.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

constexpr std::size_t max_category_depth = 32;

}  // namespace

bool is_selector_name(std::string_view name) {
  return ends_with(name, "Selector") || ends_with(name, "Index");
}

FeatureMap::FeatureMap(ArvGc* genicam) : genicam_(genicam) {
  ArvGcNode* root = arv_gc_get_node(genicam, "Root");
  std::vector<std::string> path;
  std::set<std::string> seen{"Root"};  // A camera's description may hold a cycle.
  if (ARV_IS_GC_CATEGORY(root) != FALSE) add_category(ARV_GC_CATEGORY(root), path, seen);

  for (const Entry& entry : entries_) {
    names_.push_back(entry.feature.name());
    if (!is_selector_name(names_.back())) continue;
    for (std::string& name : entry.feature.selected()) {
      selected_by_.emplace(std::move(name), names_.back());
    }
  }
}

void FeatureMap::add_category(ArvGcCategory* category, std::vector<std::string>& path,
                              std::set<std::string>& seen) {
  for (const GSList* item = arv_gc_category_get_features(category); item != nullptr;
       item = item->next) {
    const std::string name = text_or_empty(static_cast<const char*>(item->data));
    if (!seen.insert(name).second) continue;
    ArvGcNode* node = arv_gc_get_node(genicam_, name.c_str());
    if (const std::optional<Feature> feature = Feature::of(node)) {
      entries_.push_back({*feature, path});
    } else if (ARV_IS_GC_CATEGORY(node) != FALSE && path.size() < max_category_depth) {
      path.push_back(name);
      add_category(ARV_GC_CATEGORY(node), path, seen);
      path.pop_back();
    }
  }
}

std::optional<Feature> FeatureMap::find(std::string_view name) const {
  const std::string exact(trim(name));
  const std::string renamed =
      ends_with(exact, "Abs") ? exact.substr(0, exact.size() - 3) : exact + "Abs";
  for (const std::string& candidate : {exact, renamed}) {
    const std::optional<Feature> feature =
        Feature::of(arv_gc_get_node(genicam_, candidate.c_str()));
    if (feature && feature->is_implemented()) return feature;
  }
  return std::nullopt;
}

Feature FeatureMap::at(std::string_view name) const {
  if (const std::optional<Feature> feature = find(name)) return *feature;
  name = trim(name);
  std::string advice = "Check the camera's manual.";
  if (const std::string_view stem = name.substr(0, name.size() - 3);
      ends_with(name, "Raw") && find(stem)) {
    advice = fmt::format("Raw values are in another model's units, so set {} instead.", stem);
  } else if (const std::optional<std::string> hint = nearest(name, names_); hint && *hint != name) {
    advice = fmt::format("Did you mean {}?", *hint);
  }
  throw InputError(fmt::format("the camera has no feature '{}'. {}", abridged(name), advice));
}

std::vector<std::string> FeatureMap::selectors_of(const Feature& feature) const {
  std::vector<std::string> selectors;
  std::set<std::string> seen{feature.name()};
  add_selectors(feature.name(), seen, selectors);
  return selectors;
}

void FeatureMap::add_selectors(const std::string& name, std::set<std::string>& seen,
                               std::vector<std::string>& selectors) const {
  for (auto [link, end] = selected_by_.equal_range(name); link != end; ++link) {
    const std::string& selector = link->second;
    if (!seen.insert(selector).second || !find(selector)) continue;
    add_selectors(selector, seen, selectors);
    selectors.push_back(selector);
  }
}

FeatureInfo FeatureMap::info(const Feature& feature) const {
  FeatureInfo info = feature.info();
  info.selectors = selectors_of(feature);
  const auto place = std::find(names_.begin(), names_.end(), info.name);
  if (place != names_.end()) info.categories = entries_[place - names_.begin()].categories;
  return info;
}

}  // namespace cugrab::detail
