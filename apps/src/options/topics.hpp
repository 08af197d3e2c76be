#pragma once

#include <CLI/CLI.hpp>

#include "../commands.hpp"

// Each function adds options that several commands share, under a heading of `--help`.
namespace cugrab::app {

inline constexpr const char* camera_help =
    "A serial number, name or IP address; sim; sim-gige; gentl:NAME; /dev/videoN;\n"
    "file:PATH, also a video; file:- for raw frames on standard input;\n"
    "rtsp://ADDRESS; gst:PIPELINE for a GStreamer pipeline without its sink.\n"
    "Default: the only camera connected";
inline constexpr const char* device_help = "auto (default), cpu, cuda or cuda:N";

// These are in camera_options.cpp.
void add_cameras(CLI::App& command, CameraOptions& options);
void add_format_corrections(CLI::App& command, GrabOptions& options);
void add_start_frame(CLI::App& command, CameraOptions& options);
void add_limits(CLI::App& command, GrabOptions& options);
void add_triggers(CLI::App& command, GrabOptions& options);
void add_synchronization(CLI::App& command, GrabOptions& options);
void add_matching(CLI::App& command, GrabOptions& options);
void add_transport(CLI::App& command, AcquisitionOptions& options);

// These are in processing_options.cpp.
void add_pipeline(CLI::App& command, GrabOptions& options);
void add_quality(CLI::App& command, SaveOptions& options);
void add_outputs(CLI::App& command, GrabOptions& options);
void add_recording(CLI::App& command, RecordOptions& options);
void add_resources(CLI::App& command, GrabOptions& options);
void add_reporting(CLI::App& command, GrabOptions& options);

}  // namespace cugrab::app
