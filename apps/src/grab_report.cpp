#include "grab_report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "console.hpp"

namespace cugrab::app {
namespace {

std::string duration_text(double microseconds) {
  return microseconds < 1000 ? fmt::format("{:.0f} us", microseconds)
                             : fmt::format("{:.1f} ms", microseconds / 1000);
}

std::string losses(const GrabReport& report) {
  std::string text =
      fmt::format("{} lost, {} incomplete", report.frames.lost, report.frames.incomplete);
  if (report.frames.skipped > 0) text += fmt::format(", {} skipped", report.frames.skipped);
  if (report.unsaved > 0) text += fmt::format(", {} unsaved", report.unsaved);
  return text;
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

}  // namespace

std::string status_line(const GrabReport& report) {
  return fmt::format("{:.1f} s  {} frames  {:.1f} fps  {}  latency {}", report.seconds,
                     report.frames.delivered, report.fps, losses(report),
                     duration_text(report.latency.percentile_us(0.5)));
}

std::string summary(const GrabReport& report) {
  std::string text = fmt::format(
      "Camera   {}, {} {}\n"
      "Device   {}, {} buffers of {} memory\n"
      "Frames   {} delivered in {:.2f} s ({:.1f} fps), {}\n",
      printable(report.camera), to_string(report.size), to_string(report.format),
      describe(report.device), report.buffers, to_string(report.memory), report.frames.delivered,
      report.seconds, report.fps, losses(report));
  if (report.frames.delivered > 0) {
    text += fmt::format("Latency  {} median, {} at 99%, {} at most\n",
                        duration_text(report.latency.percentile_us(0.5)),
                        duration_text(report.latency.percentile_us(0.99)),
                        duration_text(report.latency.max_us()));
  }
  if (report.output) {
    text += fmt::format("Saved    {} frame{} to {}\n", report.saved, report.saved == 1 ? "" : "s",
                        *report.output == "-" ? "standard output" : printable(*report.output));
  }
  return text;
}

nlohmann::ordered_json as_json(const GrabReport& report) {
  const nlohmann::ordered_json camera{
      {"id", report.camera},
      {"width", report.size.width},
      {"height", report.size.height},
      {"format", to_string(report.format)},
      {"delivered", report.frames.delivered},
      {"lost", report.frames.lost},
      {"incomplete", report.frames.incomplete},
      {"skipped", report.frames.skipped},
      {"saved", report.saved},
      {"unsaved", report.unsaved},
      {"reconnects", report.reconnects},
      {"fps", rounded(report.fps)},
      {"latency_us",
       {{"p50", rounded(report.latency.percentile_us(0.5))},
        {"p99", rounded(report.latency.percentile_us(0.99))},
        {"max", rounded(report.latency.max_us())}}},
  };
  return {
      {"device", report.device.info().id},
      {"device_name", report.device.info().name},
      {"memory", std::string(to_string(report.memory))},
      {"buffers", report.buffers},
      {"seconds", rounded(report.seconds)},
      {"cameras", nlohmann::ordered_json::array({camera})},
  };
}

}  // namespace cugrab::app
