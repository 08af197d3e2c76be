#include <fmt/format.h>

#include <map>
#include <sstream>

#include "findings.hpp"

namespace cugrab::app {
namespace {

/// The word after the first `key` in `text`, up to a blank, a comma or a closing bracket.
std::string word_after(const std::string& text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == std::string::npos) return "";
  const std::size_t start = at + key.size();
  return text.substr(start, text.find_first_of(" \t\n,>", start) - start);
}

std::optional<int> leading_number(const std::string& text) {
  int number = 0;
  return std::istringstream(text) >> number ? std::optional(number) : std::nullopt;
}

/// The release file begins like "# R36 (release), REVISION: 4.3,".
Finding jetpack(const Machine& machine) {
  const std::map<int, int> by_release{{32, 4}, {34, 5}, {35, 5}, {36, 6}, {38, 7}};
  const std::string text = machine.text("/etc/nv_tegra_release").value_or("");
  const std::optional<int> release = leading_number(word_after(text, "# R"));
  if (!release) {
    return {"jetpack", Verdict::note, "/etc/nv_tegra_release does not name the release",
            "sudo apt-get install --reinstall nvidia-l4t-core"};
  }
  const std::string linux_name =
      fmt::format("Jetson Linux {}.{}", *release, word_after(text, "REVISION: "));
  const auto known = by_release.find(*release);
  if (known == by_release.end()) return {"jetpack", Verdict::ok, linux_name};
  const std::string name = fmt::format("JetPack {}, {}", known->second, linux_name);
  if (known->second >= 5) return {"jetpack", Verdict::ok, name};
  return {"jetpack", Verdict::problem, name + "; cugrab needs JetPack 5, which must be flashed",
          "sdkmanager"};
}

/// Modes are listed like "< POWER_MODEL ID=0 NAME=MAXN >". The fastest is the last MAXN, or else
/// the one whose name has the most watts.
Finding power_mode(const Machine& machine) {
  const std::optional<int> present =
      leading_number(word_after(machine.text("/var/lib/nvpmodel/status").value_or(""), "pmode:"));
  std::map<int, std::string> names;
  int best = 0;
  int best_watts = 0;
  std::istringstream lines(machine.text("/etc/nvpmodel.conf").value_or(""));
  for (std::string line; std::getline(lines, line);) {
    const std::optional<int> id = leading_number(word_after(line, "POWER_MODEL ID="));
    if (!id || line.front() == '#') continue;
    const std::string& name = names[*id] = word_after(line, "NAME=");
    const std::size_t digits = std::min(name.find_first_of("123456789"), name.size());
    const int watts = name.find("MAXN") != std::string::npos
                          ? 1000 + *id
                          : leading_number(name.substr(digits)).value_or(0);
    if (watts <= best_watts) continue;
    best = *id;
    best_watts = watts;
  }
  if (!present || names.count(*present) == 0) {
    return {"power_mode", Verdict::note, "the mode cannot be read", "sudo nvpmodel -q"};
  }
  const std::string name = fmt::format("{} (mode {})", names[*present], *present);
  if (*present == best) return {"power_mode", Verdict::ok, name};
  return {"power_mode", Verdict::warning, name + "; " + names[best] + " is faster",
          fmt::format("sudo nvpmodel -m {}", best)};
}

/// jetson_clocks raises each lowest frequency to the highest.
Finding clocks(const Machine& machine) {
  std::vector<bool> pinned;
  const auto check = [&](const std::filesystem::path& low, const std::filesystem::path& high) {
    if (machine.number(low)) pinned.push_back(machine.number(low) == machine.number(high));
  };
  for (const auto& policy : machine.list("/sys/devices/system/cpu/cpufreq")) {
    check(policy / "scaling_min_freq", policy / "scaling_max_freq");
  }
  for (const auto& unit : machine.list("/sys/class/devfreq")) {
    const std::string name = unit.filename();
    for (const char* gpu : {"gpu", "gv11b", "ga10b"}) {
      if (name.find(gpu) != std::string::npos) check(unit / "min_freq", unit / "max_freq");
    }
  }
  if (pinned.empty()) {
    return {"jetson_clocks", Verdict::note, "the clocks cannot be read",
            "sudo jetson_clocks --show"};
  }
  if (std::count(pinned.begin(), pinned.end(), false) == 0) {
    return {"jetson_clocks", Verdict::ok, "the clocks are held at their highest"};
  }
  return {"jetson_clocks", Verdict::warning, "the clocks fall when idle, so latency varies",
          "sudo jetson_clocks"};
}

}  // namespace

void examine_jetson(const Machine& machine, Findings& findings) {
  if (!machine.is_jetson()) return findings.push_back({"jetson", Verdict::ok, "not a Jetson"});
  findings.push_back(
      {"jetson", Verdict::ok, machine.text("/proc/device-tree/model").value_or("unknown model")});
  for (const auto examine : {jetpack, power_mode, clocks}) findings.push_back(examine(machine));
}

}  // namespace cugrab::app
