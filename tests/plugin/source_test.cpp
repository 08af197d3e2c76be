#include <set>
#include <thread>

#include "cugrab/image_file.hpp"
#include "harness.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace cugrab::test {
namespace {

const char* const numbered_frames =
    "cugrabsrc camera=sim features=\"Width=64 Height=48 Scene=FrameId AcquisitionFrameRate=200 "
    "ExposureTime=1000\"";

bool shows_its_id(const SharedBuffer& buffer) {
  const auto id = static_cast<double>(GST_BUFFER_OFFSET(buffer.get()) % 256);
  return equal(pixels_of(buffer, {64, 48}, CV_8UC1), cv::Mat(48, 64, CV_8UC1, cv::Scalar(id)));
}

GstClockTime camera_time(const SharedBuffer& buffer) {
  return gst_buffer_get_reference_timestamp_meta(buffer.get(), nullptr)->timestamp;
}

class SourceOn : public TargetTest {
 protected:
  static std::string target() {
    return " device=" + GetParam().device + " memory=" + std::string(to_string(memory()));
  }
};
CUGRAB_ON_TARGETS(SourceOn, shipped_targets());

TEST_P(SourceOn, GivesRightPicturesInEveryKindOfFormat) {
  struct Case {
    const char* format;
    const char* accepted;
    const char* delivered;
    const char* reference;
    int width;
  };
  for (const Case& test :
       {Case{"Mono8", "", "GRAY8", "none", 67}, Case{"RGB8", "", "RGB", "none", 67},
        Case{"Mono12", "", "GRAY16_LE", "convert bits=16", 67},
        Case{"Mono10p", "", "GRAY16_LE", "convert bits=16", 67},
        Case{"Mono16", "video/x-raw,format=GRAY8", "GRAY8", "convert bits=8", 67},
        Case{"RGB12", "", "RGB", "convert bits=8", 67}, Case{"BayerGR8", "", "grbg", "none", 66},
        Case{"BayerBG12p", "", "bggr16le", "convert bits=16", 68},
        Case{"BayerRG12Packed", "video/x-bayer,format=rggb", "rggb", "convert bits=8", 66},
        Case{"BayerGB10", "video/x-raw", "RGB", "demosaic | convert bits=8", 66}}) {
    SCOPED_TRACE(test.format);
    const Size size{test.width, 30};
    const cv::Mat expected = simulated(size, test.format, test.reference);
    Harness source(simulator(size, test.format) + target(), test.accepted);
    const SharedBuffer buffer = source.pull();
    EXPECT_TRUE(mentions(source.caps(), std::string("format=(string)") + test.delivered + ","));
    EXPECT_EQ(gst_buffer_get_video_meta(buffer.get()), nullptr);
    EXPECT_TRUE(equal(pixels_of(buffer, size, expected.type()), expected));
  }
}

TEST_P(SourceOn, RunsAPipeline) {
  Harness source(simulator({99, 60}, "Mono8") + target() +
                 " pipeline=\"sobel | crop width=51 height=40\"");
  const cv::Mat edges = reference_sobel(simulated({99, 60}, "Mono8", "none"), 8);
  EXPECT_TRUE(equal(pixels_of(source.pull(), {51, 40}, CV_8UC1), edges(cv::Rect(0, 0, 51, 40))));
}

TEST_P(SourceOn, HeldBuffersKeepTheirPixelsAndNeverStarveTheCamera) {
  std::vector<SharedBuffer> held;
  {
    Harness source(numbered_frames + target() + " buffers=4");
    while (held.size() < 12) held.push_back(source.pull());
  }
  for (const SharedBuffer& buffer : held) EXPECT_TRUE(shows_its_id(buffer));
}

TEST(Source, WrapsTheCamerasRowsIfDownstreamFollowsThem) {
  // A copy would have the default pitch of 68.
  Harness source("cugrabsrc camera=sim features=\"Width=67 Height=30 SimRowAlignment=48\"", "",
                 true);
  const SharedBuffer buffer = source.pull();
  ASSERT_NE(gst_buffer_get_video_meta(buffer.get()), nullptr);
  EXPECT_EQ(gst_buffer_get_video_meta(buffer.get())->stride[0], 96);
  EXPECT_TRUE(equal(pixels_of(buffer, {67, 30}, CV_8UC1), simulated({67, 30}, "Mono8", "none")));
}

TEST(Source, CopiesOnlyWhileThePoolIsLow) {
  Harness source("cugrabsrc camera=sim buffers=5 features=\"Width=67 Height=30\"", "", true);
  std::vector<SharedBuffer> held;
  const auto is_wrapped = [](const SharedBuffer& buffer) {
    return gst_buffer_get_video_meta(buffer.get()) != nullptr;
  };
  while (held.size() < 6) held.push_back(source.pull());
  for (std::size_t i = 0; i < held.size(); ++i) EXPECT_EQ(is_wrapped(held[i]), i < 3) << i;
  held.clear();
  int copies = 0;
  while (copies < 200 && !is_wrapped(source.pull())) ++copies;
  EXPECT_LT(copies, 200);
}

TEST(Source, CapsSetTheCameraAndItsLatency) {
  Harness source("cugrabsrc camera=sim",
                 "video/x-raw,format=RGB,width=50,height=20,framerate=40/1");
  const SharedBuffer first = source.pull();
  EXPECT_TRUE(equal(pixels_of(first, {50, 20}, CV_8UC3), simulated({50, 20}, "RGB8", "none")));
  EXPECT_EQ(GST_BUFFER_DURATION(first.get()), 25 * GST_MSECOND);
  SharedBuffer last;
  for (int i = 0; i < 4; ++i) last = source.pull();
  // A busy machine can only make the simulator slower, and its own rate is 60.
  EXPECT_GT(camera_time(last) - camera_time(first), 75 * GST_MSECOND);

  GstQuery* query = gst_query_new_latency();
  ASSERT_TRUE(gst_pad_peer_query(source.get()->sinkpad, query));
  gboolean is_live = FALSE;
  GstClockTime least = 0;
  GstClockTime most = 0;
  gst_query_parse_latency(query, &is_live, &least, &most);
  gst_query_unref(query);
  EXPECT_TRUE(is_live);
  EXPECT_EQ(least, 25 * GST_MSECOND);
  EXPECT_EQ(most, 200 * GST_MSECOND);
}

TEST(Source, FollowsCapsThatChangeWhilePlaying) {
  Harness source(numbered_frames);
  const SharedBuffer before = source.pull();
  gst_harness_set_sink_caps_str(source.get(), "video/x-raw,width=32");
  int old = 0;
  while (old < 500 && gst_buffer_get_size(source.pull().get()) != 32 * 48) ++old;
  EXPECT_LT(old, 500);
  EXPECT_TRUE(shows_its_id(before));
}

TEST(Source, CarriesIdsAndTimesAndFlagsExactlyTheGaps) {
  Harness source(
      "cugrabsrc camera=sim features=\"Width=64 Height=48 Scene=FrameId SimFrameLoss=0.3 "
      "SimClockOffset=5000 AcquisitionFrameRate=200 ExposureTime=1000\"");
  SharedBuffer previous = source.pull();
  std::set<bool> seen;
  for (int i = 0; i < 30; ++i) {
    const SharedBuffer buffer = source.pull();
    const bool is_gap = GST_BUFFER_OFFSET(buffer.get()) != GST_BUFFER_OFFSET(previous.get()) + 1;
    EXPECT_EQ(GST_BUFFER_IS_DISCONT(buffer.get()), is_gap);
    EXPECT_TRUE(shows_its_id(buffer));
    EXPECT_GT(camera_time(buffer),
              std::max<GstClockTime>(camera_time(previous), 5000 * GST_SECOND));
    EXPECT_GT(GST_BUFFER_PTS(buffer.get()), GST_BUFFER_PTS(previous.get()));
    EXPECT_LT(GST_BUFFER_PTS(buffer.get()), 100 * GST_SECOND);
    seen.insert(is_gap);
    previous = buffer;
  }
  EXPECT_EQ(seen.size(), 2U);
}

TEST(Source, DropsTheFramesOfAPause) {
  Harness source(numbered_frames);
  GstElement* element = source.get()->element;
  SharedBuffer last = source.pull();
  ASSERT_EQ(gst_element_set_state(element, GST_STATE_PAUSED), GST_STATE_CHANGE_NO_PREROLL);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  const GstClockTime paused_until =
      gst_clock_get_time(GST_ELEMENT_CLOCK(element)) - gst_element_get_base_time(element);
  const unsigned before = gst_harness_buffers_in_queue(source.get());
  gst_element_set_state(element, GST_STATE_PLAYING);
  // One more frame may have been on its way when the pause began.
  for (unsigned i = 0; i < before + 2; ++i) last = source.pull();
  EXPECT_GT(GST_BUFFER_PTS(last.get()) + GST_MSECOND, paused_until);
}

TEST(Source, StopsWhileItWaitsForATrigger) {
  Harness source("cugrabsrc camera=sim features=\"TriggerMode=On TriggerSource=Software\"");
  EXPECT_TRUE(eventually([&] { return source.caps() != "NULL"; }));
  EXPECT_TRUE(mentions(source.caps(), "framerate=(fraction)0/1"));
  EXPECT_EQ(gst_element_set_state(source.get()->element, GST_STATE_NULL), GST_STATE_CHANGE_SUCCESS);
  EXPECT_EQ(gst_harness_buffers_received(source.get()), 0U);
}

TEST(Source, PlaysEveryFileOfAFolderAndEnds) {
  const TempDir folder;
  std::vector<cv::Mat> pictures;
  for (int i = 0; i < 12; ++i) {
    const PixelFormat format = i == 5 ? PixelFormat::rgb8 : PixelFormat::mono8;
    pictures.push_back(random_pixels({i < 8 ? 32 : 45, 20}, format, i + 1));
    const Image image = to_image(pictures.back(), format, Device::open("cpu"));
    write_image(folder / (std::to_string(i) + ".png"), image.host());
  }
  Harness source("cugrabsrc camera=file:" + folder.path().string());
  ASSERT_TRUE(source.reaches_end());
  ASSERT_EQ(gst_harness_buffers_in_queue(source.get()), pictures.size());
  GstClockTime time = 0;
  for (const cv::Mat& picture : pictures) {
    const SharedBuffer buffer = source.pull();
    EXPECT_TRUE(equal(pixels_of(buffer, {picture.cols, picture.rows}, picture.type()), picture));
    EXPECT_EQ(GST_BUFFER_PTS(buffer.get()), time);
    time += GST_SECOND / 30;
  }
}

TEST(Source, ErrorsReachTheBusWithTheirCause) {
  for (const auto& [properties, cause] : std::vector<std::pair<std::string, std::string>>{
           {"camera=file:/no/such/file.png", "/no/such/file.png"},
           {"camera=sim features=Gian=3", "Gian"},
           {"camera=sim features=\"Gain='3\"", "NAME=VALUE"},
           {"camera=sim load=/no/such.pfs", "/no/such.pfs"},
           {"camera=sim pipeline=sobl", "sobel"},
           {"camera=sim pipeline=demosaic", "Bayer"},
           {"camera=sim pipeline=tensor", "one image"},
           {"camera=sim memory=fast", "mapped"},
           {"camera=sim device=tpu", "tpu"}}) {
    EXPECT_TRUE(mentions(Harness("cugrabsrc " + properties).error(), cause));
  }
  const std::string source = "cugrabsrc camera=sim";
  EXPECT_TRUE(mentions(Harness(source, "video/x-raw,width=20000").error(), "16384"));
  EXPECT_TRUE(
      mentions(Harness(source, "video/x-raw,framerate=2000000/1").error(), "AcquisitionFrameRate"));
}

}  // namespace
}  // namespace cugrab::test
