#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cugrab/acquisition.hpp"
#include "cugrab/pipeline.hpp"
#include "latency.hpp"

namespace cugrab::app {

struct TapeReport {
  std::vector<std::string> folders;
  std::uint64_t recorded = 0;
  std::uint64_t unrecorded = 0;
};

struct FileReport {
  std::string name;
  std::uint64_t saved = 0;
};

struct CameraReport {
  std::string id;
  Size size;
  PixelFormat format{};
  DeviceInfo device;
  Memory memory{};
  std::size_t buffers = 0;
  std::vector<FileReport> files{};

  std::optional<std::chrono::steady_clock::time_point> start{};
  double fps = 0;
  FrameCounts frames{};
  std::uint64_t unmatched = 0;
  std::uint64_t unsaved = 0;
  TapeReport tape{};
  LatencyHistogram latency{};
  bool is_connected = true;
  std::string news{};                                             ///< The last event's message.
  std::vector<std::pair<std::string, ImageStats>> stats{};        ///< By name, of the last frame.
  std::vector<std::pair<std::string, std::vector<Box>>> boxes{};  ///< Likewise.
  std::optional<Provider> provider{};                             ///< Of the first model.
  std::vector<StepInfo> steps{};                                  ///< With --explain or --profile.

  /// To the file that has the most.
  [[nodiscard]] std::uint64_t saved() const;
};

/// What a run of `cugrab grab` has done so far.
struct GrabReport {
  double seconds = 0;
  std::optional<std::uint64_t> sets;  ///< With --match.
  std::vector<CameraReport> cameras;

  /// The counts, rates and latencies of all cameras together.
  [[nodiscard]] CameraReport total() const;
  /// What --strict asks.
  [[nodiscard]] bool misses_frames() const;
};

[[nodiscard]] std::string status_line(const GrabReport& report);
[[nodiscard]] std::string summary(const GrabReport& report);
[[nodiscard]] nlohmann::ordered_json as_json(const ImageStats& stats);
[[nodiscard]] nlohmann::ordered_json as_json(const CameraReport& camera);
[[nodiscard]] nlohmann::ordered_json as_json(const GrabReport& report);

}  // namespace cugrab::app
