#include "command.hpp"
#include "doctor/findings.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

using namespace std::string_literals;
using app::Verdict;

/// Examines a machine that is made of files in a folder.
class Examination : public testing::Test {
 protected:
  void put(const std::string& file, std::string_view text) const {
    std::filesystem::create_directories((root_ / file).parent_path());
    root_.write(file, text);
  }

  [[nodiscard]] testing::AssertionResult finds(
      std::string_view id, Verdict verdict, std::initializer_list<std::string_view> phrases) const {
    const app::Machine machine(root_.path());
    app::Findings findings;
    app::examine_jetson(machine, findings);
    app::examine_usb(machine, cameras_, findings);
    app::examine_network(machine, findings);
    for (const app::Finding& finding : findings) {
      if (finding.id != id) continue;
      if (finding.verdict != verdict || finding.fix.empty() != (verdict == Verdict::ok)) {
        return testing::AssertionFailure() << "another verdict: " << finding.detail;
      }
      return mentions(finding.detail + " $ " + finding.fix, phrases);
    }
    return testing::AssertionFailure() << "no finding " << id;
  }

  TempDir root_;
  std::vector<CameraInfo> cameras_;
};

TEST_F(Examination, OfAJetsonNamesItsModeAndClocks) {
  EXPECT_TRUE(finds("jetson", Verdict::ok, {"not a Jetson"}));
  put("etc/nv_tegra_release", "# R36 (release), REVISION: 4.3, GCID: 1, BOARD: generic\n");
  put("proc/device-tree/model", "NVIDIA Jetson Orin Nano\0"s);
  EXPECT_TRUE(finds("jetson", Verdict::ok, {"Orin Nano $"}));
  EXPECT_TRUE(finds("jetpack", Verdict::ok, {"JetPack 6, Jetson Linux 36.4.3"}));
  EXPECT_TRUE(finds("power_mode", Verdict::note, {"nvpmodel -q"}));

  put("etc/nvpmodel.conf",
      "# < POWER_MODEL ID=9 NAME=MAXN >\n< POWER_MODEL ID=0 NAME=15W >\n"
      "< POWER_MODEL ID=1 NAME=25W >\n< POWER_MODEL ID=2 NAME=MAXN_SUPER >\n");
  put("var/lib/nvpmodel/status", "pmode:0000 fmode:quiet");
  EXPECT_TRUE(finds("power_mode", Verdict::warning, {"15W", "sudo nvpmodel -m 2"}));
  put("var/lib/nvpmodel/status", "pmode:0002");
  EXPECT_TRUE(finds("power_mode", Verdict::ok, {"MAXN_SUPER"}));

  put("sys/class/devfreq/17000000.gpu/max_freq", "1020000000\n");
  put("sys/class/devfreq/17000000.gpu/min_freq", "306000000\n");
  EXPECT_TRUE(finds("jetson_clocks", Verdict::warning, {"sudo jetson_clocks"}));
  put("sys/class/devfreq/17000000.gpu/min_freq", "1020000000\n");
  EXPECT_TRUE(finds("jetson_clocks", Verdict::ok, {"highest"}));
}

TEST_F(Examination, OfUsbNamesEachFix) {
  put("sys/module/usbcore/parameters/usbfs_memory_mb", "16\n");
  cameras_.assign(3, {"my cam", "", "", "", "usb3", "", 480});
  EXPECT_TRUE(finds("usbfs_memory_mb", Verdict::warning, {"1 camera", "echo 1000 | sudo tee"}));
  EXPECT_TRUE(finds("usb_camera", Verdict::warning, {"USB 2", "cugrab reset -c 'my cam'"}));
  cameras_.front().problem = "you have no permission";
  EXPECT_TRUE(finds("usb_camera", Verdict::problem, {"no permission", "--udev-rule"}));
  EXPECT_TRUE(finds("udev", Verdict::note, {"--udev-rule"}));

  put("sys/module/usbcore/parameters/usbfs_memory_mb", "1000\n");
  put("etc/udev/rules.d/70-cugrab.rules", Process({"cugrab", "doctor", "--udev-rule"}).wait().out);
  EXPECT_TRUE(finds("usbfs_memory_mb", Verdict::ok, {"1000"}));
  EXPECT_TRUE(finds("udev", Verdict::ok, {"70-cugrab.rules"}));
}

TEST_F(Examination, OfTheNetworkNamesEachFix) {
  put("sys/class/net/e$x/speed", "1000\n");
  put("sys/class/net/e$x/mtu", "1500\n");
  put("proc/sys/net/core/rmem_max", "212992\n");
  EXPECT_TRUE(finds("mtu", Verdict::note, {"sudo ip link set 'e$x' mtu 9000"}));
  EXPECT_TRUE(finds("rmem_max", Verdict::warning, {"212992", "net.core.rmem_max=67108864"}));
  put("sys/class/net/e$x/mtu", "9000\n");
  put("proc/sys/net/core/rmem_max", "67108864\n");
  EXPECT_TRUE(finds("mtu", Verdict::ok, {"9000"}));
  EXPECT_TRUE(finds("rmem_max", Verdict::ok, {"67108864"}));
}

class Doctor : public CommandTest {
 protected:
  /// The findings by id, with stand-ins for the frameworks.
  [[nodiscard]] nlohmann::json examine() const {
    std::filesystem::create_directories(folder_ / "site");
    folder_.write("site/torch.py",
                  "__version__ = '2.9'\nclass cuda: is_available = lambda: True\n");
    folder_.write("site/tensorflow.py", "raise ImportError('libcudnn.so.9 is\\nmissing')\n");
    folder_.write("site/onnxruntime.py", "__version__ = '1.2'\nget_available_providers = list\n");
    folder_.write("torch.py", "open('imported', 'w')\n");
    const std::vector<std::string> before = folder_.names();
    const auto report = run_json("PYTHONPATH=site cugrab doctor");
    EXPECT_EQ(folder_.names(), before);
    nlohmann::json by_id;
    for (const auto& finding : report.at("findings")) {
      EXPECT_EQ(finding["fix"].is_null(), finding["status"] == "ok") << finding;
      by_id[finding["id"].get<std::string>()] = finding;
    }
    return by_id;
  }
};

TEST_F(Doctor, RunsAKernelAsksTheFrameworksAndChangesNothing) {
  const auto findings = examine();
  for (const char* id : {"runtime", "driver", "memory", "jetson", "udev", "mtu", "rmem_max"}) {
    EXPECT_TRUE(findings.contains(id)) << id;
  }
  EXPECT_EQ(findings["kernel"]["status"], "ok");
  EXPECT_EQ(findings["pytorch"]["detail"], "2.9, with the GPU");
  EXPECT_TRUE(mentions(findings["tensorflow"].dump(), {"libcudnn.so.9 is missing", "pip install"}));
  EXPECT_EQ(findings["onnxruntime"]["status"], findings.contains("gpu") ? "warning" : "ok");
}

class CudaDoctor : public Doctor {
 protected:
  void SetUp() override {
    Doctor::SetUp();
    require_gpu();
  }
};

TEST_F(CudaDoctor, DescribesTheGpu) {
  const auto findings = examine();
  EXPECT_TRUE(mentions(findings["gpu"].dump(), {"cuda:", "concurrent managed access"}));
  EXPECT_TRUE(mentions(findings["driver"].dump(), {"for CUDA up to"}));
  EXPECT_TRUE(mentions(findings["kernel"].dump(), {"ran on cuda:"}));
}

}  // namespace
}  // namespace cugrab::test
