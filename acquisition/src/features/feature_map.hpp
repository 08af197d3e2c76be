#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "feature.hpp"

namespace cugrab::detail {

/// Some cameras also let ordinary settings select others. Going through the values of those would
/// change the picture, so the standard's names decide.
[[nodiscard]] bool is_selector_name(std::string_view name);

/// A camera's features: by name, as a tree, and by what selects them. The caller locks.
class FeatureMap {
 public:
  struct Entry {
    Feature feature;
    std::vector<std::string> categories;
  };

  /// `genicam` must outlive this.
  explicit FeatureMap(ArvGc* genicam);

  /// Also finds ExposureTime under its older name ExposureTimeAbs, and the other way round.
  [[nodiscard]] std::optional<Feature> find(std::string_view name) const;
  /// Throws `InputError`, with the nearest name.
  [[nodiscard]] Feature at(std::string_view name) const;

  /// The features under the Root category, in the camera's order.
  [[nodiscard]] const std::vector<Entry>& entries() const noexcept { return entries_; }

  /// Outermost first.
  [[nodiscard]] std::vector<std::string> selectors_of(const Feature& feature) const;

  [[nodiscard]] FeatureInfo info(const Feature& feature) const;

 private:
  void add_category(ArvGcCategory* category, std::vector<std::string>& path,
                    std::set<std::string>& seen);
  void add_selectors(const std::string& name, std::set<std::string>& seen,
                     std::vector<std::string>& selectors) const;

  ArvGc* genicam_;
  std::vector<Entry> entries_;
  std::vector<std::string> names_;
  std::multimap<std::string, std::string> selected_by_;
};

}  // namespace cugrab::detail
