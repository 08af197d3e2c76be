#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "cugrab/blobs.hpp"
#include "cugrab/objects.hpp"
#include "cugrab/stats.hpp"

// These functions give the forms that results have in tables and in the command's reports.
namespace cugrab::detail {

[[nodiscard]] nlohmann::ordered_json stats_json(const ImageStats& stats);
[[nodiscard]] nlohmann::ordered_json box_json(const Box& box);
[[nodiscard]] nlohmann::ordered_json boxes_json(const std::vector<DetectedObject>& objects);
[[nodiscard]] nlohmann::ordered_json blobs_json(const std::vector<Blob>& blobs);
/// Returns an object with the keys "blobs" and "overflow".
[[nodiscard]] nlohmann::ordered_json blob_list_json(const BlobList& list);
[[nodiscard]] nlohmann::ordered_json prediction_json(const Prediction& prediction);

/// Rounds a position or an angle to the decimals that a table shows.
[[nodiscard]] double to_decimals(double value, int decimals);

inline constexpr int corner_decimals = 2;
inline constexpr int moment_decimals = 3;  ///< A blob's centroid and its angle have this many.
inline constexpr int score_decimals = 4;

}  // namespace cugrab::detail
