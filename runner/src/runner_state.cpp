#include "cugrab/internal/runner_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "cugrab/internal/band_reader.hpp"
#include "cugrab/internal/early_start.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/pipeline_sets.hpp"
#include "cugrab/internal/real_format.hpp"
#include "cugrab/internal/write_log.hpp"

namespace cugrab::detail {

RunnerState::RunnerState(Camera camera, Device device, Graph graph, RunnerOptions options)
    : camera_(std::move(camera)),
      device_(std::move(device)),
      graph_(std::move(graph)),
      options_(std::move(options)) {
  if (options_.recording) recording_.emplace(*options_.recording, camera_);
  if (options_.save_if) {
    decider_.emplace(*options_.save_if, options_.signals, graph_, camera_, device_);
  } else if (!options_.signals.empty()) {
    throw InputError("a signal needs a condition to follow. Set save_if too.");
  }
  // A second frame in flight would be older than the latest frame by the time that it is done.
  if (options_.acquisition.queue == Queue::latest) options_.pipeline.depth = 1;
}

void RunnerState::add(std::shared_ptr<ResultSink> sink) {
  if (pool_) throw InputError("the runner is already prepared. Add its sinks before that.");
  sinks_.add(std::move(sink), graph_, decider_.has_value());
}

void RunnerState::plan(const ImageSpec& frame) {
  PipelineOptions options = options_.pipeline;
  options.read_as = real_format(frame.format, options_);
  if (graph_.outputs().empty()) return;
  std::optional<Pipeline> pipeline;
  try {
    pipeline.emplace(device_, frame, graph_, options);
  } catch (const InputError&) {
    if (bit_depth(*options.read_as) != 0) throw;
    throw InputError(
        ErrorCode::unknown_format,
        fmt::format("no stage takes the pixel format {} ({}). Set another, or save the raw bytes.",
                    to_string(camera_.get("PixelFormat")), to_string(frame.format)));
  }
  if (pipeline_) take_over_pairs(*pipeline, *pipeline_);
  if (decider_) decider_->require_colours(graph_, *pipeline, options);
  sinks_.prepare(camera_, *pipeline);
  // The pool frees nothing, so that a sink which keeps results in batches causes no allocation
  // after its first batch.
  if (!sinks_.empty() || decider_) {
    results_.emplace(device_, pipeline->outputs(), std::numeric_limits<std::size_t>::max());
  }
  pipeline_ = std::move(pipeline);
}

void RunnerState::prepare() {
  if (pool_) return;
  plan(camera_.spec());
  if (pipeline_) {
    const std::vector<std::string>& warnings = pipeline_->warnings();
    for (const std::string& text : warnings) write_log(LogLevel::warning, text);
    for (const std::string& text : pipeline_->models()) {
      if (std::count(warnings.begin(), warnings.end(), text) == 0) write_log(LogLevel::info, text);
    }
  }
  allocate();
}

void RunnerState::allocate() {
  std::vector<StepInfo> steps;
  if (pipeline_) steps = pipeline_->steps();
  const Memory memory = options_.pipeline.memory;
  const FlowSetInfo needs = camera_.flow_set_info();
  const std::size_t usual =
      recording_ ? RecordingOutput::usual_buffers(camera_) : usual_buffer_count;
  FlowSetPool pool(device_, needs, options_.buffers.value_or(usual), memory);
  // The two further results are for the frame at hand and for a sink that keeps the latest. A later
  // plan reserves nothing, because a folder of images may change its size with every frame.
  if (results_) results_->reserve(sinks_.most_held() + 2);
  in_flight_.resize(pipeline_ ? options_.pipeline.depth : 1);
  pool_.emplace(std::move(pool));

  const std::lock_guard lock(mutex_);
  report_.steps = std::move(steps);
  report_.buffers = pool_->size();
  report_.memory = pool_->memory();
  if (memory == Memory::automatic && device_.is_gpu() && pipeline_) {
    // A pool that is made of a driver's buffers is registered.
    const Memory in_place = report_.memory == Memory::registered ? report_.memory : Memory::mapped;
    report_.memory = pipeline_->uploads() ? Memory::staged : in_place;
  }
}

std::string RunnerState::explain() {
  prepare();
  return pipeline_ ? pipeline_->explain() : "No plan: the frames are neither changed nor saved.\n";
}

void RunnerState::pair_models(const std::vector<RunnerState*>& runners) {
  std::vector<Pipeline*> pipelines;
  for (RunnerState* runner : runners) {
    runner->prepare();
    if (runner->pipeline_) pipelines.push_back(&*runner->pipeline_);
  }
  pair_among(pipelines);
}

void RunnerState::open_recording() {
  if (recording_) recording_->start(camera_, pool_->size());
}

Acquisition& RunnerState::start(const Until& until, const std::function<void()>& when_ready) {
  if (pipeline_) prepare_models(*pipeline_);
  const bool is_first = !report_.start;  // Only this thread writes the start.
  if (decider_ && is_first) decider_->start();
  AcquisitionOptions options = options_.acquisition;
  options.on_event = [this](const CameraEvent& event) { on_event(event); };
  options.start_later = true;
  Acquisition acquisition(camera_, *pool_, until, options);
  if (when_ready) when_ready();
  acquisition.start();
  const std::lock_guard lock(mutex_);
  if (is_first) report_.start = Clock::now();
  settled_.notify_all();
  if (is_stopped_) acquisition.finish();
  return acquisition_.emplace(std::move(acquisition));
}

void RunnerState::on_event(const CameraEvent& event) {
  const bool is_back = event.kind == CameraEvent::Kind::reconnected;
  {
    const std::lock_guard lock(mutex_);
    if (is_back || event.kind == CameraEvent::Kind::disconnected) report_.is_connected = is_back;
    report_.last_event = event.message;
  }
  if (options_.acquisition.on_event) return options_.acquisition.on_event(event);
  write_log(is_back ? LogLevel::info : LogLevel::warning, event.message);
}

void RunnerState::process(Acquisition& acquisition) {
  const BandReader start_early = [this](const ArrivedRows& band) {
    start_on_band(*pipeline_, band);
  };
  const auto await_frame = [&] {
    return pipeline_ ? wait_reading_bands(acquisition, std::nullopt, start_early).frame
                     : acquisition.next();
  };
  while (true) {
    Frame frame = has_frames_in_flight() ? acquisition.wait_for(std::chrono::seconds(0)).frame
                                         : await_frame();
    if (!frame && !has_frames_in_flight()) return;
    const bool has_another = static_cast<bool>(frame);
    if (has_another) {
      record(frame);
      submit(std::move(frame));
    }
    if (!has_another || !pipeline_ || pipeline_->is_full()) complete();
  }
}

void RunnerState::record(const Frame& frame) {
  if (recording_) recording_->add(frame);
  switched_recording_.add(frame);
}

void RunnerState::start_recording(const std::filesystem::path& folder) {
  if (recording_ && !recording_->is_ring()) throw InputError("the whole run is being recorded.");
  std::unique_lock lock(mutex_);
  if (end_) throw CameraError("the run is over, so there is nothing to record.");
  const std::size_t buffers = report_.buffers;
  lock.unlock();
  switched_recording_.start(folder, camera_, buffers);
}

void RunnerState::submit(Frame frame) {
  if (pipeline_ && frame.spec() != pipeline_->input()) {
    while (has_frames_in_flight()) complete();
    plan(frame.spec());
  }
  if (pipeline_) pipeline_->submit(frame);
  in_flight_[submitted_++ % in_flight_.size()] = std::move(frame);
}

ResultLease RunnerState::await_results() {
  if (!pipeline_) return {};
  try {
    // The spare results are fetched while the device is still working.
    ResultLease lease = results_ ? results_->take() : ResultLease();
    Results& finished = pipeline_->next();
    if (lease) std::swap(*lease, finished);
    return lease;
  } catch (...) {
    // The sinks number frames by counting them, so no frame may follow a missing one.
    completed_ = submitted_;
    throw;
  }
}

void RunnerState::complete() {
  const Frame frame = std::move(in_flight_[completed_++ % in_flight_.size()]);
  const ResultLease results = await_results();
  count_result(frame.info().arrival);
  // A frame that cannot be judged is saved, and only then does the run fail.
  bool is_selected = true;
  FirstFailure failure;
  if (decider_) failure.attempt([&] { is_selected = decider_->decide(frame, results); });
  failure.attempt([&] { sinks_.deliver(frame, results, is_selected); });
  failure.rethrow_if_failed();
  if (has_broken_file()) stop();
}

void RunnerState::count_result(Clock::time_point arrival) {
  using Seconds = std::chrono::duration<double>;
  const Clock::time_point done = Clock::now();
  const std::lock_guard lock(mutex_);
  const std::uint64_t earlier = report_.processed++;
  if (earlier == 0) first_result_ = done;
  report_.latency.add(done - arrival);
  report_.fps = earlier == 0 ? 1 / Seconds(done - *report_.start).count()
                             : static_cast<double>(earlier) / Seconds(done - first_result_).count();
}

void RunnerState::set_unmatched(std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  report_.unmatched = count;
}

void RunnerState::close(Clock::time_point end) {
  // The acquisition outlives the lock, because destroying it waits for a thread that may be in
  // on_event().
  std::optional<Acquisition> ended;
  const std::lock_guard lock(mutex_);
  end_ = end;
  if (restart_) {
    const CameraError too_late("the run has ended before the camera could be restarted.");
    restart_->done.set_exception(std::make_exception_ptr(too_late));
    restart_.reset();
  }
  settled_.notify_all();
  if (!acquisition_) return;
  acquisition_->stop();
  count_frames(report_);
  ended.swap(acquisition_);
}

void RunnerState::finish(bool has_failed) {
  FirstFailure failure;
  while (has_frames_in_flight()) failure.attempt([&] { complete(); });
  in_flight_.clear();
  if (pipeline_ && options_.pipeline.profile) {
    failure.attempt([&] {
      std::vector<StepInfo> steps = pipeline_->steps();
      const std::lock_guard lock(mutex_);
      report_.steps = std::move(steps);
    });
  }
  if (decider_) failure.attempt([&] { decider_->finish(); });
  failure.attempt([&] { sinks_.finish(); });
  failure.attempt([&] { switched_recording_.stop(); });
  if (recording_) failure.attempt([&] { recording_->finish(has_failed || has_failed_outside_); });
  failure.rethrow_if_failed();
}

void RunnerState::stop() noexcept {
  const std::lock_guard lock(mutex_);
  is_stopped_ = true;
  if (acquisition_) acquisition_->finish();
}

void RunnerState::stop_after_failure() noexcept {
  has_failed_outside_ = true;
  stop();
}

bool RunnerState::is_running() {
  const std::lock_guard lock(mutex_);
  return acquisition_ || restart_;
}

bool RunnerState::is_connected() {
  const std::lock_guard lock(mutex_);
  return report_.is_connected;
}

RunReport RunnerState::report() {
  std::unique_lock lock(mutex_);
  RunReport report = report_;
  if (acquisition_) count_frames(report);
  if (report.start) report.elapsed = end_.value_or(Clock::now()) - *report.start;
  lock.unlock();

  if (recording_) report.recording = recording_->report();
  switched_recording_.add_counts(report.recording);
  if (decider_) decider_->add_counts(report);
  report.files = sinks_.file_reports();
  for (const FileReport& file : report.files) {
    report.unsaved = std::max(report.unsaved, file.unsaved);
  }
  return report;
}

std::optional<std::filesystem::path> RunnerState::save_ring() {
  if (recording_ && recording_->is_ring()) return recording_->save_ring();
  throw InputError("the runner has no ring. Give its recording a ring_length.");
}

}  // namespace cugrab::detail
