#pragma once

#include <chrono>
#include <cstdint>
#include <future>
#include <optional>

#include "cugrab/run_report.hpp"

namespace cugrab {

struct RunProgress {
  double fraction = 0;  ///< This share of the run is done, from 0 to 1.
  /// The estimate assumes the mean rate so far. It is empty until there is a rate.
  std::optional<std::chrono::duration<double>> time_left{};
};

/// Tells how far a run is from its limit, or from the end of its file. It is safe from any thread.
class ProgressMeter {
 public:
  /// Pass the camera after its features are set, and the limit that the run will get. If a video
  /// plays to its end, a thread counts its frames, and the destructor waits for that thread.
  ProgressMeter(const Camera& camera, const Until& until);

  /// Returns nothing if the end is not known, as for a live camera without a limit.
  [[nodiscard]] std::optional<RunProgress> measure(const RunReport& report) const;

 private:
  Until until_;
  /// This is the number of frames that a file has left to play, if the run has no limit.
  std::shared_future<std::optional<std::uint64_t>> file_frames_;
};

}  // namespace cugrab
