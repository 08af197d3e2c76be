#include <csignal>

#include "command.hpp"

namespace cugrab::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

class RecordCommand : public CommandTest {
 protected:
  static constexpr std::size_t frame_bytes = std::size_t{64} * 48;

  [[nodiscard]] std::size_t whole_frames(const std::string& folder) const {
    std::error_code not_yet;
    const std::uintmax_t bytes = fs::file_size(folder_ / folder / "frames.raw", not_yet);
    return not_yet ? 0 : bytes / frame_bytes;
  }

  nlohmann::json replay(const std::string& folder) const {
    return run_json("cugrab grab -p none -c file:" + folder)["cameras"][0];
  }
};

TEST_F(RecordCommand, KeepsTheRawFramesBesideAPipeline) {
  const auto first = run_json(
      grab_counter +
      "--set Scene=Conveyor --set SimFrameLoss=0.2 -n 20 --record r "
      "-p 'raw: none; edges: sobel' -o raw=raw/%02d.raw -o edges=first.pgm"s)["cameras"][0];
  EXPECT_EQ(first["recorded"], 20);
  EXPECT_EQ(first["saved"], 20);
  EXPECT_EQ(run("cat raw/* | cmp - r/frames.raw").status, 0);
  const auto second = run_json("cugrab grab -c file:r -o second.pgm")["cameras"][0];
  EXPECT_EQ(second["delivered"], 20);
  EXPECT_EQ(second["lost"], first["lost"]);
  EXPECT_EQ(read_bytes(folder_ / "second.pgm"), read_bytes(folder_ / "first.pgm"));
}

TEST_F(RecordCommand, GivesEachCameraAFolder) {
  run_json(grab_counter + "-c sim --set 1:Width=32 -n 4 --record r"s);
  EXPECT_EQ(replay("r/cam0")["width"], 64);
  EXPECT_EQ(replay("r/cam1")["width"], 32);
  expect_bad_input("cugrab grab --device cpu -c file:r", {"such as 'r/cam0'"});
}

TEST_F(RecordCommand, KeepsTheFramesOfACameraWhosePartnerIsAway) {
  const auto report = run_json(
      grab_counter +
      "-c sim --set SimLineRate=10 --trigger Line1 --match time --match-tolerance 45 --buffers 24 "
      "--set 1:SimUnplugEvery=3 --set 1:SimUnplugTime=60 --seconds 4 --record r"s);
  const auto& stayed = report["cameras"][0];
  EXPECT_LE(report["sets"], 3);
  EXPECT_GT(stayed["recorded"], 25) << "more than its pool holds";
  EXPECT_EQ(stayed["recorded"], stayed["delivered"]);
  EXPECT_EQ(replay("r/cam0")["delivered"], stayed["delivered"]);
}

TEST_F(RecordCommand, SurvivesAKill) {
  Process grab = start("exec "s + grab_counter + "--record r");
  ASSERT_TRUE(eventually([&] { return whole_frames("r") >= 10; }));
  grab.signal(SIGKILL);
  grab.wait();
  EXPECT_EQ(replay("r")["delivered"], whole_frames("r"));
}

TEST_F(RecordCommand, SurvivesAFullDisk) {
  const Outcome full = run("ulimit -f 100; "s + grab_counter + "--record r --json");
  EXPECT_EQ(full.status, 1);
  EXPECT_TRUE(mentions(full.err, {"frames.raw", "Free some space"}));
  EXPECT_EQ(nlohmann::json::parse(full.out)["cameras"][0]["recorded"], 33);
  const Outcome replayed = run("cugrab grab -c file:r");
  EXPECT_TRUE(mentions(replayed.out, {"33 delivered"}));
  EXPECT_TRUE(mentions(replayed.err, {"warning", "torn"}));
}

TEST_F(RecordCommand, SavesARingOnEachSignal) {
  Process grab = start("exec "s + grab_counter + "--record r --ring 0.05 -o seen/%d.pgm --json");
  ASSERT_TRUE(eventually([&] { return fs::exists(folder_ / "seen/50.pgm"); }));
  EXPECT_FALSE(fs::exists(folder_ / "r"));
  for (const char* folder : {"r/0001", "r/0002"}) {
    grab.signal(SIGUSR1);
    ASSERT_TRUE(
        eventually([&] { return static_cast<bool>(mentions(grab.err_so_far(), {folder})); }));
    EXPECT_EQ(replay(folder)["delivered"], whole_frames(folder));
  }
  grab.signal(SIGINT);
  EXPECT_EQ(nlohmann::json::parse(grab.wait().out)["cameras"][0]["recordings"].size(), 2U);

  run_json(grab_counter + "-n 5 --record r --ring 100"s);
  EXPECT_EQ(replay("r/0003")["delivered"], 5);
}

TEST_F(RecordCommand, MistakesTouchNothing) {
  const std::string grab = grab_counter + "-n 2 --device cpu "s;
  run_json(grab + "--record r");
  const std::string index = read_bytes(folder_ / "r/index.csv");
  expect_bad_input(grab + "--record r", {"'r' has a recording", "--overwrite"});
  expect_bad_input(grab + "--record r --overwrite -p 'blur size=99'", {"blur"});
  expect_bad_input("cugrab grab -c file:r --record ./r --overwrite", {"being played"});
  expect_bad_input(grab + "--record r/index.csv", {"r/index.csv"});
  expect_bad_input(grab + "--ring 2", {"--record"});
  expect_bad_input(grab + "--record s --ring 2 --ring-memory 0.001", {"two frames"});
  EXPECT_EQ(read_bytes(folder_ / "r/index.csv"), index);

  run_json(grab_counter + "-n 3 --record r --overwrite"s);
  EXPECT_EQ(replay("r")["delivered"], 3);
}

}  // namespace
}  // namespace cugrab::test
