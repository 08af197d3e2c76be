#include "fusion/tune.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <random>
#include <sstream>

#include "cugrab/copy.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/limits.hpp"
#include "fusion/fused_kernel.hpp"
#include "run/issue.hpp"
#include "run/stamp.hpp"
#include "run/trace.hpp"

namespace cugrab::detail {
namespace {

/// One step's quickest shape, as an index among its kernel's, and the time with it.
struct Best {
  std::size_t shape = 0;
  double us = std::numeric_limits<double>::max();
};

struct Findings {
  std::vector<std::size_t> shapes;  ///< By step.
  // Of the frame's reader. Both are 0 if there was no choice.
  long in_place_us = 0;
  long upload_us = 0;
};

/// Runs one step by itself, on memory of its own.
class Bench {
 public:
  Bench(const PipelinePlan& plan, const Step& step)
      : flow_(plan.flow),
        step_(step),
        stream_(plan.device),
        in_(plan.device, stored_bytes(input()), Memory::staged),
        out_(plan.device, stored_bytes(flow_.values[step.to()].spec), Memory::device),
        start_(plan.device),
        end_(plan.device) {
    auto* noise = static_cast<std::uint8_t*>(in_.host(Access::write));
    std::generate_n(noise, in_.size_bytes(),
                    [random = std::minstd_rand()]() mutable { return random() >> 8U; });
    mapped_ = in_.state()
                  .in_place(stream_, {input().size, input().format, aligned_pitch(input())})
                  .data();
    near_ = in_.on(stream_, Access::read);
  }

  Best best(Reads reads) {
    const std::vector<LaunchShape> shapes =
        step_.fused ? step_.fused->shapes() : std::vector<LaunchShape>(1);
    const Planes planes{
        viewed(stored_plane(reads == Reads::cached ? near_ : mapped_, input()), flow_, step_),
        stored_plane(out_.on(stream_), flow_.values[step_.to()].spec), nullptr};
    Best best;
    for (std::size_t i = 0; i < shapes.size(); ++i) {
      step_.shape = shapes[i];
      const double us = time_us([&] { issue(flow_, step_, {planes, reads, &stream_, "tuning"}); });
      if (us < best.us) best = {i, us};
    }
    return best;
  }

  double upload_us() {
    Flow flow = flow_;
    const Step upload = add_upload(stream_.device(), flow);
    const Planes planes{stored_plane(mapped_, input()), stored_plane(near_, input()), nullptr};
    return time_us([&] { issue(flow, upload, {planes, Reads::uncached, &stream_, "tuning"}); });
  }

 private:
  [[nodiscard]] const ImageSpec& input() const { return flow_.values[step_.from].image(); }

  /// The least of a few turns, each of which queues behind a run that hides the launch.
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

  const Flow& flow_;
  Step step_;
  Stream stream_;
  Buffer in_;
  Buffer out_;
  Stamp start_;
  Stamp end_;
  void* mapped_ = nullptr;
  void* near_ = nullptr;
};

Findings measure(const PipelinePlan& plan, Route route) {
  const TraceRange range("tune");
  Findings findings;
  for (const Step& step : plan.steps) {
    const bool reads_frame = step.from == Flow::frame;
    Best best;
    if (reads_frame && route == Route::quicker) {
      Bench bench(plan, step);
      const Best near = bench.best(Reads::cached);
      best = bench.best(Reads::uncached);
      findings.in_place_us = std::lround(best.us);
      findings.upload_us = std::lround(bench.upload_us() + near.us);
      if (findings.upload_us < findings.in_place_us) best = near;
    } else if (step.fused) {
      const bool is_far = reads_frame && route == Route::in_place;
      best = Bench(plan, step).best(is_far ? Reads::uncached : Reads::cached);
    }
    findings.shapes.push_back(best.shape);
  }
  return findings;
}

std::string key_for(const PipelinePlan& plan, Route route) {
  std::string key = fmt::format("tuning\n{}\n{}\nroute {}\n", gpu_identity(plan.device),
                                compiler_identity(), static_cast<int>(route));
  for (const Step& step : plan.steps) {
    key += describe(plan.flow.values[step.from].spec);
    for (const std::size_t link : step.chain) {
      const auto& [name, spec, kernel] = std::tie(
          plan.flow.values[link].name, plan.flow.values[link].spec, plan.flow.values[link].kernel);
      const Fusion& fusion = kernel.fusion;
      key +=
          fmt::format(" | {} {} {}", name, describe(spec),
                      fusion.type_name != nullptr ? fusion.type_name(kernel.constants.data()) : "");
    }
    key += step.fused ? '\n' + step.fused->source().text : "\n";
  }
  return key;
}

std::optional<Findings> read_findings(const PipelinePlan& plan, const std::string& text) {
  Findings findings;
  std::istringstream numbers(text);
  numbers >> findings.in_place_us >> findings.upload_us;
  for (const Step& step : plan.steps) {
    const bool is_read = static_cast<bool>(numbers >> findings.shapes.emplace_back());
    if (!is_read || (step.fused && findings.shapes.back() >= step.fused->shapes().size()))
      return {};
  }
  return findings;
}

}  // namespace

Route tune(PipelinePlan& plan, Route route, Cache& cache) {
  const auto is_fused = [](const Step& step) { return step.fused != nullptr; };
  if (route != Route::quicker && std::none_of(plan.steps.begin(), plan.steps.end(), is_fused)) {
    return route;
  }
  const std::string key = key_for(plan, route);
  std::optional<Findings> findings = read_findings(plan, cache.load(key).value_or(""));
  plan.tuning_note = findings ? "from the cache" : "measured now";
  if (!findings) {
    findings = measure(plan, route);
    cache.store(key, fmt::format("{} {} {}", findings->in_place_us, findings->upload_us,
                                 fmt::join(findings->shapes, " ")));
  }
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    Step& step = plan.steps[i];
    if (step.fused) step.shape = step.fused->shapes()[findings->shapes[i]];
  }
  if (route != Route::quicker) return route;
  const bool uploads = findings->upload_us < findings->in_place_us;
  plan.input_note = fmt::format("{}: its reader takes {} us in place, and {} us with an upload",
                                uploads ? "uploaded" : "read in place", findings->in_place_us,
                                findings->upload_us);
  return uploads ? Route::upload : Route::in_place;
}

}  // namespace cugrab::detail
