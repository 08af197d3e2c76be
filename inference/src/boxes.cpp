#include "cugrab/boxes.hpp"

#include <algorithm>
#include <tuple>

#include "cugrab/internal/decoders.hpp"
#include "cugrab/internal/prediction_state.hpp"

namespace cugrab {
namespace {

/// A box without a finite area overlaps nothing, not even itself.
bool is_empty(const Box& box) { return !(overlap(box, box) > 0); }

/// Orders boxes by falling score. On a tie, the box nearer the top wins, and then the box further
/// left.
bool is_better(const Box& a, const Box& b) {
  return std::tie(b.score, a.y1, a.x1, a.class_id) < std::tie(a.score, b.y1, b.x1, b.class_id);
}

}  // namespace

const detail::ModelMetadata& detail::metadata_of(const Prediction& prediction) {
  static const ModelMetadata none;
  const auto& stated = Internals::state(prediction).metadata;
  return stated ? *stated : none;
}

std::vector<detail::Candidate> detail::kept_candidates(const Prediction& prediction, Size input,
                                                       const DetectOptions& options) {
  const ModelMetadata& metadata = metadata_of(prediction);
  const DetectOptions rules = settled(options, prediction.arrays(), input, metadata);
  std::vector<Candidate> found = candidates(prediction, input, rules, metadata);
  found.erase(std::remove_if(found.begin(), found.end(),
                             [](const Candidate& c) { return is_empty(c.box); }),
              found.end());
  std::sort(found.begin(), found.end(),
            [](const Candidate& a, const Candidate& b) { return is_better(a.box, b.box); });
  found.resize(std::min<std::size_t>(found.size(), max_candidates));

  // End-to-end models need no non-maximum suppression, and any overlap that remains is intended.
  const bool suppresses = rules.decoder != Decoder::yolov10 && rules.decoder != Decoder::rtdetr;
  std::vector<Candidate> kept;
  for (const Candidate& candidate : found) {
    const auto covers = [&](const Candidate& better) {
      if (better.box.class_id != candidate.box.class_id) return false;
      const double upright = overlap(better.box, candidate.box);
      return (candidate.outline && upright > 0
                  ? outline_overlap(*better.outline, *candidate.outline)
                  : upright) > rules.overlap;
    };
    if (suppresses && std::any_of(kept.begin(), kept.end(), covers)) continue;
    kept.push_back(candidate);
    if (kept.size() == static_cast<std::size_t>(rules.limit)) break;
  }
  return kept;
}

std::vector<Box> decode_boxes(const Prediction& prediction, Size input,
                              const DetectOptions& options) {
  std::vector<Box> boxes;
  for (const detail::Candidate& kept : detail::kept_candidates(prediction, input, options)) {
    boxes.push_back(kept.box);
  }
  return boxes;
}

}  // namespace cugrab
