#include "cugrab/progress_meter.hpp"

#include <algorithm>
#include <string>

#include "cugrab/error.hpp"
#include "cugrab/internal/source.hpp"
#include "cugrab/internal/video_reader.hpp"

namespace cugrab {
namespace {

using FrameTotal = std::optional<std::uint64_t>;

FrameTotal frames_of_video(const std::string& path, std::uint64_t first) {
  try {
    const std::uint64_t frames = detail::measure_video_file(path).frames;
    return frames - std::min(frames, first);
  } catch (const Error&) {
    return std::nullopt;  // The run finds the same fault, and reports it.
  }
}

std::future<FrameTotal> count_file_frames(const Camera& camera) {
  FrameTotal length;
  detail::with_source(camera, [&](const detail::Source& source) { length = source.length(); });
  // A video is the only source that has a first frame and does not know its length.
  if (!length && camera.has_feature("StartFrame")) {
    const std::string& id = camera.info().id;
    return std::async(std::launch::async, frames_of_video, id.substr(id.find(':') + 1),
                      camera.get<std::uint64_t>("StartFrame"));
  }
  std::promise<FrameTotal> known;
  known.set_value(length);
  return known.get_future();
}

}  // namespace

ProgressMeter::ProgressMeter(const Camera& camera, const Until& until) : until_(until) {
  if (!until.frame_count && !until.duration && !camera.is_live()) {
    file_frames_ = count_file_frames(camera);
  }
}

std::optional<RunProgress> ProgressMeter::measure(const RunReport& report) const {
  std::optional<double> fraction;
  // The run ends at the limit that is nearest.
  const auto consider = [&](auto done, auto all) {
    const double share = all > 0 ? static_cast<double>(done) / static_cast<double>(all) : 1;
    fraction = std::clamp(share, fraction.value_or(0), 1.0);
  };
  if (until_.frame_count) consider(report.processed, *until_.frame_count);
  if (until_.duration && *until_.duration != std::chrono::nanoseconds::max()) {
    consider(report.elapsed.count(), until_.duration->count());
  }
  if (file_frames_.valid() &&
      file_frames_.wait_for(std::chrono::seconds(0)) == std::future_status::ready &&
      file_frames_.get()) {
    consider(report.processed + report.unmatched + report.frames.incomplete, *file_frames_.get());
  }
  if (!fraction) return std::nullopt;
  RunProgress progress{*fraction};
  if (*fraction > 0) progress.time_left = report.elapsed * ((1 - *fraction) / *fraction);
  return progress;
}

}  // namespace cugrab
