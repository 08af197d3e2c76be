// GLib is not built with ThreadSanitizer, and locks with futexes that it cannot see. Aravis hands
// buffers between threads through GLib's queues, so those hand-overs are declared here.

#ifdef __SANITIZE_THREAD__

#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

namespace {

template <class Function>
Function* in_glib(Function* /*ours*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" {

void g_async_queue_push(GAsyncQueue* queue, gpointer item) {
  static auto* const push = in_glib(g_async_queue_push, __func__);
  __tsan_release(item);
  push(queue, item);
}

gpointer g_async_queue_try_pop(GAsyncQueue* queue) {
  static auto* const pop = in_glib(g_async_queue_try_pop, __func__);
  gpointer item = pop(queue);
  if (item != nullptr) __tsan_acquire(item);
  return item;
}

/// What these libraries do inside malloc, memcpy and the like is under locks that it cannot see.
const char* __tsan_default_suppressions() {
  return "race:libglib-2.0.so\nrace:libgobject-2.0.so\n";
}

}  // extern "C"

#endif
