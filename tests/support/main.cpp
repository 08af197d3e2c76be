#include <gtest/gtest.h>

#include "network.hpp"

int main(int argc, char** argv) {
  cugrab::test::enter_private_network();
  testing::InitGoogleTest(&argc, argv);
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  return RUN_ALL_TESTS();
}
