#pragma once

#include <functional>
#include <list>
#include <string>
#include <vector>

#include "cugrab/cugrab.hpp"
#include "pipeline_rig.hpp"

namespace cugrab::app::benchmarks {

/// Collects pipelines and their baselines, and times them in turn. Frames hold the given pixels, or
/// noise if there are none.
class PipelineContenders {
 public:
  PipelineContenders(const Device& device, Size size, Bytes pixels = {})
      : device_(device), size_(size), pixels_(std::move(pixels)), stream_(device) {}

  /// Adds the pipeline twice, fused and unfused, with its frames in device memory.
  void add(const std::string& name, PixelFormat format, const Graph& graph);
  void add_once(const std::string& name, PixelFormat format, const Graph& graph, bool fuses);

  // These add NPP's calls, which read the frames of the pipeline that was added last.
  void add_npp_tensor(const std::string& name);
  void add_npp_labelling(const std::string& name);

  /// Times the pipeline from a frame that the CPU has just written, until the frame is requeued and
  /// `read` has read the results. It also adds an upload alone.
  void add_from_pool(const std::string& name, PixelFormat format, const Graph& graph,
                     const std::function<void(const Results&)>& read = {});

  [[nodiscard]] std::vector<Figure> run(int rounds) const {
    return compete(contenders_, rounds, 4);
  }

 private:
  template <class Enqueue>
  void add_timed(const std::string& name, const Enqueue& enqueue) {
    constexpr int launches = 16;
    contenders_.push_back(
        {name, repeat([=] { return Sample{timer_.each_us(stream_, launches, enqueue)}; })});
  }

  Device device_;
  Size size_;
  Bytes pixels_;
  Stream stream_;
  LaunchTimer timer_;
  std::list<Rotation> buffers_;
  std::list<Camera> cameras_;
  std::list<FlowSetPool> pools_;
  std::list<PipelineRig> rigs_;
  std::vector<Contender> contenders_;
};

}  // namespace cugrab::app::benchmarks
