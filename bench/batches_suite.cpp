#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <future>
#include <thread>

#include "cugrab/cugrab.hpp"
#include "cugrab/internal/backend.hpp"
#include "cugrab/internal/model_runner.hpp"
#include "idle_camera.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {
namespace {

constexpr std::size_t rig_cameras = 8;
constexpr Size open_model_size{224, 224};
constexpr std::chrono::milliseconds rig_window(250);

double free_megabytes(const Device& device) {
  return static_cast<double>(detail::Internals::backend(device)->free_device_bytes()) / 1e6;
}

/// Runs the model alone, on tensors that already lie in device memory.
class BareModel {
 public:
  BareModel(const Device& device, const std::string& path)
      : model_(Stream(device), path, {Provider::automatic, open_model_size}) {
    if (const auto obstacle = model_.find_batch_obstacle()) {
      throw InputError(fmt::format("{} cannot run batches, because {}.", model_.name(), *obstacle));
    }
    size_ = model_.fixed_batch() > 0 ? model_.fixed_batch() : rig_cameras;
    memory_ = model_.allocate_batch(size_, model_.stream());
  }

  [[nodiscard]] const std::string& description() const { return model_.description(); }

  /// Returns the time a frame, over as many runs as fit in a window. The stream never runs dry,
  /// because the loop waits only for the run before the latest. With `replays`, each run is one
  /// CUDA graph if the model allows that, as in a runner's batches.
  Sample time_a_frame(bool replays) {
    if (!replays) memory_.replay = nullptr;
    if (replays && !memory_.replay) model_.prepare_replay(memory_, size_);
    std::array<Event, 2> passed{Event(model_.stream().device()), Event(model_.stream().device())};
    std::size_t runs = 0;
    const double us = time_us([&] {
      const auto end = std::chrono::steady_clock::now() + rig_window;
      while (std::chrono::steady_clock::now() < end) {
        model_.enqueue_batch(memory_, size_, failure_);
        passed.at(runs % 2).record(model_.stream());
        passed.at(++runs % 2).synchronize();
      }
      model_.stream().synchronize();
    });
    if (failure_) std::rethrow_exception(failure_);
    return {us / static_cast<double>(runs * std::min(size_, rig_cameras))};
  }

 private:
  std::exception_ptr failure_;
  detail::ModelRunner model_;
  std::size_t size_ = 0;
  detail::BatchMemory memory_;
};

/// Runs eight cameras, each as fast as its results reach the host. `megabytes` is raised to the
/// device memory that the run takes.
std::vector<Sample> run_rig(const Device& device, const Graph& graph, Size size, int count,
                            double& megabytes) {
  const double free_before = free_megabytes(device);
  std::atomic<std::uint64_t> frames{0};
  RunnerOptions options;
  // These cameras always outrun their pipelines, so their warnings of lost frames say nothing.
  options.acquisition.on_event = [](const CameraEvent& /*event*/) {};
  std::deque<Runner> runners;
  std::vector<Runner*> all;
  while (runners.size() < rig_cameras) {
    all.push_back(&runners.emplace_back(open_idle_camera(size), device, graph, options));
    all.back()->add([&](const Frame& /*frame*/, const ResultLease& results) {
      const Prediction& prediction = results->prediction();
      static_cast<void>(prediction.host(prediction.arrays().front().name));
      ++frames;
    });
    all.back()->prepare();
  }
  std::future<void> run = std::async(std::launch::async, [&] { run_together(all); });
  // A window lasts until each camera could have had a result, or until the run fails.
  const auto window = [&] {
    const std::uint64_t before = frames;
    const double us = time_us([&] {
      while (run.wait_for(rig_window) == std::future_status::timeout &&
             frames < before + 4 * rig_cameras) {
      }
    });
    return Sample{us / static_cast<double>(frames - before)};
  };
  window();
  std::vector<Sample> samples = repeat(window)(count);
  megabytes = std::max(megabytes, free_before - free_megabytes(device));
  for (Runner* runner : all) runner->stop();
  run.get();
  return samples;
}

Graph rig_graph(const std::string& model, bool shares) {
  ModelOptions options{Provider::automatic, open_model_size};
  options.share = shares;
  Graph graph;
  graph.input().infer(model, options).download().output("scores");
  return graph;
}

}  // namespace

Table measure_batches(const Device& device, const std::string& model, Size size, int rounds) {
  if (model.empty()) throw InputError("the table 'batches' needs a model. Give --model FILE.");
  // The bare model comes first, so that neither rig is charged for loading the provider's code.
  BareModel bare(device, model);
  static_cast<void>(bare.time_a_frame(false));
  double batched_mb = 0;
  double separate_mb = 0;
  const auto rig = [&](bool shares, double& megabytes) {
    return [&, shares](int count) {
      return run_rig(device, rig_graph(model, shares), size, count, megabytes);
    };
  };
  const std::vector<Contender> contenders{
      {"bare model", repeat([&] { return bare.time_a_frame(false); })},
      {"bare model, replayed", repeat([&] { return bare.time_a_frame(true); })},
      {"eight cameras in batches", rig(true, batched_mb)},
      {"eight separate pipelines", rig(false, separate_mb)}};
  Table table{"batches", "Time a frame through a model", size,
              compete(contenders, (rounds + 4) / 5, 4)};

  table.listing = fmt::format("  {}\n  {:<28}{:>16}{:>10}{:>10}\n", bare.description(),
                              "frames a second", "median", "p10", "p90");
  for (const Figure& figure : table.figures) {
    table.listing += fmt::format("  {:<28}{:>16.0f}{:>10.0f}{:>10.0f}\n", figure.name,
                                 1e6 / figure.median_us, 1e6 / figure.p90_us, 1e6 / figure.p10_us);
  }
  if (!device.is_gpu()) return table;
  table.listing += fmt::format("  GPU memory: {:.0f} MB in batches, {:.0f} MB separately\n",
                               batched_mb, separate_mb);
  const auto over = [&](std::string_view baseline) {
    return table.find("eight cameras in batches")->median_us / table.find(baseline)->median_us;
  };
  table.goals = {
      {"batches: time a frame / separate pipelines", over("eight separate pipelines"), 1 / 2.5},
      {"batches: time a frame / bare model", over("bare model"), 1 / 0.9},
      {"batches: time a frame / bare model, replayed", over("bare model, replayed"), 1 / 0.9},
      {"batches: GPU memory / separate pipelines", batched_mb / separate_mb, 0.5}};
  return table;
}

}  // namespace cugrab::app::benchmarks
