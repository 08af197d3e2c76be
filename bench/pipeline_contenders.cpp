#include "pipeline_contenders.hpp"

#include <cstring>

#include "idle_camera.hpp"
#include "modules.hpp"

namespace cugrab::app::benchmarks {

void PipelineContenders::add(const std::string& name, PixelFormat format, const Graph& graph) {
  add_once(name, format, graph, true);
  add_once(name + ", unfused", format, graph, false);
}

void PipelineContenders::add_once(const std::string& name, PixelFormat format, const Graph& graph,
                                  bool fuses) {
  PipelineOptions options;
  options.fuse = fuses;
  PipelineRig& rig = rigs_.emplace_back(device_, ImageSpec{size_, format}, graph, options, pixels_);
  add_timed(name, [&] { rig.enqueue(stream_); });
  contenders_.back().verify = [&] { return rig.is_right(); };
}

void PipelineContenders::add_npp_tensor(const std::string& name) {
  constexpr Size network{640, 640};
  const auto npp = load_npp_tensor();
  if (npp == nullptr) return;
  const auto add_buffers = [&](const ImageSpec& spec, std::size_t count) -> Rotation& {
    return buffers_.emplace_back(Memory::device, dense_bytes(spec), count);
  };
  Rotation& tensors = add_buffers({network, PixelFormat::rgb32f}, PipelineRig::buffers);
  NppTensorJob job{nullptr,
                   size_,
                   add_buffers({size_, PixelFormat::rgb8}, 1).last(),
                   add_buffers({network, PixelFormat::rgb8}, 1).last(),
                   reinterpret_cast<float*>(add_buffers({network, PixelFormat::rgb32f}, 1).last()),
                   nullptr,
                   network,
                   fitted(size_, {network, Filter::bilinear, Fit::letterbox}),
                   stream_.native()};
  check_cuda(cudaMemset(job.small, 0, dense_bytes({network, PixelFormat::rgb8})), "cudaMemset");
  add_timed(name + ", NPP", [npp, job, &tensors, &rig = rigs_.back()] {
    NppTensorJob turn = job;
    turn.in = rig.next_frame().data();
    turn.tensor = reinterpret_cast<float*>(tensors.next());
    check_npp(npp(turn));
  });
}

void PipelineContenders::add_npp_labelling(const std::string& name) {
  const auto npp = load_npp_cell();
  if (npp == nullptr) return;
  Rotation& labels =
      buffers_.emplace_back(Memory::device, dense_bytes({size_, PixelFormat::mono32f}), 4);
  add_timed(name + ", NPP", [this, npp, &labels, &rig = rigs_.back()] {
    const CellImage in{rig.next_frame().data(), size_, 1, 1};
    const CellImage out{labels.next(), size_, 1, 4};
    check_npp(npp({Work::blobs, 8, false, 8, in, out, {}, {}, stream_.native()}));
  });
}

void PipelineContenders::add_from_pool(const std::string& name, PixelFormat format,
                                       const Graph& graph,
                                       const std::function<void(const Results&)>& read) {
  Camera& camera = cameras_.emplace_back(open_idle_camera(size_));
  camera.set("PixelFormat", to_string(format));
  FlowSetPool& pool = pools_.emplace_back(device_, camera.flow_set_info(), 4);
  PipelineRig& rig = rigs_.emplace_back(device_, camera.spec(), graph, PipelineOptions{}, pixels_);
  const auto fill = [&rig](void* buffer) {
    std::memcpy(buffer, rig.pixels().data(), rig.pixels().size());
  };
  const auto pipeline = std::make_shared<Pipeline>(device_, camera.spec(), graph);
  const auto last = std::make_shared<Results*>();
  const auto run = [=, &camera, &pool](int count) {
    Acquisition acquisition(camera, pool);
    return repeat([&] {
      Frame frame = acquisition.next();
      fill(frame.host().data());
      return Sample{time_us([&] {
        pipeline->submit(frame.lease());
        frame.release();
        *last = &pipeline->next();
        if (read) read(**last);
      })};
    })(count);
  };
  contenders_.push_back(
      {name + ", from the pool", run, [=, &rig] { return rig.is_right(**last); }});

  Rotation& pinned = buffers_.emplace_back(Memory::mapped, rig.pixels().size(), 4);
  contenders_.push_back({name + ", upload alone", repeat([=, &pinned, &rig] {
                           fill(pinned.next());
                           return Sample{time_us([&] {
                             check_cuda(cudaMemcpyAsync(rig.next_frame().data(), pinned.last(),
                                                        rig.pixels().size(), cudaMemcpyHostToDevice,
                                                        stream_.native()),
                                        "cudaMemcpyAsync");
                             stream_.synchronize();
                           })};
                         })});
}

}  // namespace cugrab::app::benchmarks
