#include <map>

#include "cugrab/internal/format_table.hpp"
#include "support/files.hpp"
#include "support/images.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

template <class Class, class... Options>
Image after(const ImageView& in, const Options&... options) {
  const Class operation(Device::open("cpu"), in.spec(), options...);
  Image out(operation.device(), operation.output());
  operation(in, out);
  return out;
}

/// Returns the frame as 8-bit gray.
cv::Mat developed(const ImageView& frame) {
  Image image = after<Unpack>(frame);
  if (to_string(frame.format()).rfind("Bayer", 0) == 0) image = after<Demosaic>(image.host());
  image = after<Gray>(image.host());
  image = after<Convert>(image.host(), SampleType::u8);
  return to_mat(image.host());
}

class Formats : public SimulatorTest {
 protected:
  void SetUp() override {
    SimulatorTest::SetUp();
    if (IsSkipped()) return;
    rig_.emplace(name());
    rig_->camera.set("Scene", "Conveyor");
    rig_->camera.set("AcquisitionFrameRate", 10);
  }

  std::optional<Rig> rig_;
};

TEST_P(Formats, EachShowsTheSameSceneAndReplaysFromADump) {
  const TempDir folder;
  std::map<int, cv::Mat> scenes;
  rig_->camera.set("Height", 120);
  for (const int width : {162, 164}) {
    rig_->camera.set("Width", width);
    const Frame frame = rig_->snapshot();
    scenes[width] = developed(frame.host());
  }
  for (const PixelFormat format : pixel_formats()) {
    SCOPED_TRACE(to_string(format));
    // At 162 pixels, the rows of a 10p format share bytes. MIPI's formats have no such rows.
    const int width = detail::mipi_group(format) == 4 ? 164 : 162;
    const auto configure = [&](Camera& camera) {
      camera.set("Width", width);
      camera.set("Height", 120);
      camera.set("PixelFormat", to_string(format));
    };
    configure(rig_->camera);
    const Frame frame = rig_->snapshot();
    const cv::Mat picture = developed(frame.host());
    const cv::Mat& scene = scenes.at(width);
    EXPECT_GT(cv::PSNR(picture, scene), 25);

    write_image(folder / "dump.raw", frame.host());
    Rig replay(Camera::open("file:" + (folder / "dump.raw").string()));
    configure(replay.camera);
    const Frame replayed = replay.snapshot();
    EXPECT_EQ(cv::norm(developed(replayed.host()), picture), 0);
  }
}

CUGRAB_ON_SIMULATORS(Formats);

}  // namespace
}  // namespace cugrab::test
