#include <gtest/gtest.h>

#include <cstdlib>

#include "files.hpp"
#include "network.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>

namespace {
bool has_main_begun = false;
}

// GLib allocates its table of 2,048 names as it loads, and abandons that table on purpose when
// GStreamer's plugins outgrow it. A suppression would hide every leak through g_malloc, so this
// hook excuses that one allocation.
extern "C" void __sanitizer_malloc_hook(const volatile void* memory, std::size_t size) {
  if (!has_main_begun && size == 2048 * sizeof(char*)) {
    __lsan_ignore_object(const_cast<const void*>(memory));
  }
}
#endif

int main(int argc, char** argv) {
#ifdef __SANITIZE_ADDRESS__
  has_main_begun = true;
#endif
  cugrab::test::enter_private_network();
  const cugrab::test::TempDir cache;
  setenv("CUGRAB_CACHE", cache.path().c_str(), 0);
  unsetenv("GENICAM_GENTL64_PATH");
  testing::InitGoogleTest(&argc, argv);
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  return RUN_ALL_TESTS();
}
