#include "run/issue.hpp"

#include "cugrab/copy.hpp"
#include "cugrab/internal/stream_state.hpp"
#include "fusion/fused_kernel.hpp"

#if CUGRAB_HAS_CUDA
#include "cugrab/internal/cuda_call.hpp"
#endif

namespace cugrab::detail {
namespace {

ByteRows rows_of(const Plane& plane, const ImageSpec& spec) {
  return ByteRows({plane.data, spec.size, spec.format, static_cast<std::size_t>(plane.pitch)});
}

}  // namespace

Step add_upload(const Device& device, Flow& flow) {
  const ImageSpec frame = flow.values[Flow::frame].image();
  flow.values.push_back({"upload", Flow::frame, frame, Copy(device, frame).launcher().kernel()});
  return {Step::Kind::upload, {flow.values.size() - 1}};
}

bool uses_copy_engine(const Flow& flow, const Step& step) {
  return step.kind == Step::Kind::upload &&
         dense_bytes(flow.values[Flow::frame].image()) > max_kernel_upload_bytes;
}

Plane viewed(const Plane& whole, const Flow& flow, const Step& step) {
  if (!step.view) return whole;
  const Rect& part = *step.view;
  return {whole.row(part.y) + row_bytes(part.x, flow.values[step.from].image().format), whole.pitch,
          part.width, part.height};
}

void issue(const Flow& flow, const Step& step, Job job) {
  const Value& value = flow.values[step.to()];
  Backend& backend = *job.stream->device().backend();
  void* stream = job.stream->state()->handle.get();
  if (step.kind == Step::Kind::download) {
    const std::size_t bytes = stored_bytes(value.spec);
    if (job.recorder != nullptr) return job.recorder->download(job.in.data, job.out.data, bytes);
    return backend.download(stream, {nullptr, job.in.data, {}}, {job.out.data, job.out.data, {}},
                            bytes);
  }
  if (uses_copy_engine(flow, step)) {
    return backend.copy_rows(stream, rows_of(job.in, value.image()),
                             rows_of(job.out, value.image()));
  }
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    if (step.fused) return step.fused->enqueue(flow, step, job);
  }
  job.table = value.table;
  value.kernel.enqueue(value.kernel.constants.data(), job);
}

#if CUGRAB_HAS_CUDA
void launch_user_kernel(const UserKernel& kernel, const ImageView& in, const ImageView& out,
                        Stream& stream) {
  const CurrentDevice current(stream);
  kernel.launch(in, out, stream);
  check_cuda(cudaGetLastError(), kernel.name.c_str());
}
#endif

}  // namespace cugrab::detail
