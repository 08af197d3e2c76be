#include "suppliers.hpp"
#include "support/images.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

class Pipes : public testing::Test {
 protected:
  void write_frames(int first, int last) const {
    for (int id = first; id <= last; ++id) ASSERT_TRUE(fifo_.write(id));
  }

  void expect_frames(std::uint64_t first, std::uint64_t last) {
    for (std::uint64_t id = first; id <= last; ++id) {
      const Frame frame = rig_.next();
      ASSERT_TRUE(frame) << id;
      EXPECT_EQ(frame.info().id, id);
      EXPECT_TRUE(is_uniform(frame.host(), id)) << id;
    }
  }

  Fifo fifo_;
  Rig rig_{fifo_.camera()};
};

TEST_F(Pipes, EndBeforeALimitWithAWarningAndDoNotLoop) {
  write_frames(1, 5);
  fifo_.close();
  rig_.start(Until::frames(9), {}, 2);
  expect_frames(1, 5);
  EXPECT_FALSE(rig_.next());
  EXPECT_EQ(rig_.counts().sent, 5U);
  EXPECT_TRUE(rig_.hears(Kind::warning));
  EXPECT_TRUE(mentions(rig_.messages(Kind::warning), {"5 of the 9 frames"}));
  EXPECT_FALSE(rig_.start().next());
}

TEST_F(Pipes, KeepWhatOneAcquisitionHasReadAheadForTheNext) {
  write_frames(1, 10);
  ASSERT_TRUE(fifo_.write(11, 24));
  rig_.start();
  expect_frames(1, 2);
  ASSERT_TRUE(eventually([&] { return rig_.counts().waiting == 8; }));
  rig_.acquisition.reset();

  rig_.camera.set("Width", 32);
  EXPECT_TRUE(refuses([&] { rig_.start(); }, {"already been read as 64x16 Mono8"}));
  rig_.camera.set("Width", 64);
  rig_.start({}, {}, 3);
  expect_frames(3, 4);
  rig_.start(Until::frames(2));
  expect_frames(5, 6);
  EXPECT_FALSE(rig_.next());

  rig_.start();
  ASSERT_TRUE(fifo_.write(11, 1000));
  fifo_.close();
  expect_frames(7, 11);
  EXPECT_FALSE(rig_.next());
  EXPECT_EQ(rig_.counts().sent, 5U);
}

TEST_F(Pipes, FailAfterTheWholeFramesEvenInALaterAcquisition) {
  write_frames(1, 4);
  ASSERT_TRUE(fifo_.write(5, 100));
  fifo_.close();
  rig_.start();
  ASSERT_TRUE(eventually([&] { return rig_.counts().waiting == 4; }));
  expect_frames(1, 1);
  rig_.start({}, {}, 1);
  EXPECT_EQ(rig_.acquisition->wait_for(1min).frame.info().id, 2U);
  expect_frames(3, 4);
  EXPECT_TRUE(refuses([&] { return rig_.next(); }, {"4 whole frames", "100 of the 1024 bytes"}));
  EXPECT_FALSE(rig_.next());
}

TEST_F(Pipes, PlayNoFasterThanTheirRate) {
  write_frames(1, 4);
  rig_.camera.set("AcquisitionFrameRate", 50);
  const auto start = std::chrono::steady_clock::now();
  rig_.start();
  expect_frames(1, 4);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 60ms);
}

}  // namespace
}  // namespace cugrab::test
