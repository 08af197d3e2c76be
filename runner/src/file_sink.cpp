#include "cugrab/file_sink.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/existing_output.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/image_probe.hpp"
#include "cugrab/internal/stack_output.hpp"
#include "file_sink_state.hpp"

namespace cugrab {
namespace {

/// A deeper queue would only delay a stream whose encoder is too slow.
constexpr std::size_t most_queued_for_stream = 8;

/// Holds a file to the speed of its frames' times. A pause lasts a second at most, so that the run
/// can be stopped, and a source that has fallen behind does not catch up in a burst.
void keep_pace(std::optional<detail::Clock::time_point>& start, std::chrono::nanoseconds time) {
  const detail::Clock::time_point now = detail::Clock::now();
  const detail::Clock::time_point due =
      std::clamp(start ? *start + time : now, now, now + std::chrono::seconds(1));
  start = due - time;
  std::this_thread::sleep_until(due);
}

std::chrono::system_clock::time_point wall_clock_time(detail::Clock::time_point time) {
  return std::chrono::system_clock::now() - (detail::Clock::now() - time);
}

}  // namespace

FileSink::FileSink(std::string_view pattern, std::string_view output)
    : FileSink(pattern, output, {}) {}

FileSink::FileSink(std::string_view pattern, std::string_view output, const VideoOptions& video)
    : FileSink(pattern, output, video, {}) {}

FileSink::FileSink(std::string_view pattern, std::string_view output, const VideoOptions& video,
                   const SaveOptions& options)
    : state_(std::make_unique<detail::FileSinkState>(pattern, output, video, options)) {
  if (options.jpeg_quality) detail::require_jpeg_quality(*options.jpeg_quality);
  if (options.stack && !detail::can_be_stack(state_->name)) {
    throw InputError(fmt::format(
        "'{}' cannot be a stack. Name a .tif, .npy or .raw file, without a frame number.",
        pattern));
  }
}

FileSink::~FileSink() = default;

std::uint64_t FileSink::next_free_number() const { return detail::next_free_number(state_->name); }

void FileSink::continue_from(std::uint64_t first_number) {
  detail::OutputName& name = state_->name;
  if (state_->writer) {
    throw InputError(fmt::format(
        "call continue_from() before adding the sink for '{}' to a runner.", name.text()));
  }
  state_->next_number = first_number;
  state_->continues = true;
  if (name.is_numbered() || name.is_standard_output() || detail::is_growing_table(name)) return;
  const std::string path = detail::unused_path(name.path(0));
  if (path != name.path(0)) name = detail::OutputName::literal(path);
}

FileReport FileSink::report() const {
  FileReport report = state_->queue.report();
  report.pattern = state_->name.text();
  return report;
}

void FileSink::extend(Graph& graph) {
  if (state_->writer) {
    throw InputError(fmt::format("the sink for '{}' was added to a runner before. Make another.",
                                 state_->name.text()));
  }
  state_->writer.emplace(state_->name, state_->wanted_output, graph, state_->is_selective,
                         state_->saved_by_others, state_->save_options);
}

void FileSink::prepare(const Camera& camera, const Pipeline& pipeline) {
  if (!state_->writer) throw InputError("a FileSink needs extend() before prepare().");
  detail::ResultWriter& writer = *state_->writer;
  if (std::exchange(state_->continues, false)) writer.keep_existing_rows();
  state_->name.require_outside_played_folder(camera.info().id);
  writer.require_writable(pipeline);
  std::size_t limit = writer.takes_every_frame() ? detail::SaveQueue::limit_for(pipeline) : 1;
  if (writer.is_stream()) limit = std::min(limit, most_queued_for_stream);
  if (writer.is_video() && !state_->clock) {
    const detail::VideoClock clock(camera);
    state_->queue.set_encoder(writer.open_video(pipeline, state_->video_options, clock.rate_hz()));
    state_->clock = clock;
  }
  state_->queue.prepare(writer, limit);
  state_->most_held = limit;
  state_->waits_for_room = !camera.is_live();
}

void FileSink::take(const Frame& frame, const ResultLease& results) {
  if (state_->most_held == 0) {
    throw InputError("a FileSink takes results only between prepare() and finish().");
  }
  const std::uint64_t number = state_->next_number++;
  const auto time = state_->clock ? state_->clock->time_of(frame.info()) : std::chrono::seconds(0);
  if (state_->writer->is_stream() && state_->waits_for_room) {
    const std::optional<double> rate_hz = state_->video_options.rate_hz;
    keep_pace(state_->paced_start,
              rate_hz ? detail::from_seconds(static_cast<double>(number) / *rate_hz) : time);
  }
  if (!state_->is_selected && !state_->writer->is_table()) return;
  if (state_->writer->takes_every_frame()) {
    const detail::FrameLabel label{number, frame.info().id, wall_clock_time(frame.info().arrival)};
    state_->queue.submit({results, label, time}, state_->waits_for_room);
  } else {
    state_->last = results;
  }
}

void FileSink::finish() {
  if (state_->last) state_->queue.submit({std::exchange(state_->last, {})}, true);
  state_->most_held = 0;
  detail::FirstFailure failure;
  failure.attempt([&] { state_->queue.finish(); });
  if (state_->writer) failure.attempt([&] { state_->writer->finish(); });
  failure.rethrow_if_failed();
}

}  // namespace cugrab
