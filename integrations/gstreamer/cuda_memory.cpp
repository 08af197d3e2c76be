#include "cuda_memory.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "element.hpp"

namespace cugrab::plugin {
namespace {

/// This is how a `GstCudaMemory` begins.
struct CudaMemoryHead {
  GstMemory memory;
  GstObject* context;
};

/// The functions of libgstcuda and of the driver. An `int` from the driver is 0 for success.
struct CudaFunctions {
  gboolean (*load_library)();
  void (*init_memory)();
  GstObject* (*wrap_context)(void* context, int device);
  void* (*context_handle)(GstObject* context);
  GstContext* (*share_context)(GstObject* context);
  GstMemory* (*wrap_memory)(GstAllocator* allocator, GstObject* context, void* stream,
                            const GstVideoInfo* layout, std::uintptr_t pixels, void* owner,
                            GDestroyNotify release);
  gboolean (*is_cuda_memory)(GstMemory* memory);
  void (*synchronize)(GstMemory* memory);
  int (*get_device)(int* device, int ordinal);
  int (*retain_primary_context)(void** context, int device);
};

template <class Function>
bool look_up(const char* library, const char* name, Function*& function) {
  void* handle = dlopen(library, RTLD_NOW);
  function = handle == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(handle, name));
  if (function == nullptr) GST_INFO("CUDA memory is not offered: %s has no %s", library, name);
  return function != nullptr;
}

std::optional<CudaFunctions> load_cuda_functions() {
  constexpr const char* gst = "libgstcuda-1.0.so.0";
  constexpr const char* driver = "libcuda.so.1";
  CudaFunctions f{};
  const bool is_complete = look_up(gst, "gst_cuda_allocator_alloc_wrapped", f.wrap_memory) &&
                           look_up(gst, "gst_cuda_load_library", f.load_library) &&
                           look_up(gst, "gst_cuda_memory_init_once", f.init_memory) &&
                           look_up(gst, "gst_cuda_context_new_wrapped", f.wrap_context) &&
                           look_up(gst, "gst_cuda_context_get_handle", f.context_handle) &&
                           look_up(gst, "gst_context_new_cuda_context", f.share_context) &&
                           look_up(gst, "gst_is_cuda_memory", f.is_cuda_memory) &&
                           look_up(gst, "gst_cuda_memory_sync", f.synchronize) &&
                           look_up(driver, "cuDeviceGet", f.get_device) &&
                           look_up(driver, "cuDevicePrimaryCtxRetain", f.retain_primary_context);
  if (!is_complete || f.load_library() == FALSE) return std::nullopt;
  f.init_memory();
  return f;
}

const std::optional<CudaFunctions>& cuda() {
  static const auto functions = load_cuda_functions();
  return functions;
}

/// cugrab works in the primary context, whereas GStreamer would make a context of its own.
GstObject* wrap_primary_context(int ordinal) {
  int device = 0;
  void* context = nullptr;
  if (cuda()->get_device(&device, ordinal) != 0 ||
      cuda()->retain_primary_context(&context, device) != 0) {
    GST_WARNING("CUDA memory is not offered: GPU %d has no primary context", ordinal);
    return nullptr;
  }
  return cuda()->wrap_context(context, device);
}

}  // namespace

const CudaMemory* CudaMemory::find(const Device& device) {
  if (!device.is_gpu() || !cuda()) return nullptr;
  static std::mutex mutex;
  static std::map<int, CudaMemory> by_gpu;
  const std::string& id = device.info().id;
  const int ordinal = std::stoi(id.substr(id.find(':') + 1));
  const std::lock_guard lock(mutex);
  if (by_gpu.count(ordinal) == 0) {
    GstObject* context = wrap_primary_context(ordinal);
    if (context == nullptr) return nullptr;
    by_gpu.emplace(ordinal, CudaMemory(context));
  }
  return &by_gpu.at(ordinal);
}

Owned<GstContext> CudaMemory::context() const {
  return Owned<GstContext>(cuda()->share_context(context_));
}

GstMemory* CudaMemory::wrap(const GstVideoInfo& layout, void* pixels, void* owner,
                            GDestroyNotify release) const {
  return cuda()->wrap_memory(nullptr, context_, nullptr, &layout,
                             reinterpret_cast<std::uintptr_t>(pixels), owner, release);
}

bool CudaMemory::can_read(GstMemory* memory) const {
  if (cuda()->is_cuda_memory(memory) == FALSE) return false;
  GstObject* context = reinterpret_cast<CudaMemoryHead*>(memory)->context;
  return cuda()->context_handle(context) == cuda()->context_handle(context_);
}

void CudaMemory::synchronize(GstMemory* memory) { cuda()->synchronize(memory); }

}  // namespace cugrab::plugin
