#include "../arguments.hpp"
#include "option_kinds.hpp"
#include "topics.hpp"

namespace cugrab::app {

void add_cameras(CLI::App& command, CameraOptions& options) {
  start_topic(command, "Camera");
  add_repeatable(command, "-c,--camera", "CAMERA", camera_help, options.names);
  add_parsed(command, "--wait", "S",
             "Wait up to S seconds for a camera that is absent at the start",
             [&](const std::string& text) {
               options.wait_s = text == "0" ? 0 : parse_amount("--wait", text);
             });
  add_repeatable(command, "--load", "FILE", "Apply a .pfs settings file, before any --set",
                 options.files);
  command.add_flag("--lenient", options.lenient, "Warn of a file's bad lines, and apply the rest");
  add_repeatable(command, "--set", "NAME=VALUE",
                 "Set a GenICam feature; repeatable, applied in order", options.settings);
}

void add_format_corrections(CLI::App& command, GrabOptions& options) {
  start_topic(command, "Camera");
  add_repeatable(command, "--as", "FORMAT",
                 "Read the frames as this format, such as another Bayer phase", options.labels);
  add_repeatable(command, "--byte-order", "ORDER", "Of 16-bit samples: little (default) or big",
                 options.byte_orders);
}

void add_start_frame(CLI::App& command, CameraOptions& options) {
  start_topic(command, "Starting and stopping");
  add_repeatable(command, "--from", "N",
                 "Start a file, a recording or a video at its frame N, counted from 0",
                 options.start_frames);
}

void add_limits(CLI::App& command, GrabOptions& options) {
  add_start_frame(command, options.cameras);
  add_parsed(command, "-n,--frames", "N", "Stop after N frames or sets; a file loops to reach them",
             [&](const std::string& text) { options.frames = parse_count("--frames", text); });
  add_parsed(command, "--seconds", "S", "Stop after S seconds",
             [&](const std::string& text) { options.seconds = parse_amount("--seconds", text); });
}

void add_triggers(CLI::App& command, GrabOptions& options) {
  start_topic(command, "Triggers and events");
  add_repeatable(command, "--trigger", "SOURCE", "Software, Action, an input such as Line1, or Off",
                 options.cameras.triggers);
  add_parsed(command, "--trigger-rate", "HZ", "How often Software or Action fires (default 10)",
             [&](const std::string& text) {
               options.trigger_rate_hz = std::max(1e-6, parse_amount("--trigger-rate", text));
             });
}

void add_synchronization(CLI::App& command, GrabOptions& options) {
  start_topic(command, "Triggers and events");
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

void add_matching(CLI::App& command, GrabOptions& options) {
  start_topic(command, "Matching several cameras");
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

void add_transport(CLI::App& command, AcquisitionOptions& options) {
  start_topic(command, "Transport");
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

}  // namespace cugrab::app
