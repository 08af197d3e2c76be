#include "../arguments.hpp"
#include "../console.hpp"
#include "cugrab/internal/text.hpp"
#include "option_kinds.hpp"
#include "stage_help.hpp"
#include "topics.hpp"

namespace cugrab::app {
namespace {

void add_decisions(CLI::App& command, GrabOptions& options) {
  CLI::Option* condition =
      command
          .add_option("--save-if", options.conditions,
                      "Write images only for frames where this holds; tables get every frame.\n"
                      "Example: 'blobs.count != 6 || stats.mean < 20'")
          ->type_name("[N:]EXPR")
          ->allow_extra_args(false);
  command
      .add_option("--signal", options.signals,
                  "Set this camera output, such as UserOutput1, to the truth of --save-if")
      ->type_name("OUTPUT")
      ->allow_extra_args(false)
      ->needs(condition);
}

void add_video(CLI::App& command, VideoOptions& options) {
  start_topic(command, "Video");
  using Text = const std::string&;
  add_parsed(command, "--encoder", "NAME",
             "GStreamer's H.264 encoder, such as openh264enc. Default: the first that works",
             [&](Text text) { options.encoder = text; });
  add_parsed(command, "--bitrate", "KBPS", "A video's bit rate, in kbit/s",
             [&](Text text) { options.bitrate_kbps = parse_index("--bitrate", text); });
  add_parsed(command, "--video-rate", "HZ",
             "Play a video at this rate, without pauses. Default: the frames' own times",
             [&](Text text) { options.rate_hz = parse_amount("--video-rate", text); });
}

}  // namespace

void add_pipeline(CLI::App& command, GrabOptions& options) {
  start_topic(command, "Pipeline");
  command.add_option("-p,--pipeline", options.pipelines, pipeline_help())
      ->type_name("[N:]STAGES")
      ->allow_extra_args(false);
  command.add_flag_callback(
      "--help-stages",
      [] {
        print_result(stages_help());
        throw CLI::Success();
      },
      "Print every stage with its options, and exit");
  command.add_flag("--explain", options.explain,
                   "Print the plan; without -n, --seconds, -o or --profile, stop there");
  command.add_flag("--profile", options.pipeline_options.profile, "Report each step's time");
  command.add_flag_callback(
      "--no-fuse", [&] { options.pipeline_options.fuse = false; },
      "Run each stage as a kernel of its own");
  command.add_flag_callback(
      "--no-graph", [&] { options.pipeline_options.cuda_graph = false; },
      "Launch each step, without a CUDA graph");
}

void add_quality(CLI::App& command, SaveOptions& options) {
  add_parsed(command, "--quality", "Q", "A .jpg file's quality, from 1 to 100 (default 95)",
             [&](const std::string& text) {
               const std::optional<std::int64_t> quality = detail::parse_integer(text);
               if (!quality || *quality < 1 || *quality > 100) {
                 throw InputError(
                     fmt::format("--quality takes a whole number from 1 to 100, not '{}'.", text));
               }
               options.jpeg_quality = static_cast<int>(*quality);
             });
}

void add_outputs(CLI::App& command, GrabOptions& options) {
  start_topic(command, "Output");
  add_repeatable(
      command, "-o,--output", "[NAME=]FILE",
      "A .png, .pgm, .ppm, .tif, .jpg, .npy or .raw file, or - for bytes on standard output.\n"
      "An .mp4 or .mkv file gets a video, and rtsp://HOST:PORT/NAME serves one.\n"
      "Stats, blobs and boxes go to .jsonl or .csv. Blobs and boxes are drawn on an image file.\n"
      "%04d numbers the frames; without it the file gets the last one. %c is the camera.\n"
      "%{time} is the frame's arrival in UTC, and %{id} the camera's number for the frame.\n"
      "Repeat it, with their names, for a pipeline's several outputs",
      options.outputs);
  command.add_flag("--continue", options.service.continues,
                   "Number files onward from the highest that exists, and append to tables");
  command.add_flag("--stack", options.save.stack,
                   "Put every frame into one .tif, .npy or .raw file");
  add_quality(command, options.save);
  add_decisions(command, options);
  add_video(command, options.video);
}

void add_recording(CLI::App& command, RecordOptions& options) {
  start_topic(command, "Recording");
  CLI::Option* record =
      add_parsed(command, "--record", "DIR", "Keep every raw frame, for -c file:DIR to replay",
                 [&](const std::string& text) { options.folder = text; });
  command.add_flag("--overwrite", options.overwrite, "Replace a recording that is there")
      ->needs(record);
  CLI::Option* ring =
      add_parsed(command, "--ring", "S", "Keep only the last S seconds, and save them on SIGUSR1",
                 [&](const std::string& text) { options.ring_s = parse_amount("--ring", text); });
  ring->needs(record);
  add_parsed(
      command, "--ring-memory", "MIB", "The most for each camera's ring (default 1024)",
      [&](const std::string& text) { options.ring_mib = parse_amount("--ring-memory", text); })
      ->needs(ring);
}

void add_resources(CLI::App& command, GrabOptions& options) {
  start_topic(command, "Device and memory");
  add_repeatable(command, "--device", "NAME", device_help, options.devices);
  command
      .add_option("--memory", options.memory,
                  "auto (default), mapped, write-combined, registered, managed, staged or host")
      ->type_name("KIND");
  add_parsed(command, "--buffers", "N",
             "Buffers in each camera's pool (default 8, and more to --record)",
             [&](const std::string& text) { options.buffers = parse_count("--buffers", text); });
}

void add_reporting(CLI::App& command, GrabOptions& options) {
  start_topic(command, "Summary and exit status");
  command.add_flag("--strict", options.strict,
                   "Exit with 3 if a frame was lost, incomplete or not kept, or a camera vanished");
  add_json(command, options.json);
}

}  // namespace cugrab::app
