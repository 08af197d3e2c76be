#include "harness.hpp"

namespace cugrab::test {
namespace {

std::string raw_caps(const std::string& format, Size size) {
  return "video/x-raw,framerate=25/1,format=" + format + ",width=" + std::to_string(size.width) +
         ",height=" + std::to_string(size.height);
}

class FilterOn : public TargetTest {
 protected:
  static std::string filter(const std::string& pipeline) {
    return "cugrabfilter device=" + GetParam().device + " pipeline=\"" + pipeline + "\"";
  }
};
CUGRAB_ON_TARGETS(FilterOn, (std::vector<Target>{{"cpu", Memory::host}, {"cuda", Memory::mapped}}));

TEST_P(FilterOn, FollowsPitchesAndNewCaps) {
  Harness harness(filter("sobel"));
  std::vector<std::pair<SharedBuffer, cv::Mat>> results;
  for (const Size size : {Size{67, 31}, Size{128, 20}}) {
    gst_harness_set_src_caps_str(harness.get(), raw_caps("GRAY8", size).c_str());
    for (const bool has_meta : {false, true}) {
      const cv::Mat pixels = random_pixels(size, PixelFormat::mono8, has_meta ? 1 : 2);
      ASSERT_EQ(has_meta ? harness.push(pixels, 131, GST_VIDEO_FORMAT_GRAY8)
                         : harness.push(pixels, GST_ROUND_UP_4(size.width)),
                GST_FLOW_OK);
      results.emplace_back(harness.pull(), reference_sobel(pixels, 8));
    }
  }
  gst_element_set_state(harness.get()->element, GST_STATE_NULL);
  for (const auto& [buffer, edges] : results) {
    EXPECT_TRUE(equal(pixels_of(buffer, {edges.cols, edges.rows}, CV_8UC1), edges));
  }
}

TEST_P(FilterOn, ChangesSizeAndFormatAndKeepsTheSourcesFacts) {
  const std::string stages = "demosaic | rotate angle=90";
  Harness harness(simulator({66, 31}, "BayerGR8") + " ! " + filter(stages));
  const SharedBuffer buffer = harness.pull();
  EXPECT_TRUE(mentions(harness.caps(), "framerate=(fraction)60/1"));
  EXPECT_TRUE(equal(pixels_of(buffer, {31, 66}, CV_8UC3), simulated({66, 31}, "BayerGR8", stages)));
  EXPECT_EQ(GST_BUFFER_OFFSET(buffer.get()), 1U);
  EXPECT_TRUE(GST_BUFFER_PTS_IS_VALID(buffer.get()));
  EXPECT_NE(gst_buffer_get_reference_timestamp_meta(buffer.get(), nullptr), nullptr);
}

TEST_P(FilterOn, OffersMappedMemoryAndReadsIt) {
  Harness harness(filter("sobel"));
  gst_harness_set_src_caps_str(harness.get(), raw_caps("GRAY8", {64, 32}).c_str());
  GstCaps* caps = gst_pad_get_current_caps(harness.get()->srcpad);
  GstQuery* query = gst_query_new_allocation(caps, TRUE);
  gst_caps_unref(caps);
  ASSERT_TRUE(gst_pad_peer_query(harness.get()->srcpad, query));
  ASSERT_EQ(gst_query_get_n_allocation_pools(query), 1U);
  GstBufferPool* pool = nullptr;
  gst_query_parse_nth_allocation_pool(query, 0, &pool, nullptr, nullptr, nullptr);
  gst_query_unref(query);
  ASSERT_TRUE(gst_buffer_pool_set_active(pool, TRUE));

  for (unsigned seed = 1; seed <= 3; ++seed) {
    GstBuffer* buffer = nullptr;
    ASSERT_EQ(gst_buffer_pool_acquire_buffer(pool, &buffer, nullptr), GST_FLOW_OK);
    EXPECT_NE(gst_mini_object_get_qdata(GST_MINI_OBJECT(gst_buffer_peek_memory(buffer, 0)),
                                        g_quark_from_static_string("cugrab-mapped-buffer")),
              nullptr);
    const cv::Mat pixels = random_pixels({64, 32}, PixelFormat::mono8, seed);
    gst_buffer_fill(buffer, 0, pixels.data, pixels.total());
    ASSERT_EQ(gst_harness_push(harness.get(), buffer), GST_FLOW_OK);
    EXPECT_TRUE(equal(pixels_of(harness.pull(), {64, 32}, CV_8UC1), reference_sobel(pixels, 8)));
  }
  gst_buffer_pool_set_active(pool, FALSE);
  gst_object_unref(pool);
}

TEST(Filter, RefusesABufferThatIsTooShort) {
  Harness harness("cugrabfilter pipeline=sobel");
  gst_harness_set_src_caps_str(harness.get(), raw_caps("GRAY8", {64, 32}).c_str());
  EXPECT_EQ(harness.push(random_pixels({64, 31}, PixelFormat::mono8), 64), GST_FLOW_ERROR);
  EXPECT_TRUE(mentions(harness.error(), "cannot hold the 64x32 Mono8"));
}

TEST(Filter, SaysWhyCapsDoNotFit) {
  const auto error_of = [](const std::string& pipeline, const std::string& accepted) {
    Harness harness("cugrabfilter pipeline=\"" + pipeline + "\"", accepted);
    GstCaps* caps = gst_caps_from_string(raw_caps("GRAY8", {64, 32}).c_str());
    gst_harness_push_event(harness.get(), gst_event_new_caps(caps));
    gst_caps_unref(caps);
    return harness.error();
  };
  EXPECT_TRUE(mentions(error_of("demosaic", ""), "takes Bayer"));
  EXPECT_TRUE(
      mentions(error_of("resize width=10 height=10", "video/x-raw,width=11"), "width=(int)10"));
}

}  // namespace
}  // namespace cugrab::test
