#include <gtest/gtest.h>

#include "counting.hpp"
#include "cugrab/internal/video_clock.hpp"
#include "support/files.hpp"

namespace cugrab::test {
namespace {

TEST(VideoClock, FollowsTheHostWhereALiveCamerasClockJumps) {
  using std::chrono::milliseconds;
  detail::VideoClock clock(open_counting_camera());
  const auto time_ms = [&](int camera_ms, int host_ms, std::uint64_t connection = 0) {
    FrameInfo frame;
    frame.camera_time = milliseconds(camera_ms);
    frame.arrival += milliseconds(host_ms);
    frame.connection = connection;
    return std::chrono::duration_cast<milliseconds>(clock.time_of(frame)).count();
  };
  EXPECT_EQ(time_ms(5000, 100), 0);
  EXPECT_EQ(time_ms(5010, 117), 10);
  EXPECT_EQ(time_ms(3, 137), 30) << "The clock was reset.";
  EXPECT_EQ(time_ms(900'000, 167), 60) << "The clock was set forward.";
  EXPECT_EQ(time_ms(960'000, 60'170), 60'060) << "The camera waited for a trigger.";
  EXPECT_EQ(time_ms(960'001, 62'170, 1), 62'060) << "The camera reconnected.";
}

TEST(VideoSink, RefusesToReduceWhatALaterImageSinkSaves) {
  const TempDir folder;
  Runner runner(open_counting_camera(), Device::open("cpu"), Graph("none"));
  runner.add(std::make_shared<FileSink>((folder / "a.mp4").string()));
  runner.add(std::make_shared<FileSink>((folder / "b.mkv").string()));
  EXPECT_THROW(runner.add(std::make_shared<FileSink>((folder / "c.png").string())), InputError);
}

}  // namespace
}  // namespace cugrab::test
