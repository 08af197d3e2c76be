#include <algorithm>

#include "cell_report.hpp"
#include "cugrab/pipeline.hpp"
#include "modules.hpp"
#include "scenes.hpp"
#include "stage_files.hpp"
#include "suites.hpp"
#include "workloads.hpp"

namespace cugrab::app::benchmarks {
namespace {

/// Times work by the CPU time that it uses, which other programs change less than its duration.
/// Slow work gets fewer samples. The first run touches new memory, and counts only if it is so slow
/// that this hardly matters.
Figure time_on_cpu(std::string name, int rounds, const std::function<void()>& work) {
  constexpr double budget_us = 60e3;
  constexpr double slow_us = 2e6;
  const auto once = [&] {
    const double start = process_cpu_us();
    work();
    return Sample{process_cpu_us() - start};
  };
  if (const Sample first = once(); first.us > slow_us) return summarize(std::move(name), {first});
  std::vector<Sample> samples;
  double spent_us = 0;
  while (static_cast<int>(samples.size()) < rounds && spent_us < budget_us) {
    spent_us += samples.emplace_back(once()).us;
  }
  return summarize(std::move(name), samples);
}

class CpuGrid {
 public:
  explicit CpuGrid(Size size) : size_(size), inputs_(size) {}

  void measure(CellResult& result, int rounds) {
    const Cell& cell = result.cell;
    const ImageSpec spec{size_, cell.format};
    PipelineOptions options;
    options.depth = 1;
    Pipeline pipeline(cpu_, spec, graph_of(cell, files_.fill_in(cell.stage, spec)), options);
    Results results(cpu_, pipeline.outputs());
    const ImageView in(inputs_.of(cell).data(), size_, cell.format);
    result.own = time_on_cpu(cell.name, rounds, [&] { pipeline(in, results); });
    if (opencv_ == nullptr) return;

    CellCall call = describe_call(cell, size_, pipeline.outputs().front());
    call.in.data = in.data();
    call.out.data = out_.data();
    call.reference = reference_.data();
    call.map = map_.data();
    int status = 0;
    result.library = time_on_cpu(cell.name + ", OpenCV", rounds, [&] { status = opencv_(call); });
    if (status == no_nearest_call) result.library.reset();
  }

 private:
  Device cpu_ = Device::open("cpu");
  Size size_;
  CellInputs inputs_;
  StageFiles files_;
  Bytes reference_ = Bytes(dense_bytes({size_, PixelFormat::rgb16}), 3);
  Bytes out_ = Bytes(dense_bytes({size_, PixelFormat::rgb32f}));
  std::vector<float> map_ = distortion_map(size_);
  decltype(&cugrab_opencv_cell) opencv_ = load_opencv_cell();
};

}  // namespace

Table measure_cpu_grid(const Device& /*device*/, Size size, int rounds) {
  const std::vector<Cell> cells = selected_cells();
  CpuGrid grid(size);
  std::vector<CellResult> results;
  for (const Cell& cell : cells) {
    CellResult& result = results.emplace_back(CellResult{cell});
    result.failure = failure_of([&] { grid.measure(result, rounds); });
  }
  Table table{"cpu-grid", "Every operation on one CPU thread, by CPU time", size, {}};
  report_cells(results, {"OpenCV", 1.5, 1}, table);
  return table;
}

}  // namespace cugrab::app::benchmarks
