#include "apps/command.hpp"
#include "base/log_capture.hpp"
#include "producers.hpp"
#include "support/rig.hpp"

namespace cugrab::test {
namespace {

std::string scripted_description() { return Camera::open("gentl:").xml(); }

TEST(Opening, FindsACameraByEachOfItsNames) {
  const ScriptedProducer producer;
  const std::vector<CameraInfo> cameras = list_cameras("gentl");
  ASSERT_EQ(cameras.size(), 1U);
  EXPECT_EQ(
      cameras[0].id + " " + cameras[0].model + " " + cameras[0].serial + " " + cameras[0].transport,
      "gentl:port0 Scripted 4711 gentl");
  for (const char* name : {"gentl:", "gentl:port0", "gentl:4711", "gentl:Scripted", "gentl:left"}) {
    EXPECT_EQ(Camera::open(name).info().id, "gentl:port0") << name;
  }
  EXPECT_TRUE(refuses([] { return Camera::open("gentl:right"); }, {"gentl:right", "gentl:port0"}));
}

TEST(Opening, ACameraThatIsOpenIsStillListedAndIsRefusedAsInUse) {
  const ScriptedProducer producer;
  const Camera camera = Camera::open("gentl:");
  EXPECT_EQ(list_cameras("gentl").size(), 1U);
  EXPECT_TRUE(refuses([] { return Camera::open("gentl:"); }, {"in use"}));
}

TEST(Opening, SaysWhatIsMissing) {
  const ScriptedProducer producer;
  producer.state.is_plugged_in = false;
  EXPECT_TRUE(refuses([] { return Camera::open("gentl:"); }, {"no GenTL producer has found"}));
  const ProducerPath empty("");
  EXPECT_TRUE(refuses([] { return Camera::open("gentl:"); }, {"GENICAM_GENTL64_PATH"}));
}

TEST(Opening, ProducersAndInterfacesThatFailAreNamedAndTheRestWork) {
  const ScriptedProducer producer;
  producer.script.has_interface_in_use = true;
  const TempDir folder;
  folder.write("text.cti", "This is not a library.");
  std::filesystem::create_symlink("nowhere", folder / "dangling.cti");
  const std::string own = ScriptedProducer::folder();
  const ProducerPath path(":/nowhere:" + folder.path().string() + ":" + own + ":" + own + "/");
  LogCapture log;
  EXPECT_EQ(list_cameras("gentl").size(), 1U);
  EXPECT_TRUE(mentions(log.messages(LogLevel::warning),
                       {"text.cti' cannot be loaded", "dangling.cti' cannot be loaded",
                        "interface 'busy': another program is using it"}));
  EXPECT_TRUE(Rig(Camera::open("gentl:")).snapshot());
}

TEST(Opening, ACameraThatTwoProducersSeeIsListedOnceUnderItsOwnMakersProducer) {
  const ScriptedProducer producer;
  producer.script.vendor = "Balluff";
  EXPECT_TRUE([] {
    Rig rig(Camera::open("gentl:"));
    rig.start();
    return rig.hears(Kind::warning) && mentions(rig.messages(Kind::warning), {"watermark"});
  }());

  const TempDir folder;
  std::filesystem::copy(ScriptedProducer::folder() / "scripted.cti", folder / "makers.cti");
  const ProducerPath path(ScriptedProducer::folder().string() + ":" + folder.path().string());
  EXPECT_EQ(list_cameras("gentl").size(), 1U);
  const Camera camera = Camera::open("gentl:4711");
  EXPECT_EQ(producer.state.open_handles, 0);
}

TEST(Opening, ReadsTheDescriptionFromEveryKindOfUrl) {
  const ScriptedProducer producer;
  const std::string xml = scripted_description();
  for (const char* start : {"Local:///camera.xml;", "LOCAL:camera.xml;0x"}) {
    producer.script.local_url_start = start;
    EXPECT_EQ(scripted_description(), xml) << start;
  }
  producer.script.has_only_old_url_call = true;
  EXPECT_EQ(scripted_description(), xml);

  const TempDir folder;
  folder.write("my camera.xml", xml);
  producer.script.url = "File://" + folder.path().string() + "/my%20camera.xml?SchemaVersion=1.1.0";
  EXPECT_EQ(scripted_description(), xml);

  const Outcome zipped =
      Process({"python3", "-m", "zipfile", "-c", "camera.zip", "my camera.xml"}, folder.path())
          .wait();
  ASSERT_EQ(zipped.status, 0) << zipped.err;
  producer.script.url = "file://" + (folder / "camera.zip").string();
  EXPECT_EQ(scripted_description(), xml);
  producer.script.url = "";
  producer.script.description = read_bytes(folder / "camera.zip");
  EXPECT_EQ(scripted_description(), xml);
}

TEST(Opening, ADescriptionThatCannotBeReadIsNamed) {
  const ScriptedProducer producer;
  for (const char* url :
       {"local:camera.xml", "local:camera.xml;10000;fffffffff", "file:///nowhere.xml",
        "local:camera.xml;20000;100", "local:camera.xml;10001;10"}) {
    producer.script.url = url;
    EXPECT_TRUE(refuses<CameraError>(scripted_description, {"description cannot be read", url}));
  }
}

TEST(Opening, AValueThatTheCameraRefusesDoesNotLoseIt) {
  const ScriptedProducer producer;
  Camera camera = Camera::open("gentl:");
  EXPECT_TRUE(refuses([&] { camera.set("Width", 0); }, {"Width", "GenTL error -1010"}));
  EXPECT_EQ(camera.size().width, 64);
}

TEST(Opening, MemoryThatTheProducerRefusesGivesItsReason) {
  const ScriptedProducer producer;
  Rig rig(Camera::open("gentl:"));
  producer.script.refuses_memory = true;
  EXPECT_TRUE(refuses<CameraError>([&] { rig.start(); }, {"pool's memory", "the script says so"}));
  producer.script.refuses_memory = false;
  EXPECT_TRUE(rig.snapshot());
}

class Commands : public CommandTest {};

TEST_F(Commands, ListDoctorAndGrabKnowTheProducers) {
  folder_.write("broken.cti", "");
  const ProducerPath path(ScriptedProducer::folder().string() + ":" + folder_.path().string());
  const Outcome listed = run("cugrab list");
  EXPECT_TRUE(mentions(listed.out, {"gentl:port0", "4711"}));
  EXPECT_TRUE(mentions(listed.err, {"warning", "broken.cti"}));
  EXPECT_TRUE(mentions(run("cugrab doctor").out, {"scripted.cti: cugrab", "broken.cti cannot"}));

  for (const char* name : {"-c gentl:", "-c 4711", ""}) {
    const Outcome grabbed = run(std::string("cugrab grab -n 3 -p none -o - ") + name);
    EXPECT_EQ(grabbed.status, 0) << grabbed.err;
    EXPECT_EQ(grabbed.out.size(), 3 * 1024U) << name;
  }
}

}  // namespace
}  // namespace cugrab::test
