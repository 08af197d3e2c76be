#include "command_line.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "arguments.hpp"
#include "console.hpp"
#include "cugrab/internal/stage_list.hpp"

namespace cugrab::app {
namespace {

template <class Handler>
CLI::Option* add_parsed(CLI::App& command, const char* names, const char* value, const char* help,
                        Handler handler) {
  return command.add_option_function<std::string>(names, handler, help)->type_name(value);
}

/// Adds an option that may be repeated, and that takes one value each time.
CLI::Option* add_repeatable(CLI::App& command, const char* names, const char* value,
                            const char* help, std::vector<std::string>& values) {
  return command.add_option(names, values, help)->type_name(value)->allow_extra_args(false);
}

CLI::Option* add_json(CLI::App& command, bool& json) {
  return command.add_flag("--json", json, "Print the result as one JSON value");
}

constexpr const char* camera_help =
    "A serial number, name or IP address; sim; sim-gige; gentl:NAME; /dev/videoN;\n"
    "file:PATH, also a video; file:- for raw frames on standard input;\n"
    "rtsp://ADDRESS; gst:PIPELINE for a GStreamer pipeline without its sink.\n"
    "Default: the only camera connected";
constexpr const char* device_help = "auto (default), cpu, cuda or cuda:N";

void add_cameras(CLI::App& command, CameraOptions& options) {
  add_repeatable(command, "-c,--camera", "CAMERA", camera_help, options.names);
  add_repeatable(command, "--load", "FILE", "Apply a .pfs settings file, before any --set",
                 options.files);
  command.add_flag("--lenient", options.lenient, "Warn of a file's bad lines, and apply the rest");
  add_repeatable(command, "--set", "NAME=VALUE",
                 "Set a GenICam feature; repeatable, applied in order", options.settings);
}

void add_limits(CLI::App& command, GrabOptions& options) {
  add_parsed(command, "-n,--frames", "N", "Stop after N frames or sets; a file loops to reach them",
             [&](const std::string& text) { options.frames = parse_count("--frames", text); });
  add_parsed(command, "--seconds", "S", "Stop after S seconds",
             [&](const std::string& text) { options.seconds = parse_amount("--seconds", text); });
}

void add_triggers(CLI::App& command, GrabOptions& options) {
  add_repeatable(command, "--trigger", "SOURCE", "Software, Action, an input such as Line1, or Off",
                 options.cameras.triggers);
  add_parsed(command, "--trigger-rate", "HZ", "How often Software or Action fires (default 10)",
             [&](const std::string& text) {
               options.trigger_rate_hz = std::max(1e-6, parse_amount("--trigger-rate", text));
             });
}

void add_synchronization(CLI::App& command, GrabOptions& options) {
  CLI::Option* ptp = command.add_flag("--ptp", options.sync.ptp,
                                      "Synchronize the cameras' clocks, and schedule the actions");
  add_parsed(command, "--ptp-timeout", "S", "Fail if PTP has not locked by then (default 60)",
             [&](const std::string& text) {
               options.sync.ptp_timeout_s = parse_amount("--ptp-timeout", text);
             })
      ->needs(ptp);
  add_parsed(command, "--action-lead", "MS",
             "How far ahead actions are scheduled (default 10 to 50)",
             [&](const std::string& text) {
               options.sync.action_lead_ms = parse_amount("--action-lead", text);
             })
      ->needs(ptp);
  CLI::Option* event =
      add_repeatable(command, "--event", "NAME", "Report a camera's event, such as ExposureEnd",
                     options.sync.events);
  command
      .add_option("--event-log", options.sync.event_log,
                  "Write those events to this JSON Lines file")
      ->type_name("FILE")
      ->needs(event);
}

void add_timing(CLI::App& command, GrabOptions& options) {
  add_limits(command, options);
  add_triggers(command, options);
  add_synchronization(command, options);
  CLI::Option* match = add_parsed(
      command, "--match", "BY", "Process only sets with a frame from each camera: time or count",
      [&](const std::string& text) {
        options.match = parse_choice<MatchBy>("--match", text, {"time", "count"});
      });
  add_parsed(
      command, "--match-tolerance", "MS", "How far apart a set's frames may be (default 5)",
      [&](const std::string& text) {
        options.matching.tolerance = std::chrono::ceil<std::chrono::nanoseconds>(
            std::chrono::duration<double, std::milli>(parse_amount("--match-tolerance", text)));
      })
      ->needs(match);
  command
      .add_flag("--synchronized-clocks", options.matching.synchronized_clocks,
                "The cameras share a clock, as with PTP")
      ->needs(match);
}

void add_format_corrections(CLI::App& command, GrabOptions& options) {
  add_repeatable(command, "--as", "FORMAT",
                 "Read the frames as this format, such as another Bayer phase", options.labels);
  add_repeatable(command, "--byte-order", "ORDER", "Of 16-bit samples: little (default) or big",
                 options.byte_orders);
}

void add_transport(CLI::App& command, AcquisitionOptions& options) {
  add_parsed(command, "--queue", "POLICY", "ordered (default), or latest to skip waiting frames",
             [&](const std::string& text) {
               options.queue = parse_choice<Queue>("--queue", text, {"ordered", "latest"});
             });
  command.add_flag_callback(
      "--no-reconnect", [&] { options.reconnect = false; }, "Fail when a camera vanishes");
  command.add_flag("--realtime", options.realtime, "Receive with real-time priority");
  add_parsed(command, "--receiver", "NAME", "Of GigE packets: auto (default), direct or aravis",
             [&](const std::string& text) {
               options.receiver =
                   parse_choice<ReceiverKind>("--receiver", text, {"auto", "direct", "aravis"});
             });
  command.add_flag("--packet-socket", options.packet_socket,
                   "Have Aravis receive GigE through a packet socket");
  add_parsed(
      command, "--usb-mode", "MODE", "auto (default), sync or async", [&](const std::string& text) {
        options.usb_mode = parse_choice<UsbMode>("--usb-mode", text, {"auto", "sync", "async"});
      });
}

/// Breaks text into lines of at most `width` characters, and starts each line with `indent`.
std::string wrapped(const std::string& text, const std::string& indent, std::size_t width) {
  std::string lines;
  std::string line = indent;
  std::istringstream words(text);
  for (std::string word; words >> word; line += word) {
    if (line == indent) continue;
    const bool fits = line.size() + 1 + word.size() <= width;
    line += fits ? ' ' : '\n';
    if (!fits) lines += std::exchange(line, indent);
  }
  return lines + line + '\n';
}

/// Only a stage's first line starts in the first column, which bash completion relies on.
std::string stages_help() {
  constexpr std::size_t width = 100;
  std::string help;
  for (const detail::StageDef& stage : detail::all_stages()) {
    help += (help.empty() ? "" : "\n") + detail::synopsis(stage) + '\n';
    help += wrapped(stage.summary, "    ", width);
    help += wrapped("Takes: " + stage.formats, "    ", width);
    for (const detail::OptionDef& option : stage.options) {
      std::string text = option.name + ": " + option.help;
      if (!option.example.empty())
        text += fmt::format(" Example: {}={}", option.name, option.example);
      help += wrapped(text, "      ", width);
    }
  }
  return help;
}

std::string pipeline_help() {
  std::string names;
  for (const detail::StageDef& stage : detail::all_stages()) {
    names += (names.empty() ? "" : ", ") + stage.name;
  }
  return wrapped("Stages joined by |, with options as name=value: " + names +
                     ". Default: sobel, and for view none.",
                 "", 85) +
         "Branches: demosaic | {small: resize width=320 height=240; input: tensor; stats}\n"
         "With several cameras, N:STAGES is for camera N alone";
}

void add_pipeline(CLI::App& command, GrabOptions& options) {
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

void add_recording(CLI::App& command, RecordOptions& options) {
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
  add_repeatable(command, "--device", "NAME", device_help, options.devices);
  command
      .add_option("--memory", options.memory,
                  "auto (default), mapped, write-combined, registered, managed, staged or host")
      ->type_name("KIND");
  add_parsed(command, "--buffers", "N",
             "Buffers in each camera's pool (default 8, and more to --record)",
             [&](const std::string& text) { options.buffers = parse_count("--buffers", text); });
  add_recording(command, options.record);
  add_transport(command, options.acquisition);
  command.add_flag("--strict", options.strict,
                   "Exit with 3 if a frame was lost, incomplete or not kept, or a camera vanished");
  add_json(command, options.json);
}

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

void add_run(CLI::App& command, GrabOptions& options) {
  add_cameras(command, options.cameras);
  add_timing(command, options);
  add_format_corrections(command, options);
  add_pipeline(command, options);
  add_repeatable(
      command, "-o,--output", "[NAME=]FILE",
      "A .png, .pgm, .ppm, .tif, .jpg, .npy or .raw file, or - for bytes on standard output.\n"
      "An .mp4 or .mkv file gets a video, and rtsp://HOST:PORT/NAME serves one.\n"
      "Stats, blobs and boxes go to .jsonl or .csv. Blobs and boxes are drawn on an image file.\n"
      "%04d numbers the frames; without it the file gets the last one. %c is the camera.\n"
      "Repeat it, with their names, for a pipeline's several outputs",
      options.outputs);
  add_video(command, options.video);
  add_decisions(command, options);
  add_resources(command, options);
}

}  // namespace

CLI::App* add_view(CLI::App& app, GrabOptions& options) {
  CLI::App& command = *app.add_subcommand("view", "Grab, with a live picture in a browser");
  options.pipeline = "none";
  ViewOptions& view = options.view.emplace();
  add_parsed(command, "--port", "N", "Default: 8080; 0 takes any that is free",
             [&](const std::string& text) { view.port = parse_port(text); });
  command
      .add_option("--listen", view.address,
                  "Default: 127.0.0.1. Any but loopback, such as 0.0.0.0, needs the printed token")
      ->type_name("ADDRESS");
  add_repeatable(command, "--allow-host", "NAME", "Another name that browsers call this machine",
                 view.hosts);
  add_run(command, options);
  command.footer("Example: cugrab view -c sim -p 'sobel' --listen 0.0.0.0");
  return &command;
}

CLI::App* add_grab(CLI::App& app, GrabOptions& options) {
  CLI::App& command = *app.add_subcommand("grab", "Acquire, process and save frames");
  add_run(command, options);
  command.footer(
      "Repeat -c for several cameras, numbered from 0. A value of --load, --set, --trigger,\n"
      "--as, --byte-order, --signal or --device that starts with N: is for camera N alone.\n\n"
      "Example: cugrab grab -c sim --set Width=1920 -n 100 -o edges/%04d.png");
  return &command;
}

CLI::App* add_track(CLI::App& app, TrackOptions& options) {
  using Text = const std::string&;
  CLI::App& command = *app.add_subcommand("track", "Follow beads in three dimensions");
  add_cameras(command, options.run.cameras);
  add_limits(command, options.run);
  TrackerOptions& tracker = options.tracker;
  command.add_option("--beads", options.beads, "A CSV file with x and y, or auto to find them")
      ->type_name("FILE")
      ->required();
  add_parsed(command, "--roi", "N", "The side of each bead's region (default 60)",
             [&](Text text) { tracker.region = parse_index("--roi", text); });
  add_parsed(command, "--iterations", "N", "Default: until the position settles",
             [&](Text text) { tracker.iterations = parse_index("--iterations", text); });
  CLI::Option* table = add_parsed(command, "--lut", "FILE", "A .radialzlut table, for z",
                                  [&](Text text) { options.table = text; });
  CLI::Option* make = add_parsed(command, "--make-lut", "FILE", "Make one from a focus stack",
                                 [&](Text text) { options.new_table = text; });
  add_parsed(command, "--frames-per-plane", "N", "Of that stack (default 1)", [&](Text text) {
    options.frames_per_plane = parse_count("--frames-per-plane", text);
  })->needs(make);
  command.add_flag("--follow,!--no-follow", tracker.follow,
                   "Move regions with their beads (default)");
  add_parsed(command, "--reference", "A,B", "Subtract these beads' movement; they count from 0",
             [&](Text text) {
               for (Text item : CLI::detail::split(text, ',')) {
                 tracker.references.push_back(parse_index("--reference", item));
               }
             })
      ->excludes(make);
  add_parsed(command, "--nm-per-pixel", "S", "Add x and y in nanometres",
             [&](Text text) { options.nm_per_pixel = parse_amount("--nm-per-pixel", text); });
  add_parsed(command, "--nm-per-plane", "S", "Add z in nanometres", [&](Text text) {
    options.nm_per_plane = parse_amount("--nm-per-plane", text);
  })->needs(table);
  add_parsed(command, "--draw", "FILE", "Save the first frame with the beads numbered",
             [&](Text text) { options.drawing = text; });
  add_parsed(command, "-o,--output", "FILE", "The trace as CSV, or - for standard output",
             [&](Text text) { options.output = text; });
  add_resources(command, options.run);
  command.footer("Example: cugrab track -c file:run1 --beads auto --draw beads.png -o trace.csv");
  return &command;
}

CLI::App* add_calibrate(CLI::App& app, CalibrateCommandOptions& options) {
  using Text = const std::string&;
  CLI::App& command =
      *app.add_subcommand("calibrate", "Make a dark, a flat or a map of defective pixels");
  add_parsed(command, "kind", "KIND",
             "dark, with the lens capped; flat, of an evenly lit surface; or defects, of either",
             [&](Text text) {
               options.kind =
                   parse_choice<CalibrationKind>("calibrate", text, {"dark", "flat", "defects"});
             })
      ->required();
  add_cameras(command, options.run.cameras);
  add_parsed(command, "-n,--frames", "N", "Average N frames (default 32); a file plays only once",
             [&](Text text) { options.run.frames = parse_count("--frames", text); });
  command
      .add_option("-o,--output", options.output,
                  "A .tif, .png, .npy, .pgm or .ppm file, for the stage flatfield or defects")
      ->type_name("FILE")
      ->required();
  command.add_flag("--one-row", options.one_row, "Average the rows too, for a line-scan camera");
  add_parsed(command, "--timeout", "S", "Fail after S seconds without a frame",
             [&](Text text) { options.timeout_s = parse_amount("--timeout", text); });
  add_triggers(command, options.run);
  add_format_corrections(command, options.run);
  add_repeatable(command, "--device", "NAME",
                 "Whose buffers take the frames: cpu (default), auto, cuda or cuda:N",
                 options.run.devices);
  add_transport(command, options.run.acquisition);
  add_json(command, options.run.json);
  command.footer("Example: cugrab calibrate flat -c sim --set Scene=Flat -o flat.tif");
  return &command;
}

CLI::App* add_features(CLI::App& app, FeaturesOptions& options) {
  CLI::App& command =
      *app.add_subcommand("features", "Show, set, load or save a camera's features");
  command.add_option("features", options.requests, "What to show or set; default: the whole tree")
      ->type_name("NAME[=VALUE]");
  add_cameras(command, options.cameras);
  CLI::Option* save = add_parsed(command, "--save", "FILE", "Write the settings to a .pfs file",
                                 [&](const std::string& text) { options.save = text; });
  command.add_flag("--braces", options.braces, "Save selectors in braces (file version 3.5)")
      ->needs(save);
  command.add_flag("--xml", options.xml, "Print the camera's GenICam description")
      ->excludes(add_json(command, options.json));
  command.footer("Example: cugrab features -c sim ExposureTime=2000 Gain --save line3.pfs");
  return &command;
}

CLI::App* add_list(CLI::App& app, ListOptions& options) {
  CLI::App& command = *app.add_subcommand("list", "Show the cameras on the network and on USB");
  add_json(command, options.json);
  return &command;
}

CLI::App* add_reset(CLI::App& app, std::string& camera) {
  CLI::App& command = *app.add_subcommand("reset", "Restart a camera");
  command.add_option("-c,--camera", camera, camera_help)->type_name("CAMERA");
  return &command;
}

CLI::App* add_ip(CLI::App& app, IpOptions& options) {
  CLI::App& command = *app.add_subcommand("ip", "Give a GigE camera an address");
  command.add_option("address", options.address, "The new address, with its prefix length")
      ->type_name("ADDRESS/PREFIX")
      ->required();
  command
      .add_option("-c,--camera", options.camera,
                  "A serial number, name, MAC address or IP address, also on the wrong subnet.\n"
                  "Default: the only GigE camera connected")
      ->type_name("CAMERA");
  command.add_flag("--persistent", options.persistent, "Keep the address when the camera restarts");
  add_json(command, options.json);
  command.footer("Example: cugrab ip -c 40012345 192.168.1.20/24 --persistent");
  return &command;
}

CLI::App* add_simulate(CLI::App& app, SimulateOptions& options) {
  CLI::App& command =
      *app.add_subcommand("simulate", "Serve a simulated GigE camera to other programs");
  command
      .add_option("--address", options.address,
                  "One of this machine's addresses; only its interface is served.\n"
                  "Default: 127.0.0.1. For more cameras, use 127.0.0.2 and so on")
      ->type_name("ADDRESS");
  add_repeatable(command, "--set", "NAME=VALUE",
                 "A feature that the camera starts with; repeatable, applied in order",
                 options.settings);
  add_json(command, options.json);
  command.footer("Example: cugrab simulate --set SimImages=parts/ --set SimPacketLoss=0.01");
  return &command;
}

CLI::App* add_doctor(CLI::App& app, DoctorOptions& options) {
  CLI::App& command = *app.add_subcommand("doctor", "Check this machine and say how to fix it");
  command.add_flag("--udev-rule", options.udev_rule, "Print the rule for USB3 Vision cameras")
      ->excludes(add_json(command, options.json));
  return &command;
}

CLI::App* add_bench(CLI::App& app, BenchOptions& options) {
  CLI::App& command = *app.add_subcommand("bench", "Measure this machine against baselines");
  command.add_option("--device", options.device, device_help)->type_name("NAME");
  add_repeatable(command, "--table", "NAME",
                 "Only paths, kernels, operations, pipelines, replay, start-up, beads, loop,\n"
                 "cameras, wire, managed, cpu or beads-cpu; wire-load, which takes two minutes;\n"
                 "or record, which writes gigabytes into this folder. Repeatable",
                 options.tables);
  command.add_option("--model", options.model, "The ONNX model for the table batches")
      ->type_name("FILE");
  command.add_flag("--quick", options.quick, "Take few samples, for a rough look");
  add_json(command, options.json);
  return &command;
}

}  // namespace cugrab::app
