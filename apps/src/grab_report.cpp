#include "grab_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <sstream>

#include "console.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/result_json.hpp"
#include "cugrab/internal/video_writer.hpp"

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
  add(camera.uncounted_gaps, camera.uncounted_gaps == 1 ? "uncounted gap" : "uncounted gaps");
  add(camera.frames.skipped, "skipped");
  add(camera.unmatched, "unmatched");
  add(camera.unsaved, "unsaved");
  add(camera.recording.unrecorded, "unrecorded");
  add(camera.unsignalled, "unsignalled");
  add(camera.frames.reconnects, camera.frames.reconnects == 1 ? "reconnect" : "reconnects");
  return text;
}

/// The result is empty unless something has gone wrong with a packet.
std::string packet_line(const PacketCounts& packets) {
  if (packets.resent + packets.missing + packets.overflowed + packets.rejected == 0) return {};
  return fmt::format(
      "Packets  {} received, {} resent, {} missing, {} dropped by the socket, {} rejected\n",
      packets.received, packets.resent, packets.missing, packets.overflowed, packets.rejected);
}

/// The result is empty unless the camera is a V4L2 camera.
std::string capture_line(const std::optional<CaptureMethod>& method) {
  if (!method) return {};
  const char* meaning = "the CPU copies each frame from the driver's buffers";
  if (method == CaptureMethod::user_pointers) meaning = "the driver writes into the pool";
  if (method == CaptureMethod::driver_buffers) meaning = "the pool is made of the driver's buffers";
  if (method == CaptureMethod::gpu_decode) meaning = "nvJPEG decodes each frame into the pool";
  if (method == CaptureMethod::cpu_decode)
    meaning = "libjpeg-turbo decodes each frame into the pool";
  return fmt::format("Capture  {}: {}\n", to_string(*method), meaning);
}

/// Someone who has named no pipeline may not expect edges, and learns here how to get the picture.
std::string pipeline_line(const CameraReport& camera) {
  const NamedPipeline& pipeline = camera.pipeline;
  if (pipeline.text.empty() || (pipeline.is_default && pipeline.text == "none")) return {};
  if (!pipeline.is_default) return fmt::format("Pipeline {}\n", as_one_line(pipeline.text));
  const bool is_mosaic = detail::traits(camera.format).family == detail::Family::bayer;
  return fmt::format(
      "Pipeline {} (the default: edges). For the picture, add {}, or use cugrab snap FILE\n",
      pipeline.text, is_mosaic ? "-p rgb (-p none keeps the mosaic)" : "-p none");
}

std::string channel_means(const ImageStats& stats) {
  if (!stats.channels) return {};
  const auto& [red, green, blue] = *stats.channels;
  return fmt::format(" (red {:.2f}, green {:.2f}, blue {:.2f})", red, green, blue);
}

std::string measurement_lines(const LastValues& last) {
  std::string text;
  for (const auto& [name, stats] : last.stats) {
    text += fmt::format("Stats    {}{} to {}, mean {:.2f}{}, sharpness {:.1f}, in the last frame\n",
                        name == "stats" ? "" : name + ": ", stats.minimum, stats.maximum,
                        stats.mean, channel_means(stats), stats.sharpness);
  }
  for (const auto& [name, boxes] : last.boxes) {
    text += fmt::format("Boxes    {}{} in the last frame\n", name == "boxes" ? "" : name + ": ",
                        boxes.size());
  }
  for (const auto& [name, list] : last.blobs) {
    text += fmt::format(
        "Blobs    {}{} in the last frame{}\n", name == "blobs" ? "" : name + ": ", list.count,
        list.overflow ? fmt::format(", which is past the limit of {}", list.blobs.size()) : "");
  }
  return text;
}

std::string file_line(const FileReport& file) {
  const bool is_stream = detail::is_rtsp_address(file.pattern);
  std::string text = fmt::format("{:<9}{} frame{} {} {}", is_stream ? "Served" : "Saved",
                                 file.saved, file.saved == 1 ? "" : "s", is_stream ? "at" : "to",
                                 file.pattern == "-" ? "standard output" : printable(file.pattern));
  if (!file.encoder.empty()) {
    text += fmt::format(", encoded by {} in {}", file.encoder,
                        file.is_hardware_encoder ? "hardware" : "software");
  }
  return text + '\n';
}

