#include <fmt/format.h>

#include "support/expect.hpp"
#include "support/process.hpp"
#include "videos.hpp"

namespace cugrab::test {
namespace {

TEST(VideoLength, IsMeasuredInEachContainerAndTellsOfACut) {
  if (!can_read_video()) GTEST_SKIP() << "GStreamer is not installed";
  const TempDir folder;
  for (const char* muxer : {"mp4mux faststart=true", "matroskamux", "avimux", "mpegtsmux"}) {
    SCOPED_TRACE(muxer);
    const std::string command = fmt::format(
        "gst-launch-1.0 videotestsrc num-buffers=50 ! video/x-raw,width=64,height=48,format=I420,"
        "framerate=25/1 ! x264enc ! h264parse ! {} ! filesink location=clip",
        muxer);
    ASSERT_EQ(Process({"sh", "-c", command}, folder.path()).wait().status, 0);
    const detail::VideoLength whole = detail::measure_video_file(folder / "clip");
    EXPECT_EQ(whole.frames, 50U);
    EXPECT_NEAR(std::chrono::duration<double>(whole.duration).count(), 2, 0.001);
    EXPECT_EQ(whole.damage, std::nullopt);

    const std::string bytes = read_bytes(folder / "clip");
    const detail::VideoLength cut =
        detail::measure_video_file(folder.write("cut", bytes.substr(0, bytes.size() * 2 / 3 | 1U)));
    EXPECT_LT(cut.frames, 50U);
    EXPECT_TRUE(mentions(cut.damage.value_or(""), {"cut short"}));
  }
}

}  // namespace
}  // namespace cugrab::test
