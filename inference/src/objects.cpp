#include "cugrab/objects.hpp"

#include <algorithm>

#include "cugrab/internal/object_reader.hpp"

namespace cugrab {

std::uint64_t Mask::area() const noexcept {
  std::uint64_t sum = 0;
  for (std::size_t i = 1; i < runs.size(); i += 2) sum += runs[i];
  return sum;
}

std::vector<std::uint8_t> Mask::pixels() const {
  const std::size_t count =
      static_cast<std::size_t>(std::max(region.width, 0)) * std::max(region.height, 0);
  std::vector<std::uint8_t> bytes;
  bytes.reserve(count);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    bytes.resize(std::min(bytes.size() + runs[i], count), i % 2 == 0 ? 0 : 255);
  }
  bytes.resize(count);
  return bytes;
}

std::vector<DetectedObject> decode_objects(const Prediction& prediction, Size input,
                                           const DetectOptions& options) {
  const detail::ObjectReader reader(prediction, input, options);
  const Box whole{0, 0, static_cast<float>(input.width), static_cast<float>(input.height)};
  std::vector<DetectedObject> objects;
  for (const detail::Candidate& found : detail::kept_candidates(prediction, input, options)) {
    objects.push_back(reader.object(found, found.box, {}));
    objects.back().mask = reader.mask(found, whole, {}, found.box, input);
  }
  return objects;
}

}  // namespace cugrab
