#include "../arguments.hpp"
#include "../command_line.hpp"
#include "cugrab/internal/video_output.hpp"
#include "option_kinds.hpp"
#include "service_options.hpp"
#include "topics.hpp"

// These are the commands that take frames.
namespace cugrab::app {
namespace {

void add_run(CLI::App& command, GrabOptions& options) {
  add_cameras(command, options.cameras);
  add_format_corrections(command, options);
  add_limits(command, options);
  add_pipeline(command, options);
  add_outputs(command, options);
  add_recording(command, options.record);
  add_triggers(command, options);
  add_synchronization(command, options);
  add_matching(command, options);
  add_resources(command, options);
  add_transport(command, options.acquisition);
  add_reporting(command, options);
  add_watching(command, options.service);
}

}  // namespace

CLI::App* add_snap(CLI::App& app, GrabOptions& options) {
  CLI::App& command =
      *app.add_subcommand("snap", "Save one picture, in colour if the camera has colour");
  options.pipeline = "none";
  options.frames = 1;
  options.save.as_picture = true;
  add_parsed(
      command, "file", "FILE", "A .png, .jpg, .tif, .pgm, .ppm, .npy or .raw file",
      [&](const std::string& text) {
        if (detail::is_video(text)) {
          throw InputError("snap saves one picture. For a video, use cugrab grab -p none -o FILE.");
        }
        options.outputs = {text};
      })
      ->required();
  add_cameras(command, options.cameras);
  add_format_corrections(command, options);
  add_start_frame(command, options.cameras);
  add_pipeline(command, options);
  start_topic(command, "Output");
  add_quality(command, options.save);
  add_triggers(command, options);
  add_resources(command, options);
  add_transport(command, options.acquisition);
  add_reporting(command, options);
  add_watching(command, options.service);
  command.footer("Example: cugrab snap -c sim --set ExposureTime=5000 picture.png");
  return &command;
}

CLI::App* add_grab(CLI::App& app, GrabOptions& options) {
  CLI::App& command = *app.add_subcommand("grab", "Acquire, process and save frames");
  add_run(command, options);
  command.footer(
      "Repeat -c for several cameras, numbered from 0. A value of --load, --set, --trigger,\n"
      "--from, --as, --byte-order, --signal or --device that starts with N: is for camera N "
      "alone.\n\n"
      "Example: cugrab grab -c sim --set Width=1920 -n 100 -o edges/%04d.png");
  return &command;
}

CLI::App* add_view(CLI::App& app, GrabOptions& options) {
  CLI::App& command = *app.add_subcommand("view", "Grab, with a live picture in a browser");
  options.pipeline = "none";
  ViewOptions& view = options.view.emplace();
  start_topic(command, "Live page");
  add_parsed(command, "--port", "N", "Default: 8080; 0 takes any that is free",
             [&](const std::string& text) { view.port = parse_port(text); });
  command
      .add_option("--listen", view.address,
                  "Default: 127.0.0.1. Any but loopback, such as 0.0.0.0, needs the printed token")
      ->type_name("ADDRESS");
  add_repeatable(command, "--allow-host", "NAME", "Another name that browsers call this machine",
                 view.hosts);
  command
      .add_option("--recordings", view.recordings,
                  "The folder for the recordings of the page's Record button. Default: recordings")
      ->type_name("FOLDER");
  add_run(command, options);
  command.footer("Example: cugrab view -c sim -p 'sobel' --listen 0.0.0.0");
  return &command;
}

CLI::App* add_track(CLI::App& app, TrackOptions& options) {
  using Text = const std::string&;
  CLI::App& command = *app.add_subcommand("track", "Follow beads in three dimensions");
  add_cameras(command, options.run.cameras);
  add_limits(command, options.run);
  start_topic(command, "Beads");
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
  start_topic(command, "Output");
  add_parsed(command, "--nm-per-pixel", "S", "Add x and y in nanometres",
             [&](Text text) { options.nm_per_pixel = parse_amount("--nm-per-pixel", text); });
  add_parsed(command, "--nm-per-plane", "S", "Add z in nanometres", [&](Text text) {
    options.nm_per_plane = parse_amount("--nm-per-plane", text);
  })->needs(table);
  add_parsed(command, "--draw", "FILE", "Save the first frame with the beads numbered",
             [&](Text text) { options.drawing = text; });
  add_parsed(command, "-o,--output", "FILE", "The trace as CSV, or - for standard output",
             [&](Text text) { options.output = text; });
  add_recording(command, options.run.record);
  add_resources(command, options.run);
  add_transport(command, options.run.acquisition);
  add_reporting(command, options.run);
  add_watching(command, options.run.service);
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
  start_topic(command, "Calibration");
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
  add_json(command, options.run.json);
  add_start_frame(command, options.run.cameras);
  add_triggers(command, options.run);
  add_format_corrections(command, options.run);
  start_topic(command, "Device and memory");
  add_repeatable(command, "--device", "NAME",
                 "Whose buffers take the frames: cpu (default), auto, cuda or cuda:N",
                 options.run.devices);
  add_transport(command, options.run.acquisition);
  command.footer("Example: cugrab calibrate flat -c sim --set Scene=Flat -o flat.tif");
  return &command;
}

}  // namespace cugrab::app
