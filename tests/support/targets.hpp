#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "cugrab/device.hpp"
#include "cugrab/stream.hpp"

namespace cugrab::test {

/// A device and a kind of its memory. The device is "cpu", "strict", "cuda", or "cuda_exclusive",
/// which is the GPU treated as having no concurrent managed access.
struct Target {
  std::string device;
  Memory memory;
};

std::ostream& operator<<(std::ostream& out, const Target& target);

/// The CPU, and the GPU with every kind that a camera can write.
[[nodiscard]] std::vector<Target> shipped_targets();
/// Those, and the devices that only tests have.
[[nodiscard]] std::vector<Target> pool_targets();
/// Those, and device memory.
[[nodiscard]] std::vector<Target> image_targets();

/// Call from `SetUp`. Without a usable GPU the test is skipped, or fails if the machine has one.
void require_gpu();

/// A test that runs once for each target. Instantiate it with `CUGRAB_ON_TARGETS`.
class TargetTest : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override;

  [[nodiscard]] const Device& device() const { return *device_; }
  [[nodiscard]] static Memory memory() { return GetParam().memory; }

 private:
  std::optional<Device> device_;
};

#define CUGRAB_ON_TARGETS(suite, targets) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(targets), testing::PrintToStringParamName())

/// Enqueues a kernel that does nothing for a while.
void delay(Stream& stream, std::chrono::milliseconds time);

}  // namespace cugrab::test
