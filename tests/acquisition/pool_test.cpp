#include <cstdlib>
#include <set>

#include "cugrab/cugrab.hpp"
#include "support/cameras.hpp"
#include "support/expect.hpp"
#include "support/images.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

class OwnPool : public TargetTest {
 protected:
  /// Checks a few frames on the device, and returns the last, which keeps the pool's memory.
  Frame stream_through(FlowSetPool pool) {
    Stream stream(device());
    Image result(device(), camera_.size(), camera_.format());
    Acquisition acquisition(camera_, pool);
    for (int i = 0; i < 6; ++i) {
      const Frame frame = acquisition.next();
      copy(frame.on(stream), result, stream);
      EXPECT_TRUE(is_uniform(result.host(), frame.info().id % 256));
    }
    return acquisition.next();
  }

  Camera camera_ = open_counting_camera();
};

TEST_P(OwnPool, FromAnAllocatorIsFreedAfterItsLastFrame) {
  std::set<const void*> live;
  const auto allocate = [&](const FlowInfo& flow) {
    void* data = std::aligned_alloc(4096, (flow.size_bytes + 4095) / 4096 * 4096);
    live.insert(data);
    return Buffer::adopt(device(), data, flow.size_bytes, memory(), [&](void* freed) {
      EXPECT_EQ(live.erase(freed), 1U);
      std::free(freed);
    });
  };
  Frame last = stream_through({camera_.flow_set_info(), 3, allocate});
  EXPECT_EQ(live.count(last.base()), 1U);
  last.release();
  EXPECT_TRUE(live.empty());
}

TEST_P(OwnPool, FromOneSlabOfTheUsers) {
  constexpr std::size_t stride = 20'000;
  std::vector<std::uint8_t> slab(2 * stride);
  std::vector<FlowSet> sets(2);
  sets[0].push_back(Buffer::adopt(device(), slab.data(), stride, memory()));
  sets[1].push_back(Buffer::adopt(device(), &slab[stride], stride, memory()));
  const Frame last = stream_through(FlowSetPool(std::move(sets)));
  EXPECT_EQ(last.base(), &slab[last.info().flow_set * stride]);
}

CUGRAB_ON_TARGETS(OwnPool, (std::vector<Target>{{"cpu", Memory::host},
                                                {"strict", Memory::registered},
                                                {"cuda", Memory::registered},
                                                {"cuda", Memory::staged}}));

class Pool : public testing::Test {
 protected:
  Device cpu_ = Device::open("cpu");
  Camera camera_ = open_counting_camera();
  FlowSetInfo needs_ = camera_.flow_set_info();
};

TEST_F(Pool, AllocatesEachFlowSeparately) {
  const FlowSetPool pool(cpu_, {{{100, 16}, {50, 64}}}, 2);
  EXPECT_EQ(pool.size(), 2U);
  EXPECT_EQ(pool.at(1).at(0).size_bytes(), 100U);
  EXPECT_EQ(pool.at(1).at(1).size_bytes(), 50U);
  EXPECT_TRUE(refuses([&] { return pool.at(2).size(); }, {"no flow set 2"}));
}

TEST_F(Pool, TooSmallForThePayloadIsRefusedAndStillUsable) {
  FlowSetPool pool(cpu_, needs_, 2);
  camera_.set("Height", 121);
  EXPECT_TRUE(
      refuses([&] { return Acquisition(camera_, pool); }, {"19320", "19481", "flow_set_info"}));
  camera_.set("Height", 60);
  EXPECT_EQ(Acquisition(camera_, pool).next().size(), (Size{161, 60}));
}

TEST_F(Pool, IsRefittedByItsAllocatorUnlessItsMemoryWasHandedOver) {
  const Device cpu = Device::open("cpu");
  int allocations = 0;
  FlowSetPool own({{{100, 1}}}, 2, [&](const FlowInfo& flow) {
    ++allocations;
    return Buffer(cpu, flow.size_bytes);
  });
  own.refit({{{200, 1}, {50, 1}}});
  EXPECT_EQ(allocations, 6);
  EXPECT_EQ(own.at(1).at(1).size_bytes(), 50U);

  std::vector<FlowSet> handed(1);
  handed.front().emplace_back(cpu, 100);
  FlowSetPool fixed(std::move(handed));
  EXPECT_TRUE(refuses([&] { fixed.refit({{{200, 1}}}); }, {"hold 100 bytes"}));
}

TEST_F(Pool, TooLargeForMemoryIsRefusedBeforeAllocating) {
  EXPECT_TRUE(refuses(
      [&] {
        return FlowSetPool(cpu_, {{{std::size_t{1} << 32U, 16}}}, 4096);
      },
      {"4096 buffers", "16777216 MiB", "free"}));
}

TEST_F(Pool, RefusesWhatACameraCouldNotWrite) {
  EXPECT_TRUE(refuses([&] { return FlowSetPool(cpu_, needs_, 0); }, {"1 to 4096"}));
  EXPECT_TRUE(refuses([&] { return FlowSetPool(cpu_, needs_, 4097); }, {"1 to 4096"}));
  EXPECT_TRUE(refuses([&] { return FlowSetPool(cpu_, {}, 1); }, {"one flow"}));
  EXPECT_TRUE(refuses([&] { return FlowSetPool(cpu_, needs_, 1, Memory::device); }, {"staged"}));

  std::vector<std::uint8_t> slab(40'000);
  const auto at = [&](std::size_t offset) {
    return [&, offset](const FlowInfo& flow) {
      return Buffer::adopt(cpu_, &slab[offset], flow.size_bytes, Memory::host);
    };
  };
  EXPECT_TRUE(refuses([&] { return FlowSetPool(needs_, 2, at(0)); }, {"overlap"}));
  EXPECT_TRUE(refuses([&] { return FlowSetPool(needs_, 1, at(1)); }, {"multiple of 16"}));
}

}  // namespace
}  // namespace cugrab::test
