#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "cugrab/acquisition.hpp"
#include "latency.hpp"

namespace cugrab::app {

/// What a run of `cugrab grab` has done so far.
struct GrabReport {
  Device device;
  Memory memory{};
  std::size_t buffers = 0;
  std::string camera;
  Size size;
  PixelFormat format{};
  std::optional<std::string> output;

  double seconds = 0;
  double fps = 0;
  Statistics frames{};
  std::uint64_t reconnects = 0;
  std::uint64_t saved = 0;
  std::uint64_t unsaved = 0;
  LatencyHistogram latency{};
};

[[nodiscard]] std::string status_line(const GrabReport& report);
[[nodiscard]] std::string summary(const GrabReport& report);
[[nodiscard]] nlohmann::ordered_json as_json(const GrabReport& report);

}  // namespace cugrab::app
