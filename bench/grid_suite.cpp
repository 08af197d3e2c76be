#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <thread>

#include "cell_report.hpp"
#include "modules.hpp"
#include "planned_stage.hpp"
#include "raw_cuda.hpp"
#include "result_digest.hpp"
#include "scenes.hpp"
#include "stage_files.hpp"
#include "suites.hpp"
#include "workloads.hpp"

namespace cugrab::app::benchmarks {
namespace {

/// Buffers in rotation span this many bytes, which is more than any GPU's cache.
constexpr std::size_t rotated_bytes = std::size_t{300} << 20U;

/// Lends parts of one allocation in rotation, so that all cells can share that allocation.
class DeviceRing {
 public:
  /// Fills the ring with copies of `content`, if there is any.
  explicit DeviceRing(const Bytes& content = {}) {
    for (std::size_t at = 0; !content.empty() && at < rotated_bytes; at += content.size()) {
      check_cuda(cudaMemcpy(first() + at, content.data(),
                            std::min(content.size(), rotated_bytes - at), cudaMemcpyDefault),
                 "cudaMemcpy");
    }
    check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  }

  [[nodiscard]] std::uint8_t* first() const { return block_.last() + margin; }

  /// Returns a part that starts at a multiple of its size, rounded up for alignment.
  [[nodiscard]] std::uint8_t* next(std::size_t bytes) {
    const std::size_t step = (bytes + 511) / 512 * 512;
    return first() + ++turn_ % (rotated_bytes / step) * step;
  }

 private:
  /// NPP's filters may read this far beyond an image.
  static constexpr std::size_t margin = std::size_t{1} << 20U;

  Rotation block_{Memory::device, rotated_bytes + 2 * margin, 1};
  std::size_t turn_ = 0;
};

/// A cell's graph and input, and the digest of the CPU device's result.
struct CellReference {
  std::string text;
  Bytes* input = nullptr;
  Digest digest;
};

/// Computes the digests on several threads, and notes a failure in the cell's result.
void compute_references(std::vector<CellReference>& references, std::vector<CellResult>& results,
                        Size size) {
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    for (std::size_t i = next++; i < results.size(); i = next++) {
      if (!results[i].failure.empty()) continue;
      CellReference& reference = references[i];
      results[i].failure = failure_of([&] {
        reference.digest = digest_on_cpu(graph_of(results[i].cell, reference.text),
                                         {reference.input->data(), size, results[i].cell.format});
      });
    }
  };
  std::vector<std::future<void>> threads(std::clamp(std::thread::hardware_concurrency(), 1U, 16U));
  for (std::future<void>& thread : threads) thread = std::async(std::launch::async, work);
  for (std::future<void>& thread : threads) thread.get();
}

/// Says how a GPU's result differs from the CPU's, or returns nothing if they are equal.
std::string describe_difference(const Digest& actual, const Digest& expected) {
  if (actual == expected) return {};
  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (actual.at(i) != expected[i]) wrong.push_back(i);
  }
  return fmt::format("the GPU and the CPU differ in {} of {} rows or arrays, from {} to {}.",
                     wrong.size(), expected.size(), wrong.front(), wrong.back());
}

class GpuGrid {
 public:
  GpuGrid(const Device& device, Size size, int rounds)
      : device_(device), size_(size), rounds_(rounds), stream_(device) {
    const std::vector<float> map = distortion_map(size);
    check_cuda(cudaMemcpy(map_.last(), map.data(), map.size() * sizeof(float), cudaMemcpyDefault),
               "cudaMemcpy");
    check_cuda(cudaMemset(reference_.last(), 3, dense_bytes({size, PixelFormat::rgb16})),
               "cudaMemset");
  }

  /// A wrong result is noted in `result`, and is still timed.
  void measure(const CellReference& reference, CellResult& result) {
    const Cell& cell = result.cell;
    DeviceRing& inputs = inputs_.try_emplace(reference.input, *reference.input).first->second;
    // Only a pipeline compiles an expression.
    const std::optional<Operation> operation =
        cell.work == Work::linear_map ? std::nullopt
                                      : plan_stage(device_, {size_, cell.format}, reference.text);
    const OutputInfo output = operation ? time_operation(*operation, reference, inputs, result)
                                        : time_pipeline(reference, inputs, result);
    const std::size_t moved = bytes_moved(cell, size_, output);
    result.copy = time_launches(cell.name + ", copy", [&] {
      check_cuda(cudaMemcpyAsync(outputs_.next(moved / 2), inputs.next(moved / 2), moved / 2,
                                 cudaMemcpyDeviceToDevice, stream_.native()),
                 "cudaMemcpyAsync");
    });
    if (npp_ != nullptr)
      result.library = time_npp(cell, describe_call(cell, size_, output), inputs);
  }

 private:
  static constexpr int most_launches = 12;

  /// Checks and times an operation, and returns the description of its result.
  OutputInfo time_operation(const Operation& operation, const CellReference& reference,
                            DeviceRing& inputs, CellResult& result) {
    const ImageSpec in = operation.input();
    const ImageSpec out = operation.output();
    const auto run = [&](std::uint8_t* from, std::uint8_t* to) {
      operation(ImageView(from, in.size, in.format, 0, Memory::device),
                ImageView(to, out.size, out.format, 0, Memory::device), stream_);
    };
    // An earlier cell may have left the right result here.
    check_cuda(cudaMemsetAsync(outputs_.first(), 0x5A, dense_bytes(out), stream_.native()),
               "cudaMemsetAsync");
    run(inputs.first(), outputs_.first());
    check_cuda(cudaMemcpyAsync(downloaded_.last(), outputs_.first(), dense_bytes(out),
                               cudaMemcpyDefault, stream_.native()),
               "cudaMemcpyAsync");
    stream_.synchronize();
    result.failure = describe_difference(digest_of({downloaded_.last(), out.size, out.format}),
                                         reference.digest);
    result.own = time_launches(result.cell.name, [&] {
      run(inputs.next(dense_bytes(in)), outputs_.next(dense_bytes(out)));
    });
    return {"image", OutputKind::image, out};
  }

