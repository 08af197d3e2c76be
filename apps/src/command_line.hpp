#pragma once

#include <CLI/CLI.hpp>
#include <string>

#include "commands.hpp"
#include "network.hpp"

// Each function adds a command with its options and help. Parsing then fills the second argument.
namespace cugrab::app {

CLI::App* add_grab(CLI::App& app, GrabOptions& options);
CLI::App* add_snap(CLI::App& app, GrabOptions& options);
CLI::App* add_view(CLI::App& app, GrabOptions& options);
CLI::App* add_track(CLI::App& app, TrackOptions& options);
CLI::App* add_calibrate(CLI::App& app, CalibrateCommandOptions& options);
CLI::App* add_info(CLI::App& app, InfoOptions& options);
CLI::App* add_list(CLI::App& app, ListOptions& options);
CLI::App* add_features(CLI::App& app, FeaturesOptions& options);
CLI::App* add_reset(CLI::App& app, std::string& camera);
CLI::App* add_ip(CLI::App& app, IpOptions& options);
CLI::App* add_simulate(CLI::App& app, SimulateOptions& options);
CLI::App* add_doctor(CLI::App& app, DoctorOptions& options);
CLI::App* add_bench(CLI::App& app, BenchOptions& options);

}  // namespace cugrab::app
