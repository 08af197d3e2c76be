#include <cstdlib>

#include "producers.hpp"
#include "support/files.hpp"
#include "support/images.hpp"
#include "support/rig.hpp"
#include "support/targets.hpp"

// These tests run against EMVA's two test producers, viky.cti and TLSimu.cti.
namespace cugrab::test {
namespace {

/// Skips the test unless CUGRAB_TEST_PRODUCERS names the producers' folder.
template <class Base>
class WithEmvaProducers : public Base {
 protected:
  void SetUp() override {
    const char* folder = std::getenv("CUGRAB_TEST_PRODUCERS");
    for (const char* file : {"viky.cti", "TLSimu.cti"}) {
      if (folder != nullptr && std::filesystem::exists(std::filesystem::path(folder) / file))
        continue;
      GTEST_SKIP() << "CUGRAB_TEST_PRODUCERS does not name a folder with " << file;
    }
    if (!has_private_network()) GTEST_SKIP() << "producers may broadcast";
    path_.emplace(folder);
    Base::SetUp();
  }

 private:
  std::optional<ProducerPath> path_;
};

class Emva : public WithEmvaProducers<testing::Test> {};
class EmvaOn : public WithEmvaProducers<TargetTest> {
 protected:
  /// Checks that the device sees in the pool what the producer has written there.
  void expect_frames_in_pool(Camera& camera, const ImageSpec& spec, std::size_t image_flow) const {
    FlowSetPool pool(device(), camera.flow_set_info(), 3, memory());
    Stream stream(device());
    Image copied(device(), spec);
    Acquisition acquisition(camera, pool, Until::frames(6));
    while (const Frame frame = acquisition.next()) {
      ASSERT_EQ(frame.spec(), spec);
      if (!device().is_gpu() && memory() == Memory::host) {
        EXPECT_EQ(frame.host().data(), pool.at(frame.info().flow_set).at(image_flow).base());
      }
      copy(frame.on(stream), copied, stream);
      const cv::Mat seen = to_mat(copied.host());
      EXPECT_TRUE(same_pixels(frame.host(), seen));
      EXPECT_GT(cv::norm(seen, cv::NORM_INF), 0);
    }
    EXPECT_EQ(acquisition.counts().delivered, 6U);
    EXPECT_EQ(acquisition.counts().incomplete, 0U);
  }
};

Camera open_viky() {
  Camera camera = Camera::open("gentl:VikyTL_DEV_red");
  camera.set("AcquisitionFrameRate", 200);
  return camera;
}

TEST_P(EmvaOn, TheProducersWriteIntoThePool) {
  Camera mono = Camera::open("gentl:SN_InterfaceA_0");
  expect_frames_in_pool(mono, {{512, 512}, PixelFormat::mono8}, 0);
  Camera colour = Camera::open("gentl:SN_InterfaceB_1");
  colour.set("ChunkModeActive", true);
  expect_frames_in_pool(colour, {{768, 572}, PixelFormat::rgb8}, 0);

  Camera viky = open_viky();
  expect_frames_in_pool(viky, {{400, 400}, PixelFormat::rgba8}, 0);
  viky.set("GenDCStreamingMode", "On");
  EXPECT_EQ(viky.flow_set_info().flows.size(), 2U);
  expect_frames_in_pool(viky, {{400, 400}, PixelFormat::rgba8}, 1);
}

CUGRAB_ON_TARGETS(EmvaOn, pool_targets());

TEST_F(Emva, CamerasThatShareAnIdAreListedBySerialNumber) {
  std::vector<std::string> ids;
  for (const CameraInfo& camera : list_cameras("gentl")) ids.push_back(camera.id);
  EXPECT_EQ(ids, (std::vector<std::string>{"gentl:SN_InterfaceA_0", "gentl:SN_InterfaceA_1",
                                           "gentl:SN_InterfaceB_0", "gentl:SN_InterfaceB_1",
                                           "gentl:VikyTL_DEV_red", "gentl:VikyTL_DEV_green",
                                           "gentl:VikyTL_DEV_blue"}));
  EXPECT_TRUE(refuses([] { return Camera::open("gentl:TLSimuMono"); },
                      {"2 cameras", "gentl:SN_InterfaceA_0, gentl:SN_InterfaceB_0"}));
}

TEST_F(Emva, PartsAndChunksAreTheSameWithAndWithoutGendc) {
  for (const char* mode : {"Off", "On"}) {
    SCOPED_TRACE(mode);
    Rig rig(open_viky());
    rig.camera.set("GenDCStreamingMode", mode);
    rig.camera.set("ComponentSelector", "Range");
    rig.camera.set("ComponentEnable", true);
    enable_chunks(rig.camera, {"NrBounces", "Scan3dData"});
    EXPECT_EQ(rig.camera.format(), PixelFormat::rgba8);
    EXPECT_EQ(rig.camera.get("ComponentSelector"), "Range");
    const Frame frame = rig.snapshot();
    ASSERT_EQ(frame.part_count(), 4U);
    EXPECT_EQ(frame.spec(), (ImageSpec{{400, 400}, PixelFormat::rgba8}));
    for (std::size_t part = 1; part < 4; ++part) {
      EXPECT_EQ(frame.part_kind(part), PartKind::range);
      EXPECT_EQ(frame.part(part).size(), frame.size());
    }
    EXPECT_LE(frame.chunk<unsigned>("NrBounces"), 1U);
    EXPECT_EQ(frame.chunk("Scan3dDistanceUnit"), rig.camera.get("Scan3dDistanceUnit"));
  }
}

TEST_F(Emva, SettingsAreSavedAndLoaded) {
  const TempDir folder;
  Camera camera = open_viky();
  camera.set("Width", 320);
  camera.set("PixelFormat", "Mono8");
  camera.save(folder / "viky.pfs");
  Rig other(Camera::open("gentl:VikyTL_DEV_blue"));
  EXPECT_TRUE(other.camera.load(folder / "viky.pfs").empty());
  EXPECT_EQ(other.snapshot().spec(), (ImageSpec{{320, 400}, PixelFormat::mono8}));
}

TEST_F(Emva, EachSoftwareTriggerGivesOneFrame) {
  Rig rig(Camera::open("gentl:SN_InterfaceA_0"));
  rig.camera.set_trigger("Software");
  Acquisition& acquisition = rig.start();
  EXPECT_EQ(acquisition.wait_for(std::chrono::milliseconds(50)).status, WaitStatus::timeout);
  for (std::uint64_t i = 0; i < 3; ++i) {
    rig.camera.trigger();
    EXPECT_EQ(rig.next().info().sequence, i);
  }
  EXPECT_EQ(rig.counts().sent, 3U);
}

TEST_F(Emva, FramesThatFindNoBufferAreCounted) {
  Rig rig(open_viky());
  rig.start({}, {}, 1);
  Frame held = rig.next();
  ASSERT_TRUE(rig.hears(Kind::starved));
  held.release();
  held = rig.next();
  EXPECT_EQ(held.info().sequence, rig.counts().lost + 1);
  EXPECT_GT(rig.counts().lost, 0U);
}

TEST_F(Emva, ACameraThatIgnoresItsPixelFormatIsReported) {
  Rig rig(Camera::open("gentl:SN_InterfaceA_0"));
  rig.camera.set("PixelFormat", "Mono16");
  EXPECT_EQ(rig.start().next().format(), PixelFormat::mono8);
  EXPECT_TRUE(rig.hears(Kind::warning));
  EXPECT_TRUE(mentions(rig.messages(Kind::warning), {"sends Mono8", "Mono16"}));
}

}  // namespace
}  // namespace cugrab::test
