#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "doctor/findings.hpp"
#include "udev_rule.hpp"

namespace cugrab::app {
namespace {

const char* name_of(Verdict verdict) {
  constexpr std::array<const char*, 4> names{"ok", "note", "warning", "problem"};
  return names[static_cast<std::size_t>(verdict)];
}

std::string as_text(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("{:<9}{:<17}{}\n", name_of(finding.verdict), finding.id,
                        printable(finding.detail));
    if (!finding.fix.empty()) text += fmt::format("{:<26}$ {}\n", "", printable(finding.fix));
  }
  return text;
}

nlohmann::ordered_json as_json(const Findings& findings, bool healthy) {
  using Json = nlohmann::ordered_json;
  Json report{{"healthy", healthy}};
  for (const Finding& finding : findings) {
    report["findings"].push_back({{"id", finding.id},
                                  {"status", name_of(finding.verdict)},
                                  {"detail", finding.detail},
                                  {"fix", finding.fix.empty() ? Json() : Json(finding.fix)}});
  }
  return report;
}

}  // namespace

Exit doctor(const DoctorOptions& options) {
  if (options.udev_rule) {
    print_result(udev_rule);
    return Exit::done;
  }
  const Machine machine;
  Findings findings;
  const std::optional<Gpu> gpu = examine_gpu(machine, findings);
  examine_jetson(machine, findings);
  examine_usb(machine, list_cameras("usb3"), findings);
  examine_network(machine, findings);
  examine_gentl(findings);
  findings.push_back(examine_gstreamer());
  examine_frameworks(machine, gpu, findings);

  const bool healthy = std::none_of(findings.begin(), findings.end(), [](const Finding& finding) {
    return finding.verdict == Verdict::problem;
  });
  options.json ? print_json(as_json(findings, healthy)) : print_result(as_text(findings));
  return healthy ? Exit::done : Exit::failure;
}

}  // namespace cugrab::app
