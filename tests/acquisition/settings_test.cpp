#include "support/files.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

class SettingsFiles : public SimulatorTest {
 protected:
  [[nodiscard]] std::string saved(const Camera& camera, SelectorForm form = {}) const {
    camera.save(folder_ / "saved.pfs", form);
    return read_bytes(folder_ / "saved.pfs");
  }

  TempDir folder_;
};

bool sends_chunk(Camera& camera, const char* chunk) {
  camera.set("ChunkSelector", chunk);
  return camera.get<bool>("ChunkEnable");
}

TEST_P(SettingsFiles, WhatIsSavedLoadsBackWithItsSelectors) {
  Camera first = open_counting_camera(name(), 29.97);
  first.set("Gain", 1.0 / 3);
  first.set("OffsetX", 16000);
  first.set_trigger("Line1");
  first.set("ChunkSelector", "FrameID");
  first.set("ChunkEnable", true);
  first.set("ChunkSelector", "Gain");

  for (const SelectorForm form : {SelectorForm::lines, SelectorForm::braces}) {
    const std::string text = saved(first, form);
    EXPECT_EQ(text.rfind("# {05D8C294-F295-4dfb-9D01-096BD04049F4}\n", 0), 0U);
    EXPECT_EQ(text.find("{ChunkSelector=") != std::string::npos, form == SelectorForm::braces);
    EXPECT_EQ(first.get("ChunkSelector"), "Gain");

    Camera second = Camera::open(name());
    EXPECT_TRUE(second.load(folder_.write("first.pfs", text)).empty());
    EXPECT_EQ(saved(second, form), text);
    EXPECT_EQ(second.get<double>("Gain"), 1.0 / 3);
    EXPECT_EQ(second.get("ChunkSelector"), "Gain");
    EXPECT_FALSE(sends_chunk(second, "Gain"));
    EXPECT_TRUE(sends_chunk(second, "FrameID"));
  }
}

TEST_P(SettingsFiles, SavingWhileStreamingKeepsTheLockedFeatures) {
  Rig rig(name());
  rig.camera.set("PixelFormat", "Mono12");
  ASSERT_TRUE(rig.start().next());
  EXPECT_TRUE(mentions(saved(rig.camera), {"\nWidth\t161\n", "\nHeight\t120\n", "\tMono12\n"}));
  EXPECT_TRUE(rig.camera.load(folder_ / "saved.pfs").empty());

  Camera other = Camera::open(name());
  other.load(folder_ / "saved.pfs");
  EXPECT_EQ(other.size(), (Size{161, 120}));
  EXPECT_EQ(other.format(), PixelFormat::mono12);
}

TEST_P(SettingsFiles, AValueThatNeedsALaterLineIsRetried) {
  Camera camera = Camera::open(name());
  camera.load(folder_.write("a.pfs",
                            "OffsetX\t16000\nWidth\t0x100\nExposureTimeAbs\t2.500e+03\n"
                            "ChunkModeActive\t1\nGain\t\n"));
  EXPECT_EQ(camera.get<int>("OffsetX"), 16000);
  EXPECT_EQ(camera.get<int>("Width"), 256);
  EXPECT_EQ(camera.get<int>("ExposureTime"), 2500);
  EXPECT_TRUE(camera.get<bool>("ChunkModeActive"));
}

TEST_P(SettingsFiles, AnotherModelsLinesAreEachNamedAndChangeNothingUnlessLenient) {
  const auto file =
      folder_.write("other.pfs",
                    "# Another model\nWidth\t640\nGainRaw\t100\nHeight\t99999\n"
                    "ChunkSelector\tTimestamp\nChunkEnable\t1\nSimUnplug\t1\nGain\t6\n");
  Camera camera = Camera::open(name());
  const std::string before = saved(camera);
  EXPECT_TRUE(refuses<SettingsError>(
      [&] { camera.load(file); },
      {"5 of the 7", "other.pfs", "nothing was changed", "line 3: the camera has no feature",
       "line 4: cannot set Height", "line 5: cannot set ChunkSelector",
       "line 6: ChunkEnable depends on", "line 7: SimUnplug is a command"}));
  EXPECT_EQ(saved(camera), before);

  std::vector<std::size_t> lines;
  for (const SettingProblem& problem : camera.load(file, Loading::lenient)) {
    lines.push_back(problem.line);
  }
  EXPECT_EQ(lines, (std::vector<std::size_t>{3, 4, 5, 6, 7}));
  EXPECT_EQ(camera.size(), (Size{640, 720}));
  EXPECT_EQ(camera.get<int>("Gain"), 6);
  EXPECT_FALSE(sends_chunk(camera, "ExposureTime"));
}

TEST_P(SettingsFiles, RealFilesGiveWhatTheSimulatorHas) {
  const std::vector<std::filesystem::path> files = real_files({".pfs"});
  if (files.empty()) GTEST_SKIP() << no_real_data;
  for (const std::filesystem::path& file : files) {
    const std::string text = read_bytes(file);
    Camera camera = Camera::open(name());
    EXPECT_THROW(camera.load(file), SettingsError);
    EXPECT_FALSE(camera.load(file, Loading::lenient).empty());
    EXPECT_EQ(camera.get<int>("Width"), std::stoi(text.substr(text.find("\nWidth\t") + 7))) << file;
  }
}

TEST_P(SettingsFiles, AnEmptyFileAndAnImpossiblePathAreRefused) {
  Camera camera = Camera::open(name());
  const auto empty = folder_.write("empty.pfs", "# Nothing\n");
  EXPECT_TRUE(refuses([&] { camera.load(empty); }, {"holds no settings"}));
  EXPECT_TRUE(refuses([&] { camera.save(empty / "a.pfs"); }, {"empty.pfs"}));
}

CUGRAB_ON_SIMULATORS(SettingsFiles);

}  // namespace
}  // namespace cugrab::test
