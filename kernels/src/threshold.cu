#include "cugrab/threshold.hpp"

#include "box_filter.hpp"
#include "checks.hpp"
#include "otsu_level.hpp"
#include "passes.hpp"
#include "pixel/levels.hpp"
#include "stored_map_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

Above threshold_at(int value, const ImageSpec& in, bool inverts) {
  require_format("threshold", in, {Family::mono});
  const int maximum = max_sample(in.format);
  return {value, inverts ? 0 : maximum, inverts ? maximum : 0};
}

void require_window(int size) { require_odd_size("threshold", "window", size, 3, max_box_size); }

NamedOption invert_option(bool inverts) { return {"invert", 0, inverts ? "yes" : "no"}; }

Plan plan_threshold(const ImageSpec& in, const FixedThreshold& options) {
  const Above above = threshold_at(options.value, in, options.invert);
  require_range("threshold", "a value", options.value, 0, max_sample(in.format));
  const Prepared kernel = by_sample(
      in.format, [&](auto sample) { return prepare_samples<decltype(sample)>(above, in.format); });
  return with_options({in, kernel}, {{{"value", static_cast<double>(options.value)},
                                      invert_option(options.invert)}});
}

template <class Sample>
struct OtsuPasses {
  using Map = SampleMap<Sample, Sample, Above>;
  static constexpr std::size_t histogram_offset = 256;

  OtsuSearch search;

  void enqueue(const Job& job) const {
    auto* map = reinterpret_cast<Map*>(job.workspace);
    const Plane histogram = single_row(job.workspace + histogram_offset);
    enqueue_pass(LevelHistogramKernel<Sample>{search.levels}, job, job.in, histogram);
    enqueue_pass(TileKernel<OtsuSearch>{search}, job, histogram, single_row(&map->function));
    enqueue_pass(StoredMapKernel<Map>{map}, job, job.in, job.out);
  }
};

Plan plan_threshold(const ImageSpec& in, const OtsuThreshold& options) {
  const Above above = threshold_at(0, in, options.invert);
  const int levels = max_sample(in.format) + 1;
  const Prepared kernel = by_sample(in.format, [&](auto sample) {
    using Passes = OtsuPasses<decltype(sample)>;
    return prepare_passes(Passes{{levels, above}}, 3,
                          Passes::histogram_offset + levels * sizeof(unsigned));
  });
  return with_options({in, with_mapping(kernel, PointMapping{})},
                      {{{"value", 0, "otsu"}, invert_option(options.invert)}});
}

Plan plan_threshold(const ImageSpec& in, const AdaptiveThreshold& options) {
  const Above above = threshold_at(0, in, options.invert);
  const int maximum = max_sample(in.format);
  require_window(options.window);
  require_range("threshold", "an offset", options.offset, -maximum, maximum);
  const LocalThreshold threshold{options.offset, above.above, above.otherwise};
  return with_options({in, prepare_box_filter(in.format, options.window, threshold)},
                      {{{"window", static_cast<double>(options.window)},
                        {"offset", static_cast<double>(options.offset)},
                        invert_option(options.invert)}});
}

BoundStage bind_threshold(const OptionValues& values) {
  const bool inverts = values.is_yes("invert");
  if (values.has("value") == values.has("window")) {
    throw InputError(values.has("value")
                         ? "threshold takes either value= or window=, but not both."
                         : "threshold needs value=, such as value=128 or value=otsu, or window=.");
  }
  if (values.has("window")) {
    const int window = values.integer("window");
    require_window(window);
    return bind_operation<Threshold>(
        AdaptiveThreshold{window, values.has("offset") ? values.integer("offset") : 0, inverts});
  }
  if (values.has("offset")) throw InputError("threshold takes offset= only with window=.");
  if (values.is_word("value")) return bind_operation<Threshold>(OtsuThreshold{inverts});
  return bind_operation<Threshold>(FixedThreshold{values.integer("value"), inverts});
}

}  // namespace
}  // namespace detail

Threshold::Threshold(const Device& device, const ImageSpec& in, int value)
    : Threshold(device, in, FixedThreshold{value}) {}

Threshold::Threshold(const Device& device, const ImageSpec& in, const FixedThreshold& options)
    : Operation("threshold", device, in, detail::plan_threshold(in, options)) {}

Threshold::Threshold(const Device& device, const ImageSpec& in, const OtsuThreshold& options)
    : Operation("threshold", device, in, detail::plan_threshold(in, options)) {}

Threshold::Threshold(const Device& device, const ImageSpec& in, const AdaptiveThreshold& options)
    : Operation("threshold", device, in, detail::plan_threshold(in, options)) {}

detail::StageDef detail::threshold_stage() {
  return {
      "threshold",
      "Makes a binary image. Samples above a level become the maximum, and the others become 0. "
      "Give either value or window.",
      "Mono",
      Threshold::takes,
      {integer_option("value",
                      "Sets the highest sample that becomes 0. The word otsu finds that level "
                      "for each frame, by Otsu's method.")
           .or_word("otsu")
           .optional()
           .such_as("128"),
       integer_option("window",
                      "Makes the threshold adaptive. The level is the mean of a square of this "
                      "width, which is odd and from 3 to 181.")
           .optional(),
       integer_option("offset", "Lowers an adaptive level by this much.").optional(),
       yes_no_option("invert", "Swaps the two results, to find dark objects.").by_default("no")},
      bind_threshold};
}

}  // namespace cugrab
