#include "harness.hpp"
#include "support/network.hpp"
#include "support/process.hpp"

namespace cugrab::test {
namespace {

class Tools : public testing::Test {
 protected:
  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "GStreamer's tools cannot load a plugin that was built with a sanitizer";
#endif
    const std::unique_ptr<char, decltype(&g_free)> found(g_find_program_in_path("gst-launch-1.0"),
                                                         g_free);
    if (!found) GTEST_SKIP() << "gst-launch-1.0 is not installed";
  }

  [[nodiscard]] Outcome run(const std::string& command) const {
    const std::string folder = plugin_file().parent_path();
    return Process(
               {"env", "GST_PLUGIN_PATH=" + folder, "G_DEBUG=fatal-criticals", "sh", "-c", command},
               folder_.path())
        .wait();
  }

  TempDir folder_;
};

TEST_F(Tools, InspectShowsTheElements) {
  const Outcome plugin = run("gst-inspect-1.0 cugrab && gst-inspect-1.0 cugrabsrc");
  EXPECT_EQ(plugin.status, 0) << plugin.err;
  for (const char* part : {"cugrabfilter", "cugrabdeviceprovider", "camera ", "features ", "load ",
                           "pipeline ", "video/x-bayer", "memory:CUDAMemory"}) {
    EXPECT_TRUE(mentions(plugin.out, part));
  }
}

TEST_F(Tools, LaunchFeedsGstreamersOwnElements) {
  const Outcome outcome =
      run("gst-launch-1.0 cugrabsrc camera=sim num-buffers=1 ! video/x-raw,width=67,height=30 "
          "! cugrabfilter pipeline=sobel ! videoconvert ! video/x-raw,format=GRAY16_LE "
          "! filesink location=out");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  std::string bytes = read_bytes(folder_ / "out");
  ASSERT_EQ(bytes.size(), 136U * 30);
  EXPECT_TRUE(equal(cv::Mat(30, 67, CV_16UC1, bytes.data(), 136),
                    simulated({67, 30}, "Mono8", "sobel | convert bits=16")));
}

TEST_F(Tools, LaunchFailsWithTheCause) {
  const Outcome outcome = run("gst-launch-1.0 cugrabsrc camera=sim features=Width=0 ! fakesink");
  EXPECT_NE(outcome.status, 0);
  EXPECT_TRUE(mentions(outcome.err, "16384"));
}

using DeviceProvider = NetworkTest;

TEST_F(DeviceProvider, ListsACameraAndMakesItsSource) {
  const FakeGigeCamera camera;
  load_plugin();
  GstDeviceProvider* provider = gst_device_provider_factory_get_by_name("cugrabdeviceprovider");
  ASSERT_NE(provider, nullptr);
  GList* devices = gst_device_provider_get_devices(provider);
  std::string id;
  for (const GList* item = devices; item != nullptr; item = item->next) {
    auto* device = static_cast<GstDevice*>(item->data);
    EXPECT_TRUE(gst_device_has_classes(device, "Video/Source"));
    void* source = gst_object_ref_sink(gst_device_create_element(device, nullptr));
    char* name = nullptr;
    g_object_get(source, "camera", &name, nullptr);
    if (mentions(name, "Fake")) id = name;
    g_free(name);
    gst_object_unref(source);
  }
  g_list_free_full(devices, gst_object_unref);
  gst_object_unref(provider);
  ASSERT_FALSE(id.empty());
  EXPECT_EQ(gst_buffer_get_size(Harness("cugrabsrc camera=" + id).pull().get()), 512U * 512);
}

}  // namespace
}  // namespace cugrab::test