  /// Does the same for a stage that needs a pipeline, because it gives no image or is compiled.
  /// Allocating a pipeline's results takes much longer than the measurement.
  OutputInfo time_pipeline(const CellReference& reference, DeviceRing& inputs, CellResult& result) {
    const ImageSpec in{size_, result.cell.format};
    PipelineOptions options;
    options.memory = Memory::device;
    options.depth = 1;
    options.cuda_graph = false;
    Pipeline pipeline(device_, in, graph_of(result.cell, reference.text), options);
    const OutputInfo& output = pipeline.outputs().front();
    const auto run = [&](std::uint8_t* from, Results& to) {
      pipeline(ImageView(from, in.size, in.format, 0, Memory::device), to, stream_);
    };
    pipeline.submit(ImageView(inputs.first(), in.size, in.format, 0, Memory::device));
    result.failure =
        describe_difference(digest_of(pipeline.outputs(), pipeline.next()), reference.digest);

    if (output.kind == OutputKind::stats) {
      // A pipeline would also download the result, which NPP's call does not do.
      const Stats stats(device_, in);
      StatsResult totals(device_);
      result.own = time_launches(result.cell.name, [&] {
        stats(ImageView(inputs.next(dense_bytes(in)), in.size, in.format, 0, Memory::device),
              totals, stream_);
      });
      return output;
    }
    std::vector<Results> results;
    while (results.size() * bytes_moved(result.cell, size_, output) < rotated_bytes / 2) {
      run(inputs.first(), results.emplace_back(device_, pipeline.outputs()));
    }
    std::size_t turn = 0;
    result.own = time_launches(result.cell.name, [&] {
      run(inputs.next(dense_bytes(in)), results[turn++ % results.size()]);
    });
    return output;
  }

  std::optional<Figure> time_npp(const Cell& cell, CellCall call, DeviceRing& inputs) {
    call.reference = reference_.last();
    call.map = reinterpret_cast<float*>(map_.last());
    call.stream = stream_.native();
    // NPP's labels, and its Sobel's results, are wider than the input.
    const int widening = cell.work == Work::blobs || cell.work == Work::sobel ? 4 : 1;
    const auto launch = [&] {
      call.in.data = inputs.next(dense_bytes({size_, cell.format}));
      call.out.data = outputs_.next(static_cast<std::size_t>(call.out.pitch()) *
                                    call.out.size.height * widening);
      return npp_(call);
    };
    const int status = launch();
    if (status == no_nearest_call) return {};
    check_npp(status);
    return time_launches(cell.name + ", NPP", [&] { check_npp(launch()); });
  }

  /// Slow work gets fewer launches and fewer samples, so that the whole grid takes little time.
  Figure time_launches(std::string name, const std::function<void()>& launch) {
    constexpr double sample_us = 2e3;
    constexpr double budget_us = 20e3;
    const double first_us = timer_.each_us(stream_, 1, launch);
    const int launches =
        static_cast<int>(std::clamp<double>(sample_us / first_us, 1, most_launches));
    const double count = std::min({budget_us / (first_us * launches), 7.0, 1.0 * rounds_});
    const auto sample = [&] { return Sample{timer_.each_us(stream_, launches, launch)}; };
    return summarize(std::move(name), repeat(sample)(std::max(static_cast<int>(count), 1)));
  }

  Device device_;
  Size size_;
  int rounds_;
  Stream stream_;
  LaunchTimer timer_;
  Rotation map_{Memory::device, 2 * dense_bytes({size_, PixelFormat::mono32f}), 1};
  Rotation reference_{Memory::device, dense_bytes({size_, PixelFormat::rgb16}), 1};
  std::map<const Bytes*, DeviceRing> inputs_;
  DeviceRing outputs_;
  Rotation downloaded_{Memory::mapped, dense_bytes({size_, PixelFormat::rgb16}), 1};
  decltype(&cugrab_npp_cell) npp_ = load_npp_cell();
};

}  // namespace

Table measure_grid(const Device& device, Size size, int rounds) {
  const std::vector<Cell> cells = selected_cells();
  CellInputs inputs(size);
  const StageFiles files;
  std::vector<CellResult> results;
  std::vector<CellReference> references;
  for (const Cell& cell : cells) {
    CellReference& reference = references.emplace_back();
    results.emplace_back(CellResult{cell}).failure = failure_of([&] {
      reference.text = files.fill_in(cell.stage, {size, cell.format});
      reference.input = &inputs.of(cell);
    });
  }
  compute_references(references, results, size);

  GpuGrid grid(device, size, rounds);
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!results[i].failure.empty()) continue;
    const std::string thrown = failure_of([&] { grid.measure(references[i], results[i]); });
    if (!thrown.empty()) results[i].failure += (results[i].failure.empty() ? "" : " ") + thrown;
  }
  Table table{"grid", "Every operation, by events", size, {}};
  report_cells(results, {"NPP", 1, 0.4}, table);
  return table;
}

}  // namespace cugrab::app::benchmarks
