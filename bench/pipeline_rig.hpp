#pragma once

#include <vector>

#include "cugrab/pipeline.hpp"
#include "raw_cuda.hpp"
#include "scenes.hpp"

namespace cugrab::app::benchmarks {

/// Holds a pipeline, frames in device memory, and results. The frames and the results are
/// used in rotation.
class PipelineRig {
 public:
  /// This many buffers are together larger than any GPU's cache.
  static constexpr std::size_t buffers = 8;

  /// Every frame holds `pixels`, or noise if there are none.
  PipelineRig(const Device& device, const ImageSpec& spec, Graph graph, PipelineOptions options,
              Bytes pixels = {});

  [[nodiscard]] const Bytes& pixels() const noexcept { return pixels_; }
  [[nodiscard]] ImageView next_frame();

  void enqueue(Stream& stream);
  void submit() { pipeline_.submit(next_frame()); }
  void wait() { last_ = &pipeline_.next(); }

  /// Returns whether the last results, or the given results, equal the CPU device's results for the
  /// same frame.
  [[nodiscard]] bool is_right() { return is_right(*last_); }
  [[nodiscard]] bool is_right(const Results& results);

 private:
  Graph graph_;
  Bytes pixels_;
  Rotation frames_;
  Pipeline pipeline_;
  std::vector<Results> results_;
  std::size_t turn_ = 0;
  Results* last_ = nullptr;
};

}  // namespace cugrab::app::benchmarks
