#include "run_capture.hpp"

#include <algorithm>
#include <vector>

#include "cugrab/internal/cuda_call.hpp"

namespace cugrab::detail {
namespace {

bool is_device_memory(const void* address) {
  cudaPointerAttributes attributes{};
  return cudaPointerGetAttributes(&attributes, address) == cudaSuccess &&
         attributes.type == cudaMemoryTypeDevice;
}

/// The host memory that a run has used is freed afterwards, so no replay may touch it.
bool stays_on_device(cudaGraphNode_t node) {
  cudaGraphNodeType type{};
  if (cudaGraphNodeGetType(node, &type) != cudaSuccess) return false;
  if (type == cudaGraphNodeTypeMemcpy) {
    cudaMemcpy3DParms copy{};
    return cudaGraphMemcpyNodeGetParams(node, &copy) == cudaSuccess &&
           is_device_memory(copy.srcPtr.ptr) && is_device_memory(copy.dstPtr.ptr);
  }
  return type == cudaGraphNodeTypeKernel || type == cudaGraphNodeTypeMemset ||
         type == cudaGraphNodeTypeEmpty || type == cudaGraphNodeTypeMemAlloc ||
         type == cudaGraphNodeTypeMemFree;
}

bool can_replay(cudaGraph_t graph) {
  std::size_t count = 0;
  if (cudaGraphGetNodes(graph, nullptr, &count) != cudaSuccess || count == 0) return false;
  std::vector<cudaGraphNode_t> nodes(count);
  return cudaGraphGetNodes(graph, nodes.data(), &count) == cudaSuccess &&
         std::all_of(nodes.begin(), nodes.end(), stays_on_device);
}

}  // namespace

std::shared_ptr<void> capture_run(Stream& stream, const std::function<bool()>& enqueue) {
  check_cuda(cudaStreamBeginCapture(stream.native(), cudaStreamCaptureModeThreadLocal),
             "cudaStreamBeginCapture");
  const bool is_enqueued = enqueue();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  const bool is_ready = cudaStreamEndCapture(stream.native(), &graph) == cudaSuccess &&
                        is_enqueued && can_replay(graph) &&
                        cudaGraphInstantiateWithFlags(&ready, graph, 0) == cudaSuccess;
  if (graph != nullptr) cudaGraphDestroy(graph);
  if (is_ready) return {ready, cudaGraphExecDestroy};
  static_cast<void>(cudaGetLastError());  // A refused capture must not fail a later launch.
  return nullptr;
}

void replay_run(void* graph, Stream& stream) {
  check_cuda(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph), stream.native()),
             "cudaGraphLaunch");
}

}  // namespace cugrab::detail
