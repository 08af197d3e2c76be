#include "mapped_allocator.hpp"

#include <cstdint>

#include "element.hpp"

namespace cugrab::plugin {
namespace {

struct MappedAllocator {
  GstAllocator parent;
  Device* device;
};

GQuark buffer_key() { return g_quark_from_static_string("cugrab-mapped-buffer"); }

GstMemory* allocate_mapped(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  try {
    const std::size_t whole = params->prefix + size + params->padding;
    auto buffer = std::make_unique<Buffer>(*reinterpret_cast<MappedAllocator*>(allocator)->device,
                                           whole + params->align, Memory::mapped);
    const auto start = reinterpret_cast<std::uintptr_t>(buffer->host());
    auto* aligned = reinterpret_cast<void*>((start + params->align) & ~params->align);
    Buffer* owned = buffer.release();
    GstMemory* memory =
        gst_memory_new_wrapped(params->flags, aligned, whole, params->prefix, size, owned,
                               [](void* owner) { delete static_cast<Buffer*>(owner); });
    gst_mini_object_set_qdata(GST_MINI_OBJECT(memory), buffer_key(), owned, nullptr);
    return memory;
  } catch (const std::exception& error) {
    GST_WARNING_OBJECT(allocator, "Ordinary memory replaces mapped memory: %s", error.what());
    return gst_allocator_alloc(nullptr, size, params);
  }
}

void finalize_allocator(GObject* object) {
  delete reinterpret_cast<MappedAllocator*>(object)->device;
  G_OBJECT_CLASS(g_type_class_peek(GST_TYPE_ALLOCATOR))->finalize(object);
}

void init_allocator_class(GstAllocatorClass* type) {
  type->alloc = allocate_mapped;
  G_OBJECT_CLASS(type)->finalize = finalize_allocator;
}

void init_allocator(MappedAllocator* allocator) { allocator->parent.mem_type = "CugrabMapped"; }

}  // namespace

Owned<GstAllocator> make_mapped_allocator(const Device& device) {
  static const GType type =
      register_type<MappedAllocator, GstAllocatorClass, init_allocator_class, init_allocator>(
          GST_TYPE_ALLOCATOR, "GstCugrabAllocator");
  auto* allocator = static_cast<MappedAllocator*>(gst_object_ref_sink(g_object_new(type, nullptr)));
  allocator->device = new Device(device);
  return Owned<GstAllocator>(&allocator->parent);
}

Buffer* mapped_buffer_of(GstMemory* memory) {
  return static_cast<Buffer*>(gst_mini_object_get_qdata(GST_MINI_OBJECT(memory), buffer_key()));
}

}  // namespace cugrab::plugin
