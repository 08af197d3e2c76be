#pragma once

#include <gst/gst.h>

#include <memory>
#include <string>

namespace cugrab::plugin {

struct Unref {
  void operator()(GstCaps* caps) const noexcept { gst_caps_unref(caps); }
  void operator()(GstBuffer* buffer) const noexcept { gst_buffer_unref(buffer); }
  void operator()(GstContext* context) const noexcept { gst_context_unref(context); }
  void operator()(GstClock* clock) const noexcept { gst_object_unref(clock); }
  void operator()(GstAllocator* allocator) const noexcept { gst_object_unref(allocator); }
  void operator()(GstBufferPool* pool) const noexcept { gst_object_unref(pool); }
  void operator()(char* text) const noexcept { g_free(text); }
  void operator()(char** words) const noexcept { g_strfreev(words); }
};

/// Owns one reference to a GStreamer object, or text that GLib has allocated.
template <class T>
using Owned = std::unique_ptr<T, Unref>;

[[nodiscard]] inline std::string describe(const GstCaps* caps) {
  return Owned<char>(gst_caps_to_string(caps)).get();
}

}  // namespace cugrab::plugin