std::string summary(const CameraReport& camera, double seconds) {
  // A single frame has no rate.
  const std::string rate =
      camera.frames.delivered == 1 ? "" : fmt::format(" ({:.1f} fps)", camera.fps);
  std::string text = fmt::format(
      "Camera   {}, {} {}\n"
      "Device   {}, {} buffers of {} memory\n"
      "Frames   {} delivered in {:.2f} s{}, {}\n",
      printable(camera.id), to_string(camera.size), to_string(camera.format),
      describe(camera.device), camera.buffers, to_string(camera.memory), camera.frames.delivered,
      seconds, rate, losses(camera));
  text += pipeline_line(camera) + capture_line(camera.capture_method) + packet_line(camera.packets);
  if (camera.frames.delivered > camera.unmatched) {
    text += fmt::format("Latency  {} median, {} at 99%, {} at most\n",
                        duration_text(camera.latency.percentile_us(0.5)),
                        duration_text(camera.latency.percentile_us(0.99)),
                        duration_text(camera.latency.max_us()));
  }
  text += measurement_lines(camera.last);
  if (camera.selected) {
    text += fmt::format("Selected {} of {} frame{}\n", *camera.selected, camera.processed,
                        camera.processed == 1 ? "" : "s");
  }
  for (const StepInfo& step : camera.steps) {
    if (!step.time) continue;
    text += fmt::format("{:<9}{:>9.1f} us  {}\n", &step == &camera.steps.front() ? "Profile" : "",
                        step.time->count(), fmt::join(step.stages, " + "));
  }
  for (const FileReport& file : camera.files) text += file_line(file);
  if (!camera.recording.folders.empty()) {
    text += printable(fmt::format("Recorded {} frames in {}", camera.recording.recorded,
                                  fmt::join(camera.recording.folders, ", "))) +
            '\n';
  }
  return text;
}

template <class Condition>
bool any_file(const GrabReport& report, const Condition& condition) {
  return std::any_of(report.cameras.begin(), report.cameras.end(), [&](const CameraReport& camera) {
    return std::any_of(camera.files.begin(), camera.files.end(), condition);
  });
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
      {"uncounted_gaps", camera.uncounted_gaps},
      {"unmatched", camera.unmatched},
      {"saved", camera.saved()},
      {"unsaved", camera.unsaved},
      {"recorded", camera.recording.recorded},
      {"unrecorded", camera.recording.unrecorded},
      {"recordings", camera.recording.folders},
      {"reconnects", camera.frames.reconnects},
      {"fps", rounded(camera.fps)},
      {"latency_us",
       {{"p50", rounded(camera.latency.percentile_us(0.5))},
        {"p99", rounded(camera.latency.percentile_us(0.99))},
        {"max", rounded(camera.latency.max_us())}}},
      {"receiver", camera.receiver ? Json(std::string(to_string(*camera.receiver))) : Json()},
  };
  if (camera.pipeline.differs) result["pipeline"] = camera.pipeline.text;
  if (camera.capture_method)
    result["capture_method"] = std::string(to_string(*camera.capture_method));
  if (camera.receiver == ReceiverKind::direct) {
    const PacketCounts& packets = camera.packets;
    result["packets"] = {{"received", packets.received}, {"resent", packets.resent},
                         {"missing", packets.missing},   {"overflowed", packets.overflowed},
                         {"rejected", packets.rejected}, {"unused", packets.unused}};
  }
  for (const auto& [name, stats] : camera.last.stats) {
    if (!result.contains("stats")) result["stats"] = detail::stats_json(stats);
    result["stats_by_name"][name] = detail::stats_json(stats);
  }
  if (!camera.last.boxes.empty())
    result["boxes"] = detail::boxes_json(camera.last.boxes.front().second);
  for (const auto& [name, list] : camera.last.blobs) {
    if (!result.contains("blobs")) result.update(detail::blob_list_json(list));
    result["blobs_by_name"][name] = detail::blob_list_json(list);
  }
  for (const FileReport& file : camera.files) {
    if (file.encoder.empty()) continue;
    result["videos"].push_back({{"output", file.pattern},
                                {"encoder", file.encoder},
                                {"hardware_encoder", file.is_hardware_encoder},
                                {"saved", file.saved},
                                {"unsaved", file.unsaved}});
  }
  if (camera.selected) {
    result["selected"] = *camera.selected;
    result["unsignalled"] = camera.unsignalled;
  }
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
    all.uncounted_gaps += camera.uncounted_gaps;
    all.unmatched += camera.unmatched;
    all.unsaved += camera.unsaved;
    all.unsignalled += camera.unsignalled;
    all.recording.unrecorded += camera.recording.unrecorded;
    all.latency.add(camera.latency);
  }
  return all;
}

bool GrabReport::misses_frames() const {
  const CameraReport all = total();
  return all.frames.lost + all.frames.incomplete + all.unsaved + all.recording.unrecorded +
             all.uncounted_gaps + all.unsignalled >
         0;
}

bool GrabReport::has_file_with(FileReport::Status status) const {
  return any_file(*this, [&](const FileReport& file) { return file.status == status; });
}

GrabReport combine(std::vector<CameraReport> cameras, bool is_matched) {
  GrabReport report{0, std::nullopt, std::move(cameras)};
  for (const CameraReport& camera : report.cameras) {
    report.seconds =
        std::max(report.seconds, std::chrono::duration<double>(camera.elapsed).count());
  }
  // The last camera is the last to finish each set.
  if (is_matched) report.sets = report.cameras.back().processed;
  return report;
}

void print_text(const GrabOptions& options, const GrabReport& report, const std::string& text) {
  const auto is_standard_output = [](const FileReport& file) { return file.pattern == "-"; };
  options.json || any_file(report, is_standard_output) ? note(text) : print_result(text);
}

std::string as_one_line(const std::string& pipeline) {
  std::istringstream words(pipeline);
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  return printable(line);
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
