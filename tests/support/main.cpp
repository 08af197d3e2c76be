#include <gtest/gtest.h>

#include <cstdlib>

#include "files.hpp"
#include "network.hpp"

int main(int argc, char** argv) {
  cugrab::test::enter_private_network();
  const cugrab::test::TempDir cache;
  setenv("CUGRAB_CACHE", cache.path().c_str(), 0);
  unsetenv("GENICAM_GENTL64_PATH");
  testing::InitGoogleTest(&argc, argv);
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  return RUN_ALL_TESTS();
}
