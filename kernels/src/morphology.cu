#include "cugrab/morphology.hpp"

#include <array>
#include <cmath>

#include "checks.hpp"
#include "extreme_filter.hpp"
#include "passes.hpp"

namespace cugrab {
namespace detail {
namespace {

constexpr int max_element_radius = 15;
constexpr std::array morphology_names{"erode", "dilate", "open", "close"};

const char* name_for(MorphologyKind kind) {
  return morphology_names.at(static_cast<std::size_t>(kind));
}

/// A structuring element, as the rectangles around its centre that together cover it.
struct StructuringElement {
  struct Radii {
    int x;
    int y;
  };

  int radius;
  int count = 0;
  std::array<Radii, max_element_radius + 1> rectangles{};

  StructuringElement(int size, MorphologyShape shape) : radius(size / 2) {
    for (int y = radius; y >= 0; --y) {
      const auto of_ellipse = static_cast<int>(std::lround(std::sqrt(radius * radius - y * y)));
      const int x = shape == MorphologyShape::rect ? radius : of_ellipse;
      if (count == 0 || x > rectangles[count - 1].x) rectangles[count++] = {x, y};
    }
  }
};

template <class Sample>
struct MorphologyPasses {
  Window<Sample, void> window;  ///< A fused kernel reads its constants from here.
  MorphologyKind kind;
  StructuringElement element;
  int channels;
  std::size_t pitch;

  [[nodiscard]] bool has_two_steps() const { return kind >= MorphologyKind::open; }

  /// The workspace holds the first of two steps, and the result of an ellipse's first rectangles.
  [[nodiscard]] int workspace_images() const {
    return (has_two_steps() ? 1 : 0) + (element.count > 1 ? 1 : 0);
  }

  void enqueue(const Job& job) const {
    const auto image = [&](int index) {
      return Plane{job.workspace + pitch * job.out.height * index,
                   static_cast<std::ptrdiff_t>(pitch), job.out.width, job.out.height};
    };
    const bool dilates_last = kind == MorphologyKind::dilate || kind == MorphologyKind::open;
    if (!has_two_steps()) return step(job, dilates_last, job.in, image(0), job.out);
    Job wider = job;
    wider.band_top = larger(job.band_top - element.radius, 0);
    wider.band_limit = job.band_end() + element.radius;
    step(wider, !dilates_last, job.in, image(0), image(0));
    step(job, dilates_last, image(0), element.count > 1 ? image(1) : Plane{}, job.out);
  }

 private:
  void step(const Job& job, bool dilates, const Plane& in, const Plane& partial,
            const Plane& out) const {
    for (int i = 0; i < element.count; ++i) {
      const auto [x, y] = element.rectangles[i];
      enqueue_pass(ExtremeKernel<Sample>{channels, x, y, dilates, i > 0 ? partial : Plane{}}, job,
                   in, i + 1 < element.count ? partial : out);
    }
  }
};

template <class Sample, bool dilates>
Fusion as_window(MorphologyShape shape) {
  return {Role::window,
          shape == MorphologyShape::rect ? name_of<Window<Sample, ExtremeOfNine<dilates, false>>>
                                         : name_of<Window<Sample, ExtremeOfNine<dilates, true>>>,
          1};
}

void require_valid(const MorphologyOptions& options) {
  require_odd_size(name_for(options.kind), "size", options.size, 1, 2 * max_element_radius + 1);
}

Plan plan_morphology(const ImageSpec& in, const MorphologyOptions& options) {
  require_format(name_for(options.kind), in, {Family::mono, Family::rgb});
  require_valid(options);
  if (options.size == 1) return plan_copy(in);
  return {in, by_sample(in.format, [&](auto sample) {
            using Sample = decltype(sample);
            const MorphologyPasses<Sample> passes{{max_sample(in.format)},
                                                  options.kind,
                                                  {options.size, options.shape},
                                                  channels(in.format),
                                                  aligned_pitch(in)};
            const int steps = passes.has_two_steps() ? 2 : 1;
            Prepared kernel = prepare_passes(passes, steps * passes.element.count,
                                             passes.workspace_images() * aligned_bytes(in));
            if (options.size == 3 && passes.channels == 1 && steps == 1) {
              kernel.fusion = options.kind == MorphologyKind::dilate
                                  ? as_window<Sample, true>(options.shape)
                                  : as_window<Sample, false>(options.shape);
            }
            return with_halo(with_mapping(kernel, PointMapping{}), steps * passes.element.radius);
          })};
}

template <MorphologyKind kind>
StageDef morphology_stage(const char* summary) {
  const auto bind = [](const OptionValues& values) {
    const MorphologyOptions options{kind, values.integer("size"),
                                    values.choice<MorphologyShape>("shape")};
    require_valid(options);
    return bind_operation<Morphology>(options);
  };
  return {name_for(kind),
          summary,
          "Mono, RGB",
          Morphology::takes,
          {integer_option("size", "Sets the element's width, which is odd and from 1 to 31.")
               .such_as("5"),
           choice_option("shape", {"rect", "ellipse"}, "Chooses the structuring element.")
               .by_default("rect")},
          bind};
}

}  // namespace

StageDef erode_stage() {
  return morphology_stage<MorphologyKind::erode>(
      "Shrinks bright areas. Each sample becomes the minimum under the structuring element.");
}

StageDef dilate_stage() {
  return morphology_stage<MorphologyKind::dilate>(
      "Grows bright areas. Each sample becomes the maximum under the structuring element.");
}

StageDef open_stage() {
  return morphology_stage<MorphologyKind::open>(
      "Removes bright specks and thin bridges, by eroding and then dilating.");
}

StageDef close_stage() {
  return morphology_stage<MorphologyKind::close>(
      "Fills small dark holes and gaps, by dilating and then eroding.");
}

}  // namespace detail

Morphology::Morphology(const Device& device, const ImageSpec& in, const MorphologyOptions& options)
    : Operation(
          detail::name_for(options.kind), device, in,
          detail::with_options(
              detail::plan_morphology(in, options),
              {{{"size", static_cast<double>(options.size)},
                {"shape", 0, options.shape == MorphologyShape::rect ? "rect" : "ellipse"}}})) {}

}  // namespace cugrab
