#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "cugrab/file_info.hpp"
#include "cugrab/internal/image_probe.hpp"
#include "cugrab/internal/stack_file.hpp"
#include "cugrab/progress_meter.hpp"
#include "cugrab/snap.hpp"
#include "cugrab/stack_writer.hpp"
#include "support/files.hpp"

namespace cugrab::test {
namespace {

TEST(StackFile, TurnsIntoABigTiffThatLibtiffReads) {
  for (const PixelFormat format : {PixelFormat::mono8, PixelFormat::rgb16}) {
    const TempDir folder;
    const std::string path = folder / "stack.tif";
    detail::StackFile stack(path, 1000);
    for (std::uint8_t count = 1; count <= 9; ++count) {
      std::vector<std::uint8_t> page(dense_bytes(ImageSpec{{7, 5}, format}), count);
      stack.add(ImageView(page.data(), {7, 5}, format));
      EXPECT_EQ(read_bytes(path)[2], std::filesystem::file_size(path) > 1000 ? '+' : '*');
      const std::vector<detail::Page> pages = detail::probe_pages(path);
      ASSERT_EQ(pages.size(), static_cast<std::size_t>(count));
      for (int i = 0; i < count; ++i) {
        Image image = detail::read_page(path, pages[i].place);
        EXPECT_EQ(image.format(), format);
        EXPECT_EQ(image.host().row(4)[6], i + 1);
      }
    }
    EXPECT_EQ(read_bytes(path)[2], '+');
    EXPECT_EQ(describe_file(path).frames, 9U);
  }
}

TEST(ProgressMeter, CountsFromTheStartFrameOfALongStack) {
  const TempDir folder;
  StackWriter stack(folder / "stack.npy");
  std::array<std::uint8_t, 4> pixels{};
  while (stack.size() < 66'000) stack.add(ImageView(pixels.data(), {2, 2}, PixelFormat::mono8));
  Camera camera = Camera::open("file:" + (folder / "stack.npy").string());
  camera.set("StartFrame", 65'900);
  RunReport report;
  report.processed = 25;
  report.elapsed = std::chrono::seconds(2);
  const RunProgress progress = ProgressMeter(camera, {}).measure(report).value();
  EXPECT_EQ(progress.fraction, 0.25);
  EXPECT_DOUBLE_EQ(progress.time_left.value().count(), 6);
  EXPECT_EQ(ProgressMeter(camera, Until::frames(50)).measure(report).value().fraction, 0.5);
  EXPECT_FALSE(ProgressMeter(Camera::open("sim"), {}).measure(report));
}

TEST(WaitForCamera, EndsWithTheCameraOrWhenTold) {
  const TempDir folder;
  const std::string name = "file:" + (folder / "late.pgm").string();
  const std::chrono::seconds patience(100);
  int failures = 0;
  const auto give_up = [&](const Error& /*error*/) { return ++failures < 2; };
  EXPECT_THROW(static_cast<void>(wait_for_camera(name, patience, give_up)), InputError);
  EXPECT_EQ(failures, 2);
  const auto plug_in = [&](const Error& /*error*/) {
    folder.write("late.pgm", "P5 2 1 255 ab");
    return true;
  };
  EXPECT_EQ(wait_for_camera(name, patience, plug_in).size(), (Size{2, 1}));
}

TEST(Snap, TriggersAndDemosaics) {
  Camera camera = Camera::open("sim");
  camera.set("Width", 64);
  camera.set("Height", 48);
  camera.set("PixelFormat", "BayerRG8");
  camera.set_trigger("Software");
  EXPECT_EQ(snap_picture(camera).spec(), (ImageSpec{{64, 48}, PixelFormat::rgb8}));
  camera.set_trigger("Line0");
  EXPECT_THROW(static_cast<void>(snap_picture(camera, std::chrono::milliseconds(20))), CameraError);
}

}  // namespace
}  // namespace cugrab::test
