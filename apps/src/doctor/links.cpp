#include <fmt/format.h>
#include <glib.h>

#include <algorithm>
#include <memory>

#include "cugrab/internal/gentl_producers.hpp"
#include "findings.hpp"

namespace cugrab::app {
namespace {

/// Names of interfaces, cameras and folders may have characters that a shell would act on.
std::string shell_quoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || c == '/';
  };
  if (std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

/// Returns the word with which a shell starts this program. A build that scripts/run has made is
/// not on the PATH.
std::string own_command() {
  std::error_code failure;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", failure);
  if (failure) return "cugrab";
  const std::unique_ptr<char, void (*)(gpointer)> on_path(g_find_program_in_path("cugrab"), g_free);
  return on_path && std::filesystem::equivalent(on_path.get(), self, failure)
             ? "cugrab"
             : shell_quoted(self.string());
}

/// Adds how to install the udev rule to a finding.
Finding advise_rule(const char* id, Verdict verdict, const std::string& detail) {
  return {id, verdict, detail + "; over SSH, log in again after this",
          own_command() +
              " doctor --udev-rule | sudo tee /etc/udev/rules.d/70-cugrab.rules && sudo udevadm "
              "control --reload && sudo udevadm trigger --subsystem-match=usb && sudo usermod -aG "
              "plugdev \"$USER\""};
}

Finding usbfs_memory(const Machine& machine, std::size_t cameras) {
  constexpr const char* file = "/sys/module/usbcore/parameters/usbfs_memory_mb";
  const std::optional<long long> limit = machine.number(file);
  if (!limit)
    return {"usbfs_memory_mb", Verdict::note, "USB is not loaded", "sudo modprobe usbcore"};
  if (*limit == 0) return {"usbfs_memory_mb", Verdict::ok, "no limit"};
  // Aravis keeps up to 8 MiB in flight for each camera.
  const long long enough_for = std::max(0LL, *limit - 2) / 8;
  const std::string detail =
      fmt::format("{}, enough for {} camera{}", *limit, enough_for, enough_for == 1 ? "" : "s");
  if (enough_for >= std::max(4LL, static_cast<long long>(cameras))) {
    return {"usbfs_memory_mb", Verdict::ok, detail};
  }
  return {"usbfs_memory_mb",
          enough_for < static_cast<long long>(cameras) ? Verdict::warning : Verdict::note,
          detail + "; to keep a higher limit, boot with usbcore.usbfs_memory_mb=1000",
          fmt::format("echo 1000 | sudo tee {}", file)};
}

Finding udev(const Machine& machine) {
  for (const char* folder : {"/etc/udev/rules.d", "/usr/lib/udev/rules.d", "/lib/udev/rules.d"}) {
    for (const auto& file : machine.list(folder)) {
      if (machine.text(file).value_or("").find(":ef0500:") == std::string::npos) continue;
      return {"udev", Verdict::ok, file.string() + " covers USB3 Vision cameras"};
    }
  }
  return advise_rule("udev", Verdict::note, "no rule covers every USB3 Vision camera");
}

Finding usb_camera(const CameraInfo& camera) {
  const std::string reset = own_command() + " reset -c " + shell_quoted(camera.id);
  if (camera.lacks_permission) {
    return advise_rule("usb_camera", Verdict::problem, "no permission to open " + camera.id);
  }
  if (!camera.problem.empty()) {
    return {"usb_camera", Verdict::problem, camera.id + " does not answer", reset};
  }
  const std::string detail = fmt::format("{} at {} Mbit/s", camera.id, camera.link_speed_mbps);
  if (camera.link_speed_mbps == 0 || camera.link_speed_mbps >= 5000) {
    return {"usb_camera", Verdict::ok, detail};
  }
  return {"usb_camera", Verdict::warning,
          detail + ", which is USB 2; if a reset does not help, use a USB 3 port and cable", reset};
}

Finding jumbo_frames(const Machine& machine, const std::filesystem::path& port, long long speed) {
  const std::string name = port.filename();
  const long long mtu = machine.number(port / "mtu").value_or(0);
  std::string detail = fmt::format("{} has MTU {}, at {} Mbit/s", name, mtu, speed);
  if (mtu >= 8000) return {"mtu", Verdict::ok, detail};
  detail += "; a camera on it costs less with jumbo frames";
  // WSL's interface is virtual, and taking it down would delete its default route.
  if (machine.is_wsl()) {
    return {"mtu", Verdict::note, detail + ", which are a setting of the Windows adapter",
            "control.exe ncpa.cpl"};
  }
  // A Jetson's Ethernet refuses a new MTU while it is up. One shell runs all three steps, and goes
  // on after an error, so that the interface comes up again even if SSH drops.
  const std::string steps = fmt::format(
      "ip link set {0} down; ip link set {0} mtu 9000; ip link set {0} up", shell_quoted(name));
  return {
      "mtu", Verdict::note,
      detail + ". This interrupts an SSH session on " + name + ", and lasts until the next boot",
      "sudo sh -c " + shell_quoted(steps)};
}

/// Docker's and JetPack's own bridges, and the containers' links to them, report a speed too.
bool is_part_of_virtual_bridge(const Machine& machine, const std::filesystem::path& port) {
  return !machine.has(port / "device") &&
         (machine.has(port / "bridge") || machine.has(port / "brport"));
}

}  // namespace

void examine_usb(const Machine& machine, const std::vector<CameraInfo>& cameras,
                 Findings& findings) {
  findings.push_back(usbfs_memory(machine, cameras.size()));
  findings.push_back(udev(machine));
  for (const CameraInfo& camera : cameras) findings.push_back(usb_camera(camera));
}

void examine_gentl(Findings& findings) {
  const std::vector<detail::GentlProducerInfo> producers = detail::examine_gentl_producers();
  for (const auto& [file, name, failure] : producers) {
    if (failure.empty()) {
      findings.push_back({"gentl", Verdict::ok, fmt::format("{}: {}", file.string(), name)});
    } else {
      findings.push_back({"gentl", Verdict::problem,
                          fmt::format("{} cannot be loaded: {}", file.string(), failure),
                          "ldd " + shell_quoted(file)});
    }
  }
  if (producers.empty()) {
    findings.push_back({"gentl", Verdict::note,
                        fmt::format("{} names no producer; only a frame grabber or a camera with "
                                    "its own driver needs one",
                                    detail::gentl_path_variable),
                        "find /opt /usr -name '*.cti'"});
  }
}

void examine_network(const Machine& machine, Findings& findings) {
  const std::size_t before = findings.size();
  for (const auto& port : machine.list("/sys/class/net")) {
    // Only a cable that is plugged in has a speed.
    const long long speed = machine.number(port / "speed").value_or(0);
    if (speed <= 0 || is_part_of_virtual_bridge(machine, port)) continue;
    findings.push_back(jumbo_frames(machine, port, speed));
  }
  if (findings.size() == before) {
    findings.push_back({"mtu", Verdict::note, "no wired interface is up", "ip link show"});
  }

  constexpr long long ample_bytes = 16LL << 20;
  constexpr const char* fix =
      "echo net.core.rmem_max=67108864 | sudo tee /etc/sysctl.d/70-cugrab.conf && sudo sysctl "
      "-p /etc/sysctl.d/70-cugrab.conf";
  const std::optional<long long> limit = machine.number("/proc/sys/net/core/rmem_max");
  if (!limit) {
    findings.push_back({"rmem_max", Verdict::note, "hidden here; set it on the host", fix});
  } else if (*limit < ample_bytes) {
    findings.push_back({"rmem_max", Verdict::warning,
                        fmt::format("{} bytes; larger GigE frames may lose packets", *limit), fix});
  } else {
    findings.push_back({"rmem_max", Verdict::ok, fmt::format("{} bytes", *limit)});
  }
}

}  // namespace cugrab::app
