#pragma once

#include <gst/video/video.h>

#include "cugrab/device.hpp"
#include "owned.hpp"

namespace cugrab::plugin {

/// GStreamer's CUDA memory, in the CUDA context that cugrab uses on one GPU. It needs libgstcuda
/// from GStreamer 1.24, which is looked for at run time, so that one plugin serves every version.
/// It is safe to use from any thread.
class CudaMemory {
 public:
  /// The type of the `GstContext` through which elements share a CUDA context.
  static constexpr const char* context_type = "gst.cuda.context";
  /// Mapping CUDA memory with this flag gives the GPU's pointer.
  static constexpr int map_flag = GST_MAP_FLAG_LAST << 1;

  /// Returns null for the CPU, or if GStreamer is too old. The result lasts as long as the process.
  [[nodiscard]] static const CudaMemory* find(const Device& device);

  /// Returns the context with which other elements can work in cugrab's memory.
  [[nodiscard]] Owned<GstContext> context() const;

  /// Wraps an image whose pixels are ready. `release` gets `owner` when the memory is freed.
  [[nodiscard]] GstMemory* wrap(const GstVideoInfo& layout, void* pixels, void* owner,
                                GDestroyNotify release) const;

  /// Returns whether this is CUDA memory that cugrab's kernels can reach.
  [[nodiscard]] bool can_read(GstMemory* memory) const;
  /// Waits for the work that writes such memory.
  static void synchronize(GstMemory* memory);

 private:
  explicit CudaMemory(GstObject* context) : context_(context) {}

  GstObject* context_;
};

}  // namespace cugrab::plugin
