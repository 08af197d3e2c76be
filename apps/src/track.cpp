#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "camera_setup.hpp"
#include "console.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/acquisition_counts.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/output_file.hpp"
#include "cugrab/internal/recording_output.hpp"
#include "exit_status.hpp"
#include "file_plan.hpp"
#include "grab_report.hpp"
#include "interrupt.hpp"
#include "progress.hpp"
#include "run_watch.hpp"
#include "track/bead_follower.hpp"
#include "track/trace_file.hpp"

namespace cugrab::app {
namespace {

std::vector<Device> open_devices(const std::vector<std::string>& names) {
  std::vector<Device> devices;
  devices.reserve(names.size());
  for (const std::string& name : names) devices.push_back(open_and_announce(name));
  if (devices.empty()) devices.push_back(open_and_announce("auto"));
  return devices;
}

FilePlan check_track_files(const TrackOptions& options) {
  FilePlan files(options.run);
  if (options.beads != "auto") files.add_input(options.beads);
  if (options.table) files.add_input(*options.table);
  for (const auto& output : {options.output, options.new_table, options.drawing}) {
    if (output) files.add_plain_output(*output);
  }
  files.require_separate();
  if (options.drawing) require_writable(*options.drawing, PixelFormat::rgb8);
  if (options.new_table) detail::OutputFile::require_creatable(*options.new_table);
  return files;
}

/// Carries out one `cugrab track`. The constructor finds every fault that can be known without a
/// frame.
class TrackCommand {
 public:
  explicit TrackCommand(const TrackOptions& options)
      : options_(options),
        trace_(options),
        camera_(open_camera(options.run.cameras, 0)),
        files_(check_track_files(options)),
        follower_(options) {
    if (const auto wanted = recording_options(options.run, 0)) recording_.emplace(*wanted, camera_);
    const std::vector<Device> devices = open_devices(options.run.devices);
    const FlowSetInfo needs = camera_.flow_set_info();
    follower_.prepare(camera_, devices);
    const std::size_t usual = recording_ ? detail::RecordingOutput::usual_buffers(camera_)
                                         : 4 * detail::usual_buffer_count;
    pool_.emplace(devices.front(), needs, options.run.buffers.value_or(usual),
                  parse_memory(options.run.memory));
    report_ = {{pool_->memory(), pool_->size()},
               {camera_.info().id, camera_.size(), camera_.format(), devices.front().info()}};
  }

  /// The frames that came before a failure are still tracked and recorded.
  void run(Interrupt& interrupt) {
    detail::FirstFailure failure;
    const bool has_failed = !failure.attempt([&] { acquire(interrupt); });
    failure.attempt([&] {
      while (follower_.in_flight() > 0) complete();
      if (follower_.builds_table() && !has_failed) write_table();
    });
    if (recording_) failure.attempt([&] { recording_->finish(has_failed); });
    failure.rethrow_if_failed();
  }

  [[nodiscard]] GrabReport report() {
    if (recording_) report_.recording = recording_->report();
    if (options_.output) report_.files = {trace_.report()};
    return combine({report_}, false);
  }

  void print(const GrabReport& report) const {
    nlohmann::ordered_json json = as_json(report);
    json["beads"] = follower_.bead_count();
    std::string text = summary(report) + fmt::format("Beads    {}", follower_.bead_count());
    for (const auto& [status, count] : statuses_) {
      json["statuses"][std::string(to_string(status))] = count;
      text += fmt::format("{} {} {}", status == statuses_.begin()->first ? "; in all frames" : ",",
                          count, to_string(status));
    }
    options_.run.json ? print_json(json) : print_text(options_.run, report, text + '\n');
  }

 private:
  void acquire(Interrupt& interrupt) {
    files_.warn_of_existing_outputs();
    if (recording_) recording_->start(camera_, pool_->size());
    progress_.add(camera_, until(options_.run));
    Acquisition acquisition(camera_, *pool_, until(options_.run), options_.run.acquisition);
    report_.start = detail::Clock::now();
    const std::exception_ptr failure = detail::failure_of([&] { follow(acquisition, interrupt); });
    acquisition.stop();
    update_counts(acquisition);
    report_.silence = silence_of(camera_, report_.frames);
    clear_status();
    if (failure) std::rethrow_exception(failure);
  }

  void update_counts(Acquisition& acquisition) {
    report_.elapsed = detail::Clock::now() - *report_.start;
    detail::copy_counts(acquisition, report_);
    report_.fps = static_cast<double>(report_.processed) /
                  std::chrono::duration<double>(report_.elapsed).count();
  }

  void attend_to_user(Acquisition& acquisition, Interrupt& interrupt) {
    if (interrupt.requested()) acquisition.finish();
    if (interrupt.take_user_signal() && recording_) recording_->save_ring();
    // A trace on the terminal would be mixed with the status line.
    if (options_.output != "-" && progress_.is_due()) {
      update_counts(acquisition);
      progress_.show(report());
    }
  }

  /// A file keeps a fixed number of frames in flight, so that its regions move alike in every run.
  void follow(Acquisition& acquisition, Interrupt& interrupt) {
    const std::size_t depth = std::min(follower_.max_in_flight(), pool_->size());
    FrameTimeout timeout(options_.run);
    StatusLog status_log(options_.run.service);
    std::uint64_t delivered = 0;
    while (trace_.has_reader()) {
      attend_to_user(acquisition, interrupt);
      const bool can_wait = follower_.in_flight() == 0 || !camera_.is_live();
      const WaitResult next = acquisition.wait_for(std::chrono::milliseconds(can_wait ? 50 : 0));
      if (next.status == WaitStatus::end) return;
      timeout.check(report_.id, delivered += next.frame ? 1 : 0);
      if (status_log.is_due()) {
        update_counts(acquisition);
        StatusLog::write(report());
      }
      if (next.frame && recording_) recording_->add(next.frame);
      if (next.frame) follower_.submit(next.frame);
      if (follower_.in_flight() == depth || (!can_wait && !next.frame)) complete();
    }
  }

  void complete() {
    const TrackedFrame frame = follower_.next();
    report_.latency.add(detail::Clock::now() - frame.info.arrival);
    ++report_.processed;
    for (const BeadPosition& bead : frame.beads) ++statuses_[bead.status];
    trace_.write(frame.info, frame.beads);
  }

  void write_table() const {
    if (report_.uncounted_gaps > 0) {
      throw CameraError(
          "frames of the focus stack may be missing, so its planes are not known. Take the stack "
          "again.");
    }
    write_bead_table(*options_.new_table, follower_.new_table());
  }

  const TrackOptions& options_;
  TraceFile trace_;
  Camera camera_;
  FilePlan files_;
  std::optional<FlowSetPool> pool_;
  std::optional<detail::RecordingOutput> recording_;
  BeadFollower follower_;
  CameraReport report_;
  Progress progress_;
  std::map<BeadStatus, std::uint64_t> statuses_;
};

}  // namespace

Exit track(const TrackOptions& options) {
  if (options.run.cameras.names.size() > 1) {
    throw InputError("track takes one camera. Run it once for each.");
  }
  Interrupt interrupt;
  TrackCommand command(options);
  const std::exception_ptr failure = detail::failure_of([&] { command.run(interrupt); });
  const GrabReport report = command.report();
  if (report.has_file_with(FileReport::Status::pipe_closed)) return Exit::done;
  if (!failure || report.cameras.front().processed > 0) command.print(report);
  if (failure) std::rethrow_exception(failure);
  return judge_run(report, options.run.strict, interrupt.requested());
}

}  // namespace cugrab::app
