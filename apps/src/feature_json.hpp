#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "cugrab/feature.hpp"

namespace cugrab::app {

[[nodiscard]] nlohmann::ordered_json as_json(const std::vector<FeatureInfo>& features);

}  // namespace cugrab::app
