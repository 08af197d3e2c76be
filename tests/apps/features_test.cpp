#include "command.hpp"

namespace cugrab::test {
namespace {

class FeaturesCommand : public CommandTest {};

TEST_F(FeaturesCommand, ShowsTheTreeTheNamedFeaturesOrTheXml) {
  EXPECT_TRUE(
      mentions(run("cugrab features -c sim").out,
               {"\nImageFormatControl\n  Width = 1280  [1 to 16384]\n", "ExposureTime = 10000 us",
                "[Off, On; by TriggerSelector]", "PayloadSize = 921600 B  [read-only]"}));
  EXPECT_EQ(run("cugrab features -c sim Width=10 PayloadSize").out,
            "Width = 10  [1 to 16384]\n  Of the image.\n"
            "PayloadSize = 7200 B  [read-only]\n  What a frame needs.\n");
  EXPECT_TRUE(mentions(run("cugrab features -c sim-gige --xml").out, {"GevSCPSPacketSize"}));

  const auto gain = run_json("cugrab features -c sim Gain=2.5 ChunkEnable").at(0);
  EXPECT_EQ(gain["value"], 2.5);
  EXPECT_EQ(gain["maximum"], 48);
  EXPECT_EQ(gain["unit"], "dB");
}

TEST_F(FeaturesCommand, WorksOnDebiansSimulatorAndASlipSetsNothing) {
  const FakeGigeCamera simulator;
  const std::string command = "cugrab features -c 127.0.0.1 ";
  EXPECT_EQ(run(command + "Width=320 --save a.pfs").status, 0);
  expect_bad_input(command + "Width=100 Hieght=100", {"Did you mean Height?"});
  EXPECT_EQ(run_json(command + "Width")[0]["value"], 320);
  EXPECT_EQ(run_json(command + "Width=64")[0]["value"], 64);
  EXPECT_EQ(run_json(command + "--load a.pfs Width")[0]["value"], 320);
}

TEST_F(FeaturesCommand, SavesWhatGrabLoadsBeforeItsSettings) {
  ASSERT_EQ(run("cugrab features -c sim Width=64 Height=48 --save s/a.pfs --braces").status, 0);
  const auto camera =
      run_json("cugrab grab -c sim --set Height=32 --load s/a.pfs -n 1")["cameras"][0];
  EXPECT_EQ(camera["width"], 64);
  EXPECT_EQ(camera["height"], 32);
}

TEST_F(FeaturesCommand, ListsEachBadLineOrWithLenientWarnsOfIt) {
  folder_.write("other.pfs", "Width\t64\nGainRaw\t3\nGamma\t\x1B[2J\n");
  const Outcome strict = run("cugrab grab -c sim --load other.pfs -n 1");
  EXPECT_EQ(strict.status, 2);
  EXPECT_TRUE(mentions(strict.err, {"--lenient", "\n  line 2: ", "GainRaw", "\n  line 3: "}));

  const Outcome lenient = run("cugrab features -c sim --load other.pfs --lenient Width");
  EXPECT_EQ(lenient.status, 0);
  EXPECT_TRUE(mentions(lenient.err, {"warning: 'other.pfs' line 2", "line 3"}));
  EXPECT_TRUE(mentions(lenient.out, {"Width = 64"}));
}

TEST_F(FeaturesCommand, RefusesBadUsage) {
  expect_bad_input("cugrab features -c sim -c sim", {"one camera"});
  expect_bad_input("cugrab features -c sim --xml --json", {"--xml"});
  expect_bad_input("cugrab features -c sim --load absent.pfs", {"absent.pfs", "No such file"});
  expect_bad_input("cugrab features -c sim Width=0 --save a.pfs", {"from 1 to 16384"});
  expect_bad_input("cugrab features -c sim-gige SimImages=absent.png", {"No such file"});
  expect_bad_input("cugrab reset -c A18", {"no camera 'A18'"});
}

}  // namespace
}  // namespace cugrab::test
