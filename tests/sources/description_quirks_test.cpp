#include <fmt/format.h>

#include "aravis_versions.hpp"
#include "scripted_camera.hpp"
#include "support/files.hpp"
#include "support/rig.hpp"

// Each test has a small description with one of the habits that makers' descriptions have.
namespace cugrab::test {
namespace {

class DescriptionQuirks : public NetworkTest {
 protected:
  static constexpr std::uint32_t first = 0x20000;
  static constexpr std::uint32_t second = 0x21000;
  static constexpr std::uint32_t third = 0x22000;

  void add(const std::string& name, const std::string& nodes) {
    script_.features.push_back(name);
    script_.nodes += nodes;
  }

  void add(const std::string& type, const std::string& name, std::uint32_t address,
           const std::string& more = "") {
    add(name, xml::feature(type, name, address, more));
  }

  /// Adds a feature that has a register for each value of a selector.
  void add_selected(const std::string& type, const std::string& name, std::uint32_t address,
                    const std::string& selector, const std::string& more = "") {
    add(name,
        xml::node(type, name, more + xml::tag("pValue", name + "Register")) +
            xml::reg(name + "Register", address, "<pIndex Offset='4'>" + selector + "</pIndex>"));
  }

  /// Adds a selector whose value is held in the host, and is no register.
  void add_host_selector(const std::string& type, const std::string& name,
                         const std::string& more) {
    add(name, xml::node(type, name, more + xml::tag("Value", "0")));
  }

  Camera open() {
    if (!device_) device_.emplace(script_);
    return Camera::open("127.0.0.1");
  }

