#include "grab_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "console.hpp"
#include "result_writer.hpp"

namespace cugrab::app {
namespace {

using Json = nlohmann::ordered_json;

std::string duration_text(double microseconds) {
  return microseconds < 1000 ? fmt::format("{:.0f} us", microseconds)
                             : fmt::format("{:.1f} ms", microseconds / 1000);
}

std::string losses(const CameraReport& camera) {
  std::string text =
      fmt::format("{} lost, {} incomplete", camera.frames.lost, camera.frames.incomplete);
  const auto add = [&](std::uint64_t count, const char* what) {
    if (count > 0) text += fmt::format(", {} {}", count, what);
  };
  add(camera.frames.skipped, "skipped");
  add(camera.unmatched, "unmatched");
  add(camera.unsaved, "unsaved");
  add(camera.tape.unrecorded, "unrecorded");
  add(camera.frames.reconnects, camera.frames.reconnects == 1 ? "reconnect" : "reconnects");
  return text;
}

std::string summary(const CameraReport& camera, double seconds) {
  std::string text = fmt::format(
      "Camera   {}, {} {}\n"
      "Device   {}, {} buffers of {} memory\n"
      "Frames   {} delivered in {:.2f} s ({:.1f} fps), {}\n",
      printable(camera.id), to_string(camera.size), to_string(camera.format),
      describe(camera.device), camera.buffers, to_string(camera.memory), camera.frames.delivered,
      seconds, camera.fps, losses(camera));
  if (camera.frames.delivered > camera.unmatched) {
    text += fmt::format("Latency  {} median, {} at 99%, {} at most\n",
                        duration_text(camera.latency.percentile_us(0.5)),
                        duration_text(camera.latency.percentile_us(0.99)),
                        duration_text(camera.latency.max_us()));
  }
  for (const auto& [name, stats] : camera.stats) {
    text += fmt::format("Stats    {}{} to {}, mean {:.2f}, sharpness {:.1f}, in the last frame\n",
                        name == "stats" ? "" : name + ": ", stats.minimum, stats.maximum,
                        stats.mean, stats.sharpness);
  }
  for (const auto& [name, boxes] : camera.boxes) {
    text += fmt::format("Boxes    {}{} in the last frame\n", name == "boxes" ? "" : name + ": ",
                        boxes.size());
  }
  for (const StepInfo& step : camera.steps) {
    if (!step.time) continue;
    text += fmt::format("{:<9}{:>9.1f} us  {}\n", &step == &camera.steps.front() ? "Profile" : "",
                        step.time->count(), fmt::join(step.stages, " + "));
  }
  for (const auto& [file, saved] : camera.files) {
    text += fmt::format("Saved    {} frame{} to {}\n", saved, saved == 1 ? "" : "s",
                        file == "-" ? "standard output" : printable(file));
  }
  if (!camera.tape.folders.empty()) {
    text += printable(fmt::format("Recorded {} frames in {}", camera.tape.recorded,
                                  fmt::join(camera.tape.folders, ", "))) +
            '\n';
  }
  return text;
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

Json step_json(const StepInfo& step) {
  Json result{{"stages", step.stages},
              {"after", step.after ? Json(*step.after) : Json()},
              {"result", step.result},
              {"bytes_moved", step.bytes_moved}};
  if (step.time) result["time_us"] = rounded(step.time->count());
  return result;
}

}  // namespace

Json as_json(const ImageStats& stats) {
  return {{"minimum", stats.minimum},
          {"maximum", stats.maximum},
          {"mean", stats.mean},
          {"sharpness", stats.sharpness},
          {"histogram", stats.histogram}};
}

Json as_json(const CameraReport& camera) {
  Json result{
      {"id", camera.id},
      {"width", camera.size.width},
      {"height", camera.size.height},
      {"format", to_string(camera.format)},
      {"device", camera.device.id},
      {"memory", std::string(to_string(camera.memory))},
      {"sent", camera.frames.sent},
      {"delivered", camera.frames.delivered},
      {"lost", camera.frames.lost},
      {"incomplete", camera.frames.incomplete},
      {"skipped", camera.frames.skipped},
      {"unmatched", camera.unmatched},
      {"saved", camera.saved()},
      {"unsaved", camera.unsaved},
      {"recorded", camera.tape.recorded},
      {"unrecorded", camera.tape.unrecorded},
      {"recordings", camera.tape.folders},
      {"reconnects", camera.frames.reconnects},
      {"fps", rounded(camera.fps)},
      {"latency_us",
       {{"p50", rounded(camera.latency.percentile_us(0.5))},
        {"p99", rounded(camera.latency.percentile_us(0.99))},
        {"max", rounded(camera.latency.max_us())}}},
  };
  for (const auto& [name, stats] : camera.stats) {
    if (!result.contains("stats")) result["stats"] = as_json(stats);
    result["stats_by_name"][name] = as_json(stats);
  }
  if (!camera.boxes.empty()) result["boxes"] = as_json(camera.boxes.front().second);
  if (camera.provider) result["provider"] = std::string(to_string(*camera.provider));
  for (const StepInfo& step : camera.steps) result["steps"].push_back(step_json(step));
  return result;
}

std::uint64_t CameraReport::saved() const {
  std::uint64_t most = 0;
  for (const FileReport& file : files) most = std::max(most, file.saved);
  return most;
}

CameraReport GrabReport::total() const {
  CameraReport all;
  for (const CameraReport& camera : cameras) {
    for (const auto count :
         {&FrameCounts::sent, &FrameCounts::delivered, &FrameCounts::lost, &FrameCounts::incomplete,
          &FrameCounts::skipped, &FrameCounts::waiting, &FrameCounts::reconnects}) {
      all.frames.*count += camera.frames.*count;
    }
    all.fps += camera.fps;
    all.unmatched += camera.unmatched;
    all.unsaved += camera.unsaved;
    all.tape.unrecorded += camera.tape.unrecorded;
    all.latency.add(camera.latency);
  }
  return all;
}

bool GrabReport::misses_frames() const {
  const CameraReport all = total();
  // Nobody knows how many frames a camera would have sent while it was away.
  return all.frames.lost + all.frames.incomplete + all.unsaved + all.tape.unrecorded +
             all.frames.reconnects >
         0;
}

std::string status_line(const GrabReport& report) {
  const CameraReport all = report.total();
  return fmt::format("{:.1f} s  {} frames  {:.1f} fps  {}  latency {}", report.seconds,
                     all.frames.delivered, all.fps, losses(all),
                     duration_text(all.latency.percentile_us(0.5)));
}

std::string summary(const GrabReport& report) {
  std::string text;
  for (const CameraReport& camera : report.cameras) {
    text += (text.empty() ? "" : "\n") + summary(camera, report.seconds);
  }
  return report.sets ? fmt::format("{}\nSets     {} matched\n", text, *report.sets) : text;
}

Json as_json(const GrabReport& report) {
  const CameraReport& first = report.cameras.front();
  Json result{
      {"device", first.device.id},
      {"device_name", first.device.name},
      {"memory", std::string(to_string(first.memory))},
      {"buffers", first.buffers},
      {"seconds", rounded(report.seconds)},
  };
  if (report.sets) result["sets"] = *report.sets;
  for (const CameraReport& camera : report.cameras) result["cameras"].push_back(as_json(camera));
  return result;
}

}  // namespace cugrab::app
