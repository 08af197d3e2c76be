#include <algorithm>
#include <deque>

#include "plan/step.hpp"

namespace cugrab::detail {
namespace {

/// Computing this many pixels again costs about as much as another launch.
constexpr double few_pixels = 1 << 21;

/// A stage that reads neighbours multiplies the code before it. A kernel therefore has at most one
/// stage of each rank, in rising order.
int rank(Role role) {
  switch (role) {
    case Role::repair: return 1;
    case Role::window: return 2;
    case Role::resample: return 3;
    default: return 0;
  }
}

bool is_fusable(const Value& value) {
  return value.role() != Role::none && value.role() != Role::copy;
}

/// Decides how far a fused kernel may grow backwards from its result. It may grow for as long as
/// that saves more work than it repeats.
class FusionLimits {
 public:
  bool admits(const Value& value, bool is_shared) {
    if (!is_fusable(value) || rank(value.role()) >= lowest_rank_) return false;
    if (!demand_) return !is_shared && !has_paired_window_;
    // A resampler computes its source anew for every tap.
    const double whole = pixels(value.image().size);
    if (is_shared) return *demand_ <= whole / 4;
    return *demand_ <= std::max(few_pixels, value.role() == Role::window ? whole / 2 : whole * 2);
  }

  void add(const Value& value) {
    const Fusion& fusion = value.kernel.fusion;
    // By itself, a filter of Mono8 works on two pixels an instruction. For a large image, that
    // saves more than fusing the filter with the stages that compute its input.
    has_paired_window_ |= fusion.role == Role::window &&
                          value.image().format == PixelFormat::mono8 &&
                          pixels(value.image().size) > few_pixels;
    if (rank(fusion.role) > 0) lowest_rank_ = rank(fusion.role);
    if (fusion.role != Role::resample) return;
    demand_ = pixels({fusion.part.width, fusion.part.height}) * fusion.reach * fusion.reach;
    // Only a resampler with two taps along each axis shares the pixels around its taps.
    if (fusion.reach > 2) lowest_rank_ = 1;
  }

 private:
  int lowest_rank_ = 4;
  bool has_paired_window_ = false;
  std::optional<double> demand_;
};

class StepGrouper {
 public:
  StepGrouper(const ResolvedGraph& resolved, bool fuses)
      : resolved_(resolved), fuses_(fuses), readers_(resolved.values.size()) {
    for (const ResolvedGraph::Output& output : resolved.outputs) ++readers_[output.value];
    for (std::size_t i = resolved.values.size(); --i > ResolvedGraph::frame;) {
      if (readers_[i] > 0) ++readers_[resolved.values[i].source];
    }
  }

  std::vector<Step> run() && {
    for (const ResolvedGraph::Output& output : resolved_.outputs) store(output.value);
    return std::move(steps_);
  }

 private:
  void store(std::size_t value) {
    const auto stores_it = [&](const Step& step) { return step.to() == value; };
    if (value == ResolvedGraph::frame || std::any_of(steps_.begin(), steps_.end(), stores_it))
      return;

    std::deque<std::size_t> chain = chain_to(value);
    // Running a tuned kernel on a view is better than compiling a fused kernel.
    const auto crops = std::find_if_not(chain.begin(), chain.end() - 1,
                                        [&](std::size_t link) { return is_crop(link); });
    if (crops == chain.end() - 1) chain.erase(chain.begin(), crops);

    Step step{
        Step::Kind::single, {chain.begin(), chain.end()}, resolved_.values[chain.front()].source};
    if (resolved_.values[value].user) step.kind = Step::Kind::user;
    if (resolved_.values[value].model) step.kind = Step::Kind::model;
    if (chain.size() > 1 || (fuses_ && resolved_.values[value].role() == Role::formula)) {
      step.kind = Step::Kind::fused;
    }
    for (; is_view(step.from); step.from = resolved_.values[step.from].source) {
      const Rect& part = resolved_.values[step.from].kernel.fusion.part;
      const Rect inner = step.view.value_or(Rect{0, 0, part.width, part.height});
      step.view = Rect{part.x + inner.x, part.y + inner.y, inner.width, inner.height};
    }
    store(step.from);
    steps_.push_back(std::move(step));
  }

  [[nodiscard]] std::deque<std::size_t> chain_to(std::size_t last) const {
    std::deque<std::size_t> chain{last};
    if (!fuses_ || !is_fusable(resolved_.values[last])) return chain;
    for (FusionLimits limits; chain.size() < max_chain;) {
      limits.add(resolved_.values[chain.front()]);
      const std::size_t source = resolved_.values[chain.front()].source;
      const bool is_stored =
          source == ResolvedGraph::frame || resolved_.output_of(source) != nullptr;
      if (is_stored || !limits.admits(resolved_.values[source], readers_[source] > 1)) break;
      chain.push_front(source);
    }
    return chain;
  }

  [[nodiscard]] bool is_crop(std::size_t value) const {
    return resolved_.values[value].role() == Role::crop;
  }

  /// A crop is a view, unless fusing it spares the stage before it some pixels.
  [[nodiscard]] bool is_view(std::size_t value) const {
    if (!is_crop(value) || resolved_.output_of(value) != nullptr) return false;
    const std::deque<std::size_t> chain = chain_to(value);
    return std::all_of(chain.begin(), chain.end(), [&](std::size_t link) { return is_crop(link); });
  }

  const ResolvedGraph& resolved_;
  bool fuses_;
  std::vector<int> readers_;
  std::vector<Step> steps_;
};

}  // namespace

std::vector<Step> group(const ResolvedGraph& resolved, bool fuses) {
  return StepGrouper(resolved, fuses).run();
}

}  // namespace cugrab::detail
