#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace cugrab::detail {

/// Says what the times of a source's frames mean, which decides how the frames can be matched.
struct Timeline {
  enum class Origin {
    camera,   ///< The frames arrived as they were taken.
    pushed,   ///< A program pushed the frames, at a pace of its own, and none was missed.
    replay,   ///< A recording was recorded again, so only the timestamps are still the camera's.
    untimed,  ///< Nothing says when the frames were taken.
  };
  struct Span {
    std::chrono::steady_clock::time_point first;
    std::chrono::steady_clock::time_point last;
  };

  Origin origin = Origin::camera;
  /// Only a recording has this. It tells when the frames arrived in the run that was recorded.
  std::optional<Span> recorded{};
};

/// Locates a frame in a file, which may be playing in a loop.
struct PlayedPosition {
  std::uint64_t pass = 0;
  /// These are the same in each pass. A recording gives the values of the run that was recorded.
  std::uint64_t sequence = 0;
  std::optional<std::chrono::steady_clock::time_point> arrival{};
};

}  // namespace cugrab::detail