  ScriptedCamera::Script script_;
  std::optional<ScriptedCamera> device_;
  TempDir folder_;
};

TEST_F(DescriptionQuirks, UnmarkedSettingsAreSavedLoadedAndRestored) {
  add("Boolean", "ReverseX", first, xml::tag("Streamable", "Yes"));
  add("Float", "ExposureTime", second);
  add("Integer", "GevPersistentIPAddress", third);
  Rig rig(open());
  device_->set(second, 1234);
  device_->set(ScriptedCamera::width, 64);
  rig.camera.save(folder_ / "a.pfs");
  EXPECT_FALSE(mentions(read_bytes(folder_ / "a.pfs"), {"GevPersistentIPAddress"}));

  ASSERT_TRUE(rig.start().next());
  device_->restart();
  EXPECT_EQ(rig.next_on_connection(1).size().width, 64);
  EXPECT_EQ(device_->get(second), 1234U);
  rig.acquisition.reset();

  device_->set(second, 1);
  device_->set(ScriptedCamera::width, 8);
  rig.camera.load(folder_ / "a.pfs");
  EXPECT_EQ(device_->get(second), 1234U);
  EXPECT_EQ(device_->get(ScriptedCamera::width), 64U);
}

TEST_F(DescriptionQuirks, ACameraThatMarksMostSettingsKeepsItsCalibrationToItself) {
  for (int i = 0; i < 20; ++i) {
    add("Integer", fmt::format("Marked{}", i), first + 4 * i, xml::tag("Streamable", "Yes"));
  }
  add("Float", "ExposureTime", second);
  add("Float", "PlanckConstantB", third);
  const std::string text = open().settings();
  EXPECT_TRUE(mentions(text, {"\nMarked19\t", "\nExposureTime\t", "\nWidth\t"}));
  EXPECT_FALSE(mentions(text, {"PlanckConstantB"}));
}

TEST_F(DescriptionQuirks, AConvertedValueLosesNoStepBetweenReadingAndSetting) {
  add("Gain", xml::node("Float", "Gain", xml::tag("pValue", "Decibels")) +
                  xml::node("Converter", "Decibels",
                            xml::tag("FormulaTo", "FROM / 0.1") +
                                xml::tag("FormulaFrom", "TO * 0.1") + xml::tag("pValue", "Steps")) +
                  xml::reg("Steps", first));
  Camera camera = open();
  for (std::uint32_t steps = 1; steps < 100; ++steps) {
    device_->set(first, steps);
    const std::string gain = camera.get("Gain");
    device_->set(first, 0);
    camera.set("Gain", gain);
    ASSERT_EQ(device_->get(first), steps);
  }
}

TEST_F(DescriptionQuirks, BinningIsLoadedBeforeTheSizeThatItRescales) {
  add("Integer", "BinningHorizontal", first);
  script_.accepts = [](auto& registers, std::uint32_t address, std::uint32_t value) {
    if (address == first) registers[ScriptedCamera::width] /= value;
    return true;
  };
  Camera camera = open();
  camera.set("BinningHorizontal", 2);
  camera.save(folder_ / "a.pfs");
  device_->restart();
  camera.load(folder_ / "a.pfs");
  EXPECT_EQ(camera.size().width, 64);
}

TEST_F(DescriptionQuirks, ALookUpTableIsSavedOnlyIfMarkedAndDelaysNoStartUnlessItIsInUse) {
  add("Boolean", "LUTEnable", first);
  add_host_selector("Integer", "LUTIndex",
                    "<Min>0</Min><Max>999</Max><pSelected>LUTValue</pSelected>"
                    "<pSelected>ShadingValue</pSelected>");
  add_selected("Integer", "LUTValue", second, "LUTIndex", xml::tag("Streamable", "Yes"));
  add_selected("Integer", "ShadingValue", third, "LUTIndex");
  Rig rig(open());
  ASSERT_TRUE(rig.snapshot());
  EXPECT_LT(device_->reads(), 200);
  const std::string text = rig.camera.settings();
  EXPECT_TRUE(mentions(text, {"LUTIndex\t999\nLUTValue\t0\n"}));
  EXPECT_FALSE(mentions(text, {"ShadingValue"}));

  device_->set(first, 1);
  device_->set(second + 4 * 500, 77);
  rig.start();
  device_->restart();
  ASSERT_TRUE(rig.next_on_connection(1));
  EXPECT_EQ(device_->get(second + 4 * 500), 77U);
}

TEST_F(DescriptionQuirks, CapabilityFlagsAreReadOnceHoweverOftenASelectorMoves) {
  constexpr int count = 60;
  std::string choices = xml::tag("pSelected", "EventNotification");
  for (int i = 0; i < count; ++i) {
    const std::string flag = fmt::format("HasEvent{}", i);
    script_.nodes += xml::reg(flag, third + 4 * i, "", "RO");
    script_.registers[third + 4 * i] = 1;
    choices += xml::node("EnumEntry", fmt::format("Event{}", i),
                         xml::tag("pIsImplemented", flag) + xml::tag("Value", std::to_string(i)));
  }
  add("Enumeration", "EventSelector", first, choices);
  add("Boolean", "EventNotification", second, xml::tag("pIsImplemented", "HasEvent0"));
  // The camera keeps a value for each selection, and shows it at one address.
  script_.accepts = [](auto& registers, std::uint32_t address, std::uint32_t value) {
    if (address == first) registers[second] = value % 2;
    return true;
  };
  Rig rig(open());
  ASSERT_TRUE(rig.snapshot());
  EXPECT_LT(device_->reads(), 2 * count + 100);
  EXPECT_TRUE(mentions(rig.camera.settings(SelectorForm::braces),
                       {"{EventSelector=Event8}\t0\n", "{EventSelector=Event9}\t1\n"}));
}

TEST_F(DescriptionQuirks, ASelectorThatSharesItsRegisterUndoesNoSetting) {
  // The register's mode is 0 for FrameStart, 1 for ExposureActive, and 14 for FrameStart with
  // overlap.
  const auto field = [](const std::string& name, const char* to, const char* from) {
    return xml::node("IntConverter", name,
                     xml::tag("FormulaTo", to) + xml::tag("FormulaFrom", from) +
                         xml::tag("pValue", "ModeRegister"));
  };
  script_.nodes = xml::reg("ModeRegister", first) + field("Kind", "FROM", "(TO = 1) ? 1 : 0") +
                  field("Overlaps", "FROM * 14", "(TO = 14) ? 1 : 0");
  add("TriggerSelector",
      xml::node("Enumeration", "TriggerSelector",
                xml::entries({"FrameStart", "ExposureActive"}) +
                    "<pValue>Kind</pValue><pSelected>TriggerOverlap</pSelected>"));
  add("TriggerOverlap", xml::node("Enumeration", "TriggerOverlap",
                                  xml::entries({"Off", "ReadOut"}) + "<pValue>Overlaps</pValue>"));
  add("Enumeration", "TriggerMode", second, xml::entries({"Off", "On"}));
  Rig rig(open());
  for (const SelectorForm form : {SelectorForm::lines, SelectorForm::braces}) {
    device_->set(first, 14);
    rig.camera.save(folder_ / "a.pfs", form);
    rig.camera.set_trigger("Off");
    ASSERT_TRUE(rig.snapshot());
    EXPECT_EQ(device_->get(first), 14U);
    device_->set(first, 1);
    rig.camera.load(folder_ / "a.pfs");
    EXPECT_EQ(device_->get(first), 14U);
  }
}

TEST_F(DescriptionQuirks, AFrameRateTurnsOnItsSwitchesWhichAreRestoredBeforeIt) {
  add("Float", "AcquisitionFrameRate", first, "<Min>1</Min><Max>100</Max>");
  add("Boolean", "AcquisitionFrameRateEnabled", second);
  add("Enumeration", "AcquisitionFrameRateAuto", third, xml::entries({"Continuous", "Off"}));
  script_.registers[first] = 50;
  script_.accepts = [](auto& registers, std::uint32_t address, std::uint32_t /*value*/) {
    return address != first || (registers[second] == 1 && registers[third] == 1);
  };
  Rig rig(open());
  EXPECT_TRUE(refuses([&] { rig.camera.set("AcquisitionFrameRate", 101); }, {"1 to 100"}));
  EXPECT_EQ(device_->get(second) + device_->get(third), 0U);

  rig.camera.set("AcquisitionFrameRate", 7);
  rig.start();
  device_->restart();
  ASSERT_TRUE(rig.next_on_connection(1));
  EXPECT_EQ(device_->get(first), 7U);

  for (const std::uint32_t address : {second, third}) device_->set(address, 0);
  rig.camera.load(folder_.write("a.pfs", "AcquisitionFrameRateAbs\t9\n"));
  EXPECT_EQ(device_->get(first), 9U);
  rig.camera.load(
      folder_.write("b.pfs", "AcquisitionFrameRate\t9\nAcquisitionFrameRateEnabled\t0\n"));
  EXPECT_EQ(device_->get(second), 0U);
}

TEST_F(DescriptionQuirks, ACameraWithOnlyARawGainSaysSo) {
  add("Integer", "GainRaw", first);
  add("Enumeration", "GainAuto", second, xml::entries({"Off", "Once"}));
  Camera camera = open();
  EXPECT_TRUE(refuses([&] { camera.set("Gain", 3); }, {"It has GainRaw", "unit"}));
}

TEST_F(DescriptionQuirks, AFormulaShowsItsValueWithoutARange) {
  script_.registers[first] = 425;
  add("DeviceTemperature",
      xml::node("Float", "DeviceTemperature", "<pValue>Degrees</pValue>") +
          xml::node("SwissKnife", "Degrees",
                    xml::node("pVariable", "T", "Tenths") + xml::tag("Formula", "T / 10")) +
          xml::reg("Tenths", first, "", "RO"));
  const FeatureInfo temperature = open().feature("DeviceTemperature");
  EXPECT_TRUE(temperature.available);
  EXPECT_FALSE(temperature.writable);
  EXPECT_EQ(temperature.value, FeatureValue(42.5));
  EXPECT_EQ(temperature.maximum, FeatureValue());
}

TEST_F(DescriptionQuirks, LocksAndConditionsCountBehindAValueLinkAndAsBooleans) {
  add("Boolean", "GainIsAutomatic", second);
  add_host_selector("Boolean", "GainIsOffered", "");
  add("Gain", xml::node("Integer", "Gain", "<pValue>GainRegister</pValue>") +
                  xml::reg("GainRegister", first,
                           "<pIsAvailable>GainIsOffered</pIsAvailable>"
                           "<pIsLocked>GainIsAutomatic</pIsLocked>"));
  Camera camera = open();
  EXPECT_TRUE(refuses([&] { camera.set("Gain", 1); }, {"not available"}));
  camera.set("GainIsOffered", true);
  camera.set("Gain", 2);
  camera.set("GainIsAutomatic", true);
  EXPECT_FALSE(camera.feature("Gain").writable);
  EXPECT_TRUE(refuses([&] { camera.set("Gain", 3); }, {"locked"}));
  EXPECT_EQ(device_->get(first), 2U);
}

TEST_F(DescriptionQuirks, APartOfARegisterHasTheAccessOfTheWhole) {
  add("ReverseX",
      xml::node("Boolean", "ReverseX", "<pValue>Mirrors</pValue>") +
          fmt::format(
              "<StructReg Comment='a'><Address>{}</Address><Length>4</Length><AccessMode>RW"
              "</AccessMode><pPort>Device</pPort><Endianess>BigEndian</Endianess>{}</StructReg>",
              first, xml::node("StructEntry", "Mirrors", "<Bit>30</Bit>")));
  open().set("ReverseX", true);
  EXPECT_EQ(device_->get(first), 2U);
}

TEST_F(DescriptionQuirks, OffClearsEveryTriggerAndASourceIsSetWhileItsTriggerIsOff) {
  add_host_selector("Enumeration", "TriggerSelector",
                    xml::entries({"AcquisitionStart", "FrameStart", "LineStart"}) +
                        "<pSelected>TriggerMode</pSelected><pSelected>TriggerSource</pSelected>");
  add_selected("Enumeration", "TriggerMode", first, "TriggerSelector", xml::entries({"Off", "On"}));
  add_selected("Enumeration", "TriggerSource", second, "TriggerSelector",
               xml::entries({"Line1", "Software"}) + xml::tag("pIsLocked", "TriggerModeRegister"));
  script_.registers = {{first, 1}, {first + 8, 1}};
  Camera camera = open();
  EXPECT_TRUE(camera.is_triggered());
  camera.set_trigger("Off");
  EXPECT_EQ(device_->get(first) + device_->get(first + 8), 0U);
  EXPECT_FALSE(camera.is_triggered());

  device_->set(first + 4, 1);
  camera.set("TriggerSelector", "LineStart");
  camera.set_trigger("Software");
  EXPECT_EQ(device_->get(first + 4), 1U);
  EXPECT_EQ(device_->get(second + 4), 1U);
}

TEST_F(DescriptionQuirks, ASnapRepeatsATriggerThatTheCameraRefusesAsItStarts) {
  add("Enumeration", "TriggerMode", first, xml::entries({"Off", "On"}));
  add("Enumeration", "TriggerSource", second, xml::entries({"Line1", "Software"}));
  add("Command", "TriggerSoftware", third, xml::tag("CommandValue", "1"));
  script_.accepts = [refusals = 3](ScriptedCamera::Registers& /*all*/, std::uint32_t address,
                                   std::uint32_t /*value*/) mutable {
    return address != third || refusals-- <= 0;
  };
  script_.sends = [](ScriptedCamera::Registers& all) { return all[third] != 0; };
  Camera camera = open();
  camera.set_trigger("Software");
  EXPECT_EQ(snap_picture(camera).size(), camera.size());
}

TEST_F(DescriptionQuirks, ASoftwareTriggerThatWasAcceptedIsFiredWhateverItsFlagSays) {
  add("Enumeration", "TriggerMode", first, xml::entries({"Off", "On"}));
  add("Enumeration", "TriggerSource", second, xml::entries({"Line1", "Software"}));
  add("Command", "TriggerSoftware", third,
      xml::tag("pIsImplemented", "Flag") + xml::tag("CommandValue", "1"));
  script_.nodes += xml::reg("Flag", third + 4);
  Camera camera = open();
  EXPECT_TRUE(refuses([&] { camera.trigger(); }, {"no feature 'TriggerSoftware'"}));
  camera.set_trigger("Software");
  camera.trigger();
  EXPECT_EQ(device_->get(third), 1U);
}

TEST_F(DescriptionQuirks, MultiPartIsEnabledWithoutAFeatureForIt) {
  constexpr std::uint32_t capabilities = 0xD20;
  constexpr std::uint32_t configuration = 0xD24;
  script_.registers[capabilities] = 0x40;
  Camera camera = open();
  if (!detail::aravis_abilities().reports_layout) GTEST_SKIP() << "this Aravis has no multi-part";
  camera.set("GevSCCFGMultiPart", true);
  EXPECT_EQ(device_->get(configuration), 0x40U);
}

}  // namespace
}  // namespace cugrab::test
