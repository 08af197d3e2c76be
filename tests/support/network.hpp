#pragma once

#include <gtest/gtest.h>

namespace cugrab::test {

/// Moves the process, which must still have one thread, into a network namespace with nothing but
/// loopback. Discovery broadcasts then reach no real network, and test processes can run together.
///
/// CUGRAB_TEST_NO_NETWORK prevents the move, and so every network test. compute-sanitizer needs it,
/// because it talks to the process over a socket.
void enter_private_network();

/// A test that discovers cameras, opens one by name or uses GigE. It never runs outside a private
/// network: without one it is skipped, or fails if CI is set.
class NetworkTest : public testing::Test {
 protected:
  void SetUp() override;
};

}  // namespace cugrab::test
