#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/bead_tracker.hpp"
#include "cugrab/calibrate.hpp"
#include "cugrab/file_sink.hpp"
#include "cugrab/frame_matcher.hpp"
#include "cugrab/pipeline.hpp"
#include "cugrab/video_options.hpp"

namespace cugrab::app {

enum class Exit {
  done = 0,
  failure = 1,
  bad_input = 2,
  frames_missing = 3,
};

/// With several cameras, a value that starts with "N:" is for camera N alone.
struct CameraOptions {
  std::vector<std::string> names;
  std::vector<std::string> files;
  std::vector<std::string> settings;
  std::vector<std::string> triggers;
  std::vector<std::string> start_frames;
  bool lenient = false;
  double wait_s = 0;
};

struct RecordOptions {
  std::optional<std::string> folder;
  bool overwrite = false;
  std::optional<double> ring_s;
  double ring_mib = 1024;
};

struct SyncOptions {
  bool ptp = false;
  double ptp_timeout_s = 60;
  std::optional<double> action_lead_ms;
  std::vector<std::string> events;
  std::optional<std::string> event_log;
};

struct ServiceOptions {
  std::optional<double> timeout_s;
  double status_interval_s = 60;
  bool continues = false;
};

struct ViewOptions {
  std::string address = "127.0.0.1";
  int port = 8080;
  std::vector<std::string> hosts;
  std::string recordings = "recordings";
};

/// `view` is `grab` with a web page, and `snap` is `grab` of one picture, so they take these too.
struct GrabOptions {
  CameraOptions cameras;
  std::optional<std::uint64_t> frames;
  std::optional<double> seconds;
  std::string pipeline = "sobel";  ///< This is for a camera that `pipelines` leaves out.
  std::vector<std::string> pipelines;
  PipelineOptions pipeline_options;
  bool explain = false;
  std::vector<std::string> outputs;
  VideoOptions video;
  SaveOptions save;
  std::vector<std::string> conditions;
  std::vector<std::string> signals;
  std::vector<std::string> labels;
  std::vector<std::string> byte_orders;
  std::vector<std::string> devices;
  std::string memory = "auto";
  std::optional<std::size_t> buffers;
  RecordOptions record;
  std::optional<ViewOptions> view;
  AcquisitionOptions acquisition;
  std::optional<double> trigger_rate_hz;
  SyncOptions sync;
  ServiceOptions service;
  std::optional<MatchBy> match;
  MatchOptions matching;
  bool strict = false;
  bool json = false;
};

struct TrackOptions {
  GrabOptions run;
  std::string beads;
  TrackerOptions tracker;
  std::optional<std::string> table;
  std::optional<std::string> new_table;
  std::uint64_t frames_per_plane = 1;
  std::optional<double> nm_per_pixel;
  std::optional<double> nm_per_plane;
  std::optional<std::string> drawing;
  std::optional<std::string> output;
};

struct CalibrateCommandOptions {
  GrabOptions run;
  CalibrationKind kind = CalibrationKind::dark;
  std::string output;
  bool one_row = false;
  std::optional<double> timeout_s;
};

struct FeaturesOptions {
  CameraOptions cameras;
  std::vector<std::string> requests;
  std::optional<std::string> save;
  bool braces = false;
  bool xml = false;
  bool json = false;
};

struct InfoOptions {
  std::string path;
  bool json = false;
};

struct ListOptions {
  bool json = false;
};

struct DoctorOptions {
  bool udev_rule = false;
  bool json = false;
};

struct BenchOptions {
  std::string device = "auto";
  std::vector<std::string> tables;  ///< An empty list means all tables.
  bool quick = false;
  bool json = false;
  std::string model{};
};

Exit grab(const GrabOptions& options);
Exit track(const TrackOptions& options);
Exit make_calibration(const CalibrateCommandOptions& options);
Exit features(const FeaturesOptions& options);
Exit print_info(const InfoOptions& options);
Exit list(const ListOptions& options);
Exit doctor(const DoctorOptions& options);
Exit bench(const BenchOptions& options);

}  // namespace cugrab::app
