#include "pipeline_rig.hpp"

#include "result_digest.hpp"

namespace cugrab::app::benchmarks {
namespace {

PipelineOptions in_device_memory(PipelineOptions options) {
  options.memory = Memory::device;
  return options;
}

}  // namespace

PipelineRig::PipelineRig(const Device& device, const ImageSpec& spec, Graph graph,
                         PipelineOptions options, Bytes pixels)
    : graph_(std::move(graph)),
      pixels_(pixels.empty() ? noise_image(spec) : std::move(pixels)),
      frames_(Memory::device, pixels_.size(), buffers),
      pipeline_(device, spec, graph_, in_device_memory(std::move(options))) {
  while (results_.size() < buffers) {
    results_.emplace_back(device, pipeline_.outputs());
    check_cuda(cudaMemcpy(frames_.next(), pixels_.data(), pixels_.size(), cudaMemcpyDefault),
               "cudaMemcpy");
  }
  check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

ImageView PipelineRig::next_frame() {
  return {frames_.next(), pipeline_.input().size, pipeline_.input().format, 0, Memory::device};
}

void PipelineRig::enqueue(Stream& stream) {
  last_ = &results_[turn_++ % buffers];
  pipeline_(next_frame(), *last_, stream);
}

bool PipelineRig::is_right(const Results& results) {
  const ImageSpec& spec = pipeline_.input();
  return digest_of(pipeline_.outputs(), results) ==
         digest_on_cpu(graph_, {pixels_.data(), spec.size, spec.format});
}

}  // namespace cugrab::app::benchmarks
