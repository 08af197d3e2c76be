#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "command_line.hpp"
#include "console.hpp"
#include "cugrab/version.hpp"
#include "exit_status.hpp"
#include "options/service_options.hpp"

namespace cugrab::app {
namespace {

Exit run(int argc, char** argv) {
  CLI::App app("Camera frames to the GPU, with no copy.", "cugrab");
  app.set_version_flag("--version", "cugrab " CUGRAB_VERSION_STRING);
  app.require_subcommand(0, 1);

  GrabOptions snap_options;
  const CLI::App* snap_command = add_snap(app, snap_options);
  GrabOptions grab_options;
  const CLI::App* grab_command = add_grab(app, grab_options);
  GrabOptions view_options;
  const CLI::App* view_command = add_view(app, view_options);
  TrackOptions track_options;
  const CLI::App* track_command = add_track(app, track_options);
  CalibrateCommandOptions calibrate_options;
  const CLI::App* calibrate_command = add_calibrate(app, calibrate_options);
  InfoOptions info_options;
  const CLI::App* info_command = add_info(app, info_options);
  ListOptions list_options;
  const CLI::App* list_command = add_list(app, list_options);
  FeaturesOptions features_options;
  const CLI::App* features_command = add_features(app, features_options);
  std::string camera_to_reset;
  const CLI::App* reset_command = add_reset(app, camera_to_reset);
  IpOptions ip_options;
  const CLI::App* ip_command = add_ip(app, ip_options);
  SimulateOptions simulate_options;
  const CLI::App* simulate_command = add_simulate(app, simulate_options);
  DoctorOptions doctor_options;
  const CLI::App* doctor_command = add_doctor(app, doctor_options);
  BenchOptions bench_options;
  const CLI::App* bench_command = add_bench(app, bench_options);
  add_config_files(app);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw InputError(fmt::format("{}. See 'cugrab {}--help'.", error.what(),
                                 chosen.empty() ? "" : chosen.front()->get_name() + " "));
  }
  if (*snap_command) return grab(snap_options);
  if (*grab_command) return grab(grab_options);
  if (*view_command) return grab(view_options);
  if (*track_command) return track(track_options);
  if (*calibrate_command) return make_calibration(calibrate_options);
  if (*info_command) return print_info(info_options);
  if (*list_command) return list(list_options);
  if (*features_command) return features(features_options);
  if (*ip_command) return set_address(ip_options);
  if (*simulate_command) return simulate(simulate_options);
  if (*doctor_command) return doctor(doctor_options);
  if (*bench_command) return bench(bench_options);
  if (!*reset_command) {
    throw InputError(
        "name a command: snap, grab, view, track, calibrate, info, list, features, reset, ip, "
        "simulate, doctor or bench. See 'cugrab --help'.");
  }
  reset_camera(camera_to_reset);
  note("The camera is restarting.\n");
  return Exit::done;
}

}  // namespace
}  // namespace cugrab::app

int main(int argc, char** argv) {
  // If a standard stream is closed, a file or a socket would take its number and get its text. What
  // takes its place here is read-only, so writing a result to it still fails.
  while (true) {
    const int descriptor = open("/dev/null", O_RDONLY);
    if (descriptor > STDERR_FILENO) close(descriptor);
    if (descriptor < 0 || descriptor > STDERR_FILENO) break;
  }
  // A closed pipe and a file size limit are handled where the write fails.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  cugrab::app::send_log_to_console();
  return cugrab::app::report_failures([&] { return cugrab::app::run(argc, argv); });
}
