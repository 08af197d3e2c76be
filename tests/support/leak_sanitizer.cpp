// GLib allocates its table of 2,048 names as it loads, and abandons that table on purpose when
// GStreamer's plugins outgrow it. A suppression would hide every leak through g_malloc, so this
// hook excuses that one allocation.

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

#include <cstddef>

namespace {

bool are_libraries_loaded = false;

/// A program's own constructors run after those of its libraries.
[[gnu::constructor]] void note_loaded_libraries() { are_libraries_loaded = true; }

}  // namespace

extern "C" void __sanitizer_malloc_hook(const volatile void* memory, std::size_t size) {
  if (!are_libraries_loaded && size == 2048 * sizeof(char*)) {
    __lsan_ignore_object(const_cast<const void*>(memory));
  }
}
#endif
