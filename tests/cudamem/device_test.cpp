#include "cugrab/cugrab.hpp"
#include "support/expect.hpp"
#include "support/strict_backend.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

TEST(Device, AutoSaysWhyItChose) {
  EXPECT_NE(Device::open().info().reason, "");
  EXPECT_EQ(Device::open("cpu").info().reason, "");
}

TEST(Device, RefusesUnknownNamesAndAbsentGpus) {
  for (const char* name : {"gpu", "cuda:", "cuda:-1", "cuda:0x", ""}) {
    EXPECT_TRUE(refuses([&] { return Device::open(name); }, {"no device", "cuda:N"}));
  }
  EXPECT_TRUE(refuses([] { return Device::open("cuda:99"); }, {"cuda:99", "'cpu'"}));
}

TEST(Device, TheCpuServesEveryKindWithOrdinaryMemory) {
  for (const Target& target : image_targets()) {
    EXPECT_EQ(Buffer(Device::open("cpu"), 10, target.memory).memory(), Memory::host);
  }
}

TEST(Device, AnIntegratedGpuMapsAndCannotReachHostMemory) {
  const Device jetson = strict_device(StrictBackend::Pace::held);
  EXPECT_EQ(jetson.resolve(Memory::automatic), Memory::mapped);
  EXPECT_TRUE(refuses([&] { return Buffer(jetson, 1, Memory::host); }, {"'host'", "registered"}));
}

TEST(Memory, NamesReadBack) {
  for (const Target& target : image_targets()) {
    EXPECT_EQ(parse_memory(to_string(target.memory)), target.memory);
  }
  EXPECT_TRUE(refuses([] { return parse_memory("pinned"); }, {"'pinned'", "write-combined"}));
}

TEST(PixelFormat, CodesAgreeWithTheTable) {
  for (const PixelFormat format : pixel_formats()) {
    const std::string name = to_string(format);
    const int depth = bit_depth(format);
    int bits = channels(format) * (depth > 8 ? 16 : 8);
    if (name.back() == 'p' || name.back() == 'i') bits = depth;
    if (name.back() == 'd' && depth > 8) bits = 12;
    EXPECT_EQ(bits_per_pixel(format), bits) << name;
    EXPECT_EQ(parse_pixel_format(name), format);
  }
  const auto yuv411 = static_cast<PixelFormat>(0x020C001E);
  EXPECT_EQ(to_string(yuv411), "0x020C001E");
  EXPECT_EQ(row_bytes(3, yuv411), 5U);
}

class Streams : public TargetTest {};

TEST_P(Streams, RunBehindTheCallerAndWaitForEachOther) {
  Stream first(device());
  Stream second(device());
  Event event(device());
  EXPECT_TRUE(event.query());

  delay(first, 300ms);
  event.record(first);
  EXPECT_FALSE(event.query());
  second.wait(event);
  delay(second, 0ms);
  second.synchronize();
  EXPECT_TRUE(event.query());
  EXPECT_TRUE(first.query());
}

TEST_P(Streams, FinishTheirWorkWhenDestroyed) {
  Event event(device());
  {
    Stream stream(device());
    delay(stream, 20ms);
    event.record(stream);
  }
  EXPECT_TRUE(event.query());
}

TEST_P(Streams, TakeMoreWorkThanTheirQueueHolds) {
  Stream stream(device());
  Event event(device());
  delay(stream, 20ms);
  for (int i = 0; i < 2000; ++i) delay(stream, 0ms);
  event.record(stream);
  event.synchronize();
  EXPECT_TRUE(stream.query());
}

CUGRAB_ON_TARGETS(Streams, (std::vector<Target>{{"cpu", Memory::host},
                                                {"strict", Memory::mapped},
                                                {"cuda", Memory::mapped}}));

TEST(Stream, TheCpuHasNoneToBorrow) {
  EXPECT_TRUE(refuses([] { return Stream::borrow(Device::open("cpu"), nullptr); }, {"cpu"}));
}

}  // namespace
}  // namespace cugrab::test
