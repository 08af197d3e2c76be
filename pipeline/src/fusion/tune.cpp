#include "fusion/tune.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <random>
#include <sstream>

#include "cugrab/copy.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/stamp.hpp"
#include "cugrab/internal/trace.hpp"
#include "fusion/fused_kernel.hpp"
#include "run/issue.hpp"

namespace cugrab::detail {
namespace {

/// A step's fastest launch shape, as an index into its kernel's shapes, and the time with that
/// shape.
struct FastestShape {
  std::size_t shape = 0;
  double us = std::numeric_limits<double>::max();
};

struct TuningResults {
  std::vector<std::size_t> shapes;  ///< There is one index for each step.
  // These are the times of the step that reads the frame. Both are 0 if there was no choice.
  long in_place_us = 0;
  long upload_us = 0;
};

/// Times one step by itself, on memory of its own.
class StepTimer {
 public:
  StepTimer(const PipelinePlan& plan, const Step& step)
      : resolved_(plan.resolved),
        step_(step),
        stream_(plan.device),
        in_(plan.device, stored_bytes(input()), Memory::staged),
        out_(plan.device, stored_bytes(resolved_.values[step.to()].spec), Memory::device),
        workspace_(plan.device,
                   std::max<std::size_t>(resolved_.values[step.to()].kernel.workspace_bytes, 1),
                   Memory::device),
        start_(plan.device),
        end_(plan.device) {
    auto* noise = static_cast<std::uint8_t*>(in_.host(Access::write));
    std::generate_n(noise, in_.size_bytes(),
                    [random = std::minstd_rand()]() mutable { return random() >> 8U; });
    mapped_ = Internals::state(in_)
                  .in_place(stream_, {input().size, input().format, aligned_pitch(input())})
                  .data();
    near_ = in_.on(stream_, Access::read);
  }

  FastestShape best(Reads reads) {
    const std::vector<LaunchShape> shapes =
        step_.fused ? step_.fused->shapes() : std::vector<LaunchShape>(1);
    Planes planes{
        viewed(stored_plane(reads == Reads::cached ? near_ : mapped_, input()), resolved_, step_),
        stored_plane(out_.on(stream_), resolved_.values[step_.to()].spec), nullptr};
    planes.workspace = static_cast<std::uint8_t*>(workspace_.on(stream_));
    FastestShape best;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      step_.shape = shapes[i];
      const double us = time_us([&] {
        issue(resolved_, step_, {planes, reads, &stream_, "tuning"});
      });
      if (us < best.us) best = {i, us};
    }
    return best;
  }

  double upload_us() {
    ResolvedGraph resolved = resolved_;
    const Step upload = add_upload(stream_.device(), resolved);
    const Planes planes{stored_plane(mapped_, input()), stored_plane(near_, input()), nullptr};
    return time_us([&] { issue(resolved, upload, {planes, Reads::uncached, &stream_, "tuning"}); });
  }

 private:
  [[nodiscard]] const ImageSpec& input() const { return resolved_.values[step_.from].image(); }

  /// Returns the shortest time of a few turns. Each turn queues behind an untimed run, which hides
  /// the launch latency.
  template <class Enqueue>
  double time_us(const Enqueue& enqueue) {
    constexpr int turns = 3;
    constexpr int runs = 2;
    double least = std::numeric_limits<double>::max();
    for (int turn = 0; turn < turns; ++turn) {
      enqueue();
      start_.record(stream_);
      for (int run = 0; run < runs; ++run) enqueue();
      end_.record(stream_);
      stream_.synchronize();
      least = std::min(least, end_.us_since(start_) / runs);
    }
    return least;
  }

  const ResolvedGraph& resolved_;
  Step step_;
  Stream stream_;
  Buffer in_;
  Buffer out_;
  Buffer workspace_;
  Stamp start_;
  Stamp end_;
  void* mapped_ = nullptr;
  void* near_ = nullptr;
};

TuningResults measure(const PipelinePlan& plan, Route route) {
  const TraceRange range("tune");
  TuningResults tuning;
  for (const Step& step : plan.steps) {
    const bool reads_frame = step.from == ResolvedGraph::frame;
    FastestShape best;
    if (reads_frame && route == Route::measured) {
      StepTimer timer(plan, step);
      const FastestShape near = timer.best(Reads::cached);
      best = timer.best(Reads::uncached);
      tuning.in_place_us = std::lround(best.us);
      tuning.upload_us = std::lround(timer.upload_us() + near.us);
      if (tuning.upload_us < tuning.in_place_us) best = near;
    } else if (step.fused) {
      const bool is_far = reads_frame && route == Route::in_place;
      best = StepTimer(plan, step).best(is_far ? Reads::uncached : Reads::cached);
    }
    tuning.shapes.push_back(best.shape);
  }
  return tuning;
}

std::string key_for(const PipelinePlan& plan, Route route) {
  std::string key = fmt::format("tuning\n{}\n{}\nroute {}\n", gpu_identity(plan.device),
                                compiler_identity(), static_cast<int>(route));
  for (const Step& step : plan.steps) {
    key += describe(plan.resolved.values[step.from].spec);
    for (const std::size_t link : step.chain) {
      const auto& [name, spec, kernel] =
          std::tie(plan.resolved.values[link].name, plan.resolved.values[link].spec,
                   plan.resolved.values[link].kernel);
      const Fusion& fusion = kernel.fusion;
      key +=
          fmt::format(" | {} {} {}", name, describe(spec),
                      fusion.type_name != nullptr ? fusion.type_name(kernel.constants.data()) : "");
    }
    key += step.fused ? '\n' + step.fused->source().text : "\n";
  }
  return key;
}

std::optional<TuningResults> read_tuning(const PipelinePlan& plan, const std::string& text) {
  TuningResults tuning;
  std::istringstream numbers(text);
  numbers >> tuning.in_place_us >> tuning.upload_us;
  for (const Step& step : plan.steps) {
    const bool is_read = static_cast<bool>(numbers >> tuning.shapes.emplace_back());
    if (!is_read || (step.fused && tuning.shapes.back() >= step.fused->shapes().size())) return {};
  }
  return tuning;
}

}  // namespace

Route tune(PipelinePlan& plan, Route route, Cache& cache) {
  const auto is_fused = [](const Step& step) { return step.fused != nullptr; };
  if (route != Route::measured && std::none_of(plan.steps.begin(), plan.steps.end(), is_fused)) {
    return route;
  }
  const std::string key = key_for(plan, route);
  std::optional<TuningResults> tuning = read_tuning(plan, cache.load(key).value_or(""));
  plan.tuning_note = tuning ? "from the cache" : "measured now";
  if (!tuning) {
    tuning = measure(plan, route);
    cache.store(key, fmt::format("{} {} {}", tuning->in_place_us, tuning->upload_us,
                                 fmt::join(tuning->shapes, " ")));
  }
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    Step& step = plan.steps[i];
    if (step.fused) step.shape = step.fused->shapes()[tuning->shapes[i]];
  }
  if (route != Route::measured) return route;
  const bool uploads = tuning->upload_us < tuning->in_place_us;
  plan.input_note =
      fmt::format("{}: its reader takes {} us in place, and {} us with an upload",
                  uploads ? "uploaded" : "read in place", tuning->in_place_us, tuning->upload_us);
  return uploads ? Route::upload : Route::in_place;
}

}  // namespace cugrab::detail
