#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "action_triggers.hpp"
#include "camera_run.hpp"
#include "camera_setup.hpp"
#include "camera_wait.hpp"
#include "console.hpp"
#include "cugrab/internal/existing_output.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/graph_files.hpp"
#include "cugrab/internal/matching.hpp"
#include "cugrab/internal/runner_state.hpp"
#include "cugrab/internal/thread_group.hpp"
#include "cugrab/internal/video_writer.hpp"
#include "event_log.hpp"
#include "exit_status.hpp"
#include "file_plan.hpp"
#include "interrupt.hpp"
#include "progress.hpp"
#include "run_watch.hpp"
#include "software_triggers.hpp"
#include "view/routes.hpp"

namespace cugrab::app {
namespace {

/// Carries out one `cugrab grab` or `cugrab view`. The constructor finds every fault that can be
/// known before the cameras start.
class GrabCommand {
 public:
  explicit GrabCommand(const GrabOptions& options) : options_(options), files_(options) {
    const std::vector<CameraPipeline> pipelines = camera_pipelines(options);
    if (options.record.folder && !options.conditions.empty()) {
      complain("warning: --record keeps every frame, despite --save-if.");
    }
    if (options.view) listener_.emplace(options.view->address, options.view->port);
    for (std::size_t i = 0; i < pipelines.size(); ++i) cameras_.emplace_back(options, pipelines, i);
    check_files(pipelines);
    triggers_.emplace(options, cameras_);
    actions_.emplace(options, cameras_);
    events_.emplace(options, cameras_);
    require_matchable();
    prepare_runners();
    warn_of_links();
  }

  [[nodiscard]] std::string explain() const {
    std::string text;
    for (std::size_t i = 0; i < runners_.size(); ++i) {
      if (i > 0) text += '\n';
      if (const NamedPipeline own = cameras_[i].report().pipeline; own.differs) {
        text += fmt::format("Camera {}: {}\n", i, as_one_line(own.text));
      }
      text += runners_[i]->explain();
    }
    return text;
  }

  /// The runners work on other threads, while this thread attends to signals and to the terminal.
  void run(Interrupt& interrupt) {
    if (!lock_clocks(options_, cameras_, interrupt)) return;
    if (!options_.service.continues) files_.warn_of_existing_outputs();
    // The page's address is announced only when the recordings are known to work.
    for (Runner* runner : runners_) detail::Internals::state(*runner).open_recording();
    std::unique_ptr<HttpServer> server;
    if (listener_) server = serve_page(*listener_, *options_.view, cameras_);
    announce_streams();
    for (Runner* runner : runners_) progress_.add(runner->camera(), until(options_));

    detail::ThreadGroup threads;
    threads.add_worker([this] { run_together(runners_, until(options_), match_options()); });
    const std::exception_ptr failure = detail::failure_of([&] { watch(threads, interrupt); });
    if (failure) stop_after_failure();
    const std::exception_ptr run_failure = detail::failure_of([&] { threads.join(); });
    const std::exception_ptr log_failure = detail::failure_of([&] { events_->finish(); });
    for (const std::exception_ptr& each : {run_failure, failure, log_failure}) {
      if (each) std::rethrow_exception(each);
    }
  }

  [[nodiscard]] GrabReport report() const {
    std::vector<CameraReport> reports;
    reports.reserve(cameras_.size());
    for (const CameraRun& camera : cameras_) reports.push_back(camera.report());
    return combine(std::move(reports), options_.match.has_value());
  }

  [[nodiscard]] GrabReport final_report() {
    std::vector<CameraReport> reports;
    reports.reserve(cameras_.size());
    for (CameraRun& camera : cameras_) reports.push_back(camera.final_report());
    GrabReport report = combine(std::move(reports), options_.match.has_value());
    progress_.warn(report);
    return report;
  }

 private:
  void check_files(const std::vector<CameraPipeline>& pipelines) {
    for (const CameraPipeline& each : pipelines) {
      for (const std::string& path : detail::files_read_by(each.graph)) files_.add_input(path);
    }
    for (const CameraRun& camera : cameras_) {
      for (const SavedOutput& file : camera.files()) {
        if (!detail::is_rtsp_address(file.name.text())) files_.add_output(file.name);
      }
    }
    if (options_.sync.event_log) files_.add_plain_output(*options_.sync.event_log);
    files_.require_separate();
  }

  void require_matchable() {
    if (!options_.match) return;
    if (cameras_.size() < 2) throw InputError("--match needs several cameras. Give -c for each.");
    std::vector<const Camera*> cameras;
    cameras.reserve(cameras_.size());
    for (CameraRun& each : cameras_) cameras.push_back(&each.camera());
    detail::require_matchable(cameras, *match_options());
  }

  [[nodiscard]] std::optional<MatchOptions> match_options() const {
    if (!options_.match) return std::nullopt;
    MatchOptions options = options_.matching;
    options.by = *options_.match;
    if (options_.sync.ptp) options.synchronized_clocks = true;
    return options;
  }

  /// All outputs of all cameras count on from one number, so that equal numbers still belong
  /// together.
  [[nodiscard]] std::optional<std::uint64_t> continued_number() const {
    if (!options_.service.continues) return std::nullopt;
    std::uint64_t next = 0;
    for (const CameraRun& camera : cameras_) {
      for (const SavedOutput& file : camera.files()) {
        next = std::max(next, detail::next_free_number(file.name));
      }
    }
    if (next > 0) complain(fmt::format("continuing from frame number {}.", next));
    return next;
  }

