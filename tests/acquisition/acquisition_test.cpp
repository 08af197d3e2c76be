#include <future>
#include <thread>

#include "cugrab/cugrab.hpp"
#include "support/cameras.hpp"
#include "support/expect.hpp"

namespace cugrab::test {
namespace {

using namespace std::chrono_literals;

class Acquiring : public testing::Test {
 protected:
  Camera camera_ = open_counting_camera();
  FlowSetPool pool_{Device::open("cpu"), camera_.flow_set_info(), 3};
};

TEST_F(Acquiring, EndsAfterItsFrames) {
  for (const Queue queue : {Queue::ordered, Queue::latest}) {
    for (const std::uint64_t count : {0, 1, 7}) {
      Acquisition acquisition(camera_, pool_, Until::frames(count), {Release::synchronize, queue});
      std::uint64_t taken = 0;
      while (acquisition.next()) ++taken;
      EXPECT_EQ(taken, count);
      EXPECT_EQ(acquisition.counts().delivered, count);
      EXPECT_EQ(acquisition.wait_for(1h).status, WaitStatus::end);
    }
  }
}

TEST_F(Acquiring, TellsAFrameATimeoutAndTheEndApart) {
  camera_.set("AcquisitionFrameRate", 0.01);
  Acquisition acquisition(camera_, pool_);
  EXPECT_EQ(acquisition.wait_for(std::chrono::nanoseconds::max()).status, WaitStatus::frame);
  EXPECT_EQ(acquisition.wait_for(10ms).status, WaitStatus::timeout);
  auto blocked = std::async(std::launch::async, [&] { return acquisition.next(); });
  EXPECT_EQ(blocked.wait_for(20ms), std::future_status::timeout);
  acquisition.stop();
  EXPECT_FALSE(blocked.get());
}

TEST_F(Acquiring, EndsAfterItsTimeEvenWithoutFrames) {
  camera_.set("AcquisitionFrameRate", 0.01);
  const auto start = std::chrono::steady_clock::now();
  Acquisition acquisition(camera_, pool_, Until::elapsed(50ms));
  while (acquisition.next()) {
  }
  EXPECT_GE(std::chrono::steady_clock::now() - start, 50ms);
  EXPECT_LE(acquisition.counts().delivered, 1U);
}

TEST_F(Acquiring, CountsEveryFrameThatASlowConsumerMisses) {
  Acquisition acquisition(camera_, pool_, Until::frames(10));
  FrameInfo last;
  while (const Frame frame = acquisition.next()) {
    EXPECT_EQ(frame.info().sequence + 1, frame.info().id);
    EXPECT_GT(frame.info().camera_time, last.camera_time);
    EXPECT_GE(frame.info().arrival, last.arrival);
    last = frame.info();
    std::this_thread::sleep_for(20ms);
  }
  const FrameCounts statistics = acquisition.counts();
  EXPECT_GT(statistics.lost, 0U);
  EXPECT_EQ(statistics.delivered + statistics.lost, last.id);
}

TEST_F(Acquiring, LatestSkipsWhatTheConsumerHasNotTaken) {
  Acquisition acquisition(camera_, pool_, Until::frames(1), {Release::synchronize, Queue::latest});
  ASSERT_TRUE(eventually([&] { return acquisition.counts().skipped >= 20; }));
  const Frame frame = acquisition.next();
  const FrameCounts statistics = acquisition.counts();
  EXPECT_EQ(1 + statistics.skipped + statistics.lost, frame.info().id);
}

TEST_F(Acquiring, ACameraAndAPoolServeOneAtATime) {
  Camera other_camera = open_counting_camera();
  FlowSetPool other_pool(Device::open("cpu"), camera_.flow_set_info(), 1);
  Acquisition first(camera_, pool_);
  EXPECT_TRUE(refuses([&] { return Acquisition(camera_, other_pool); }, {"'sim' is in use"}));
  EXPECT_TRUE(refuses([&] { return Acquisition(other_camera, pool_); }, {"pool is in use"}));
  for (int i = 0; i < 10; ++i) EXPECT_TRUE(first.next());
  EXPECT_TRUE(Acquisition(other_camera, other_pool).next());
}

}  // namespace
}  // namespace cugrab::test
