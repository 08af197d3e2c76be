#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "cugrab/run_report.hpp"

// `grab`, `view` and `track` all report their runs in these forms.
namespace cugrab::app {

/// Says whether a run has ended without a single frame from its camera, and why.
enum class Silence { none, awaits_trigger, unexplained };

struct NamedPipeline {
  std::string text{};  ///< It is empty for a command that has no pipeline.
  bool is_default = false;
  bool differs = false;  ///< The run's cameras do not all have this pipeline.
};

/// Describes a camera and its device as they were before the run.
struct CameraDescription {
  std::string id;
  Size size;
  PixelFormat format{};
  DeviceInfo device{};
  NamedPipeline pipeline{};
};

/// Holds the last frame's statistics, boxes and blobs, each with the name of its output.
struct LastValues {
  std::vector<std::pair<std::string, ImageStats>> stats{};
  std::vector<std::pair<std::string, std::vector<DetectedObject>>> boxes{};
  std::vector<std::pair<std::string, BlobList>> blobs{};
};

/// Adds to a runner's report what only the command shows.
struct CameraReport : RunReport, CameraDescription {
  Silence silence = Silence::none;
  LastValues last{};
  std::optional<Provider> provider{};  ///< This provider runs the pipeline's first model.

  /// Returns the highest count of saved frames among the outputs.
  [[nodiscard]] std::uint64_t saved() const;
};

/// Describes what all the cameras of a run have done so far.
struct GrabReport {
  double seconds = 0;
  std::optional<std::uint64_t> sets;  ///< Sets are counted only with --match.
  std::vector<CameraReport> cameras;

  /// Returns the counts, rates and latencies of all cameras together.
  [[nodiscard]] CameraReport total() const;
  /// Returns whether a frame is missing, or may be, which fails a run under --strict.
  [[nodiscard]] bool misses_frames() const;
  [[nodiscard]] bool has_file_with(FileReport::Status status) const;
};

[[nodiscard]] GrabReport combine(std::vector<CameraReport> cameras, bool is_matched);

/// Returns a pipeline's text without its line breaks and indentation.
[[nodiscard]] std::string as_one_line(const std::string& pipeline);
[[nodiscard]] std::string status_line(const GrabReport& report);
[[nodiscard]] std::string summary(const GrabReport& report);
[[nodiscard]] nlohmann::ordered_json as_json(const CameraReport& camera);
[[nodiscard]] nlohmann::ordered_json as_json(const GrabReport& report);

/// Prints on standard output, or on standard error if JSON or the run's results go there.
void print_text(const GrabOptions& options, const GrabReport& report, const std::string& text);

}  // namespace cugrab::app