  void prepare_runners() {
    const std::optional<std::uint64_t> first_number = continued_number();
    std::map<std::string, Device> devices;
    for (std::size_t i = 0; i < cameras_.size(); ++i) {
      const std::vector<std::string> chosen = values_for(options_.devices, i, cameras_.size());
      const std::string name = chosen.empty() ? "auto" : chosen.back();
      if (devices.count(name) == 0) devices.emplace(name, open_and_announce(name));
      cameras_[i].prepare(
          devices.at(name), [this, i](const CameraEvent& event) { print_event(i, event); },
          first_number);
      runners_.push_back(&cameras_[i].runner());
    }
  }

  void announce_streams() const {
    for (const CameraRun& camera : cameras_) {
      for (const SavedOutput& file : camera.files()) {
        if (detail::is_rtsp_address(file.name.text())) complain("serving " + file.name.path(0));
      }
    }
  }

  void warn_of_links() {
    std::vector<const Camera*> cameras;
    cameras.reserve(runners_.size());
    for (Runner* runner : runners_) cameras.push_back(&runner->camera());
    link_warnings_ = link_warnings(cameras);
    for (const std::string& warning : link_warnings_) complain("warning: " + warning);
  }

  void print_event(std::size_t index, const CameraEvent& event) const {
    if (std::count(link_warnings_.begin(), link_warnings_.end(), event.message) > 0) return;
    complain(fmt::format(
        "{}{}{}", cameras_.size() > 1 ? fmt::format("[{}] ", index) : "",
        event.kind == CameraEvent::Kind::reconnected ? "" : "warning: ", event.message));
  }

  void watch(detail::ThreadGroup& threads, Interrupt& interrupt) {
    bool is_triggering = false;
    bool is_stopping = false;
    std::vector<FrameTimeout> timeouts(cameras_.size(), FrameTimeout(options_));
    StatusLog status_log(options_.service);
    while (threads.is_busy_after(std::chrono::milliseconds(20))) {
      if (!is_triggering &&
          std::all_of(runners_.begin(), runners_.end(), std::mem_fn(&Runner::is_running))) {
        triggers_->start(threads);
        actions_->start(threads);
        is_triggering = true;
      }
      // Only a failed trigger cancels the threads without being asked to.
      if (!is_stopping && threads.is_cancelled()) stop_after_failure();
      // A runner notices a broken file only at its next frame, which may never come.
      if (interrupt.requested() ||
          std::any_of(cameras_.begin(), cameras_.end(), std::mem_fn(&CameraRun::has_broken_file))) {
        is_stopping = true;
        threads.cancel();
        for (Runner* runner : runners_) runner->stop();
      }
      if (interrupt.take_user_signal()) save_rings();
      events_->write();
      if (options_.service.timeout_s && !is_stopping) check_timeouts(timeouts);
      if (status_log.is_due()) StatusLog::write(report());
      if (progress_.is_due()) progress_.show(report());
    }
  }

  void check_timeouts(std::vector<FrameTimeout>& timeouts) {
    for (std::size_t i = 0; i < cameras_.size(); ++i) {
      if (!runners_[i]->is_running()) continue;
      const CameraReport camera = cameras_[i].report();
      timeouts[i].check(camera.id, camera.frames.delivered);
    }
  }

  void stop_after_failure() {
    for (Runner* runner : runners_) detail::Internals::state(*runner).stop_after_failure();
  }

  /// Saves all rings at once, so that they show the same moment. After a failure, the ring keeps
  /// its frames and the run goes on.
  void save_rings() {
    if (!options_.record.ring_s) return complain("SIGUSR1 saves a --ring, and there is none.");
    detail::ThreadGroup savers;
    for (Runner* runner : runners_) {
      savers.add_worker([runner] {
        try {
          runner->save_ring();
        } catch (const Error& error) {
          complain(fmt::format("warning: the ring is not saved: {}", error.what()));
        }
      });
    }
  }

  const GrabOptions& options_;
  FilePlan files_;
  std::optional<Listener> listener_;
  std::vector<std::string> link_warnings_;
  std::deque<CameraRun> cameras_;
  std::vector<Runner*> runners_;
  std::optional<SoftwareTriggers> triggers_;
  std::optional<ActionTriggers> actions_;
  std::optional<EventLog> events_;
  Progress progress_;
};

Exit run_grab(const GrabOptions& options, Interrupt& interrupt) {
  GrabCommand command(options);
  if (options.explain) {
    const bool only_explains = !options.frames && !options.seconds && options.outputs.empty() &&
                               !options.pipeline_options.profile && !options.record.folder &&
                               !options.view;
    const GrabReport plan = command.report();
    print_text(options, plan, command.explain() + (only_explains ? "" : "\n"));
    if (only_explains && options.json) print_json(as_json(plan));
    if (only_explains) return Exit::done;
  }

  const std::exception_ptr failure = detail::failure_of([&] { command.run(interrupt); });
  const GrabReport report = command.final_report();
  clear_status();
  if (report.has_file_with(FileReport::Status::pipe_closed)) return Exit::done;
  // The frames that came before a failure are still reported.
  if (!failure || report.total().frames.delivered > 0) {
    options.json ? print_json(as_json(report)) : print_text(options, report, summary(report));
  }
  if (failure) std::rethrow_exception(failure);
  return judge_run(report, options.strict, interrupt.requested());
}

}  // namespace

Exit grab(const GrabOptions& options) {
  Interrupt interrupt;
  try {
    return run_grab(options, interrupt);
  } catch (const WaitInterrupted& stop) {
    complain(stop.what());
    return Exit::done;
  }
}

}  // namespace cugrab::app
