#include "cugrab/calibrate.hpp"

#include "support/files.hpp"
#include "support/images.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

Camera open_flawed_camera(const char* scene) {
  Camera camera = open_counting_camera();
  camera.set("Scene", scene);
  camera.set("PixelFormat", "Mono12");
  camera.set("SimVignetting", 0.5);
  camera.set("SimBlackLevel", 0.04);
  camera.set("SimHotPixels", 12);
  return camera;
}

double range_of(const ImageView& image) {
  double low = 0;
  double high = 0;
  cv::minMaxIdx(to_mat(image), &low, &high);
  return high - low;
}

TEST(Calibrate, ItsImagesGoStraightIntoTheOperations) {
  Camera camera = open_flawed_camera("Dark");
  const CalibrationImage dark = calibrate(camera, CalibrationKind::dark, {2});
  const CalibrationImage map = calibrate(camera, CalibrationKind::defects, {2});
  camera.set("Scene", "Flat");
  const CalibrationImage flat = calibrate(camera, CalibrationKind::flat, {2});
  EXPECT_EQ(map.bright_pixels, 12U);
  EXPECT_TRUE(flat.warnings.empty());

  camera.set("ExposureTime", 5000);
  const Device cpu = Device::open("cpu");
  const ImageSpec spec = camera.spec();
  Rig rig(std::move(camera));
  const Frame frame = rig.snapshot();
  Image even(cpu, spec);
  Image repaired(cpu, spec);
  Flatfield(cpu, spec, dark.image.host(), flat.image.host())(frame, even);
  Defects(cpu, spec, map.image.host())(even, repaired);
  EXPECT_GT(range_of(frame.host()), 600);
  EXPECT_LE(range_of(repaired.host()), 4);
}

TEST(Calibrate, StopsWhenAskedAndSavesOnlyWhatReadsBack) {
  Camera camera = open_flawed_camera("Flat");
  CalibrateOptions options;
  options.keep_going = [](std::uint64_t frames) { return frames < 3; };
  const CalibrationImage flat = calibrate(camera, CalibrationKind::flat, options);
  EXPECT_EQ(flat.frame_count, 3U);
  EXPECT_TRUE(mentions(flat.warnings.at(0), {"only 3 of 32"}));

  const TempDir folder;
  EXPECT_TRUE(refuses([&] { flat.save(folder / "flat.jpg"); }, {"read back unchanged"}));
  flat.save(folder / "flat.png");
  const Image saved = read_image(folder / "flat.png");
  EXPECT_EQ(cv::norm(to_mat(saved.host()), to_mat(flat.image.host())), 0);
}

}  // namespace
}  // namespace cugrab::test
