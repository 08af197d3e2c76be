#pragma once

#include <set>
#include <string>
#include <vector>

#include "feature_map.hpp"
#include "pfs.hpp"

// A camera's state as a list of settings, and back.
namespace cugrab::detail {

using Names = std::set<std::string>;

struct CaptureScope {
  Names also;          ///< Features to take although the camera does not mark them as settings.
  Names despite_lock;  ///< Features to take although they cannot be written just now.
};

/// Every setting under every value of its selectors, and then where the selectors stand.
[[nodiscard]] Settings capture_settings(const FeatureMap& features, const CaptureScope& scope);

/// One feature's value, with where its selectors stand. Empty if it cannot be read.
[[nodiscard]] std::optional<Setting> capture_setting(const FeatureMap& features,
                                                     const Feature& feature);

/// Applies what it can, in order, and returns the rest.
[[nodiscard]] std::vector<SettingProblem> apply_settings(const FeatureMap& features,
                                                         const Settings& settings);

}  // namespace cugrab::detail
