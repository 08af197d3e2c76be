#include "cugrab/threshold.hpp"

#include "map_kernel.hpp"
#include "pixel/levels.hpp"

namespace cugrab {
namespace detail {
namespace {

Plan plan_threshold(const ImageSpec& in, int value) {
  require_format("threshold", in, {Family::mono});
  const Above above{value, max_sample(in.format)};
  require_range("threshold", "a value", value, 0, above.maximum);
  return {in, by_sample(in.format, [&](auto sample) {
            return prepare_samples<decltype(sample)>(above, in.format);
          })};
}

}  // namespace
}  // namespace detail

Threshold::Threshold(const Device& device, const ImageSpec& in, int value)
    : Operation("threshold", device, in, detail::plan_threshold(in, value)) {}

}  // namespace cugrab
