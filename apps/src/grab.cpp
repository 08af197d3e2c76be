#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <utility>

#include "camera_setup.hpp"
#include "console.hpp"
#include "crew.hpp"
#include "interrupt.hpp"
#include "lane.hpp"
#include "view/gate.hpp"
#include "view/site.hpp"

namespace cugrab::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// One run. The constructor finds out everything that can be known to be wrong beforehand.
class Grab {
 public:
  explicit Grab(const GrabOptions& options)
      : options_(options),
        count_(camera_count(options.cameras)),
        acquisitions_(count_),
        passed_over_(count_) {
    const Graph graph(options.pipeline);
    if (options.view) listener_.emplace(options.view->address, options.view->port);
    for (std::size_t i = 0; i < count_; ++i) lanes_.emplace_back(options, graph, i);
    find_software_triggers();
    require_matchable();
    allocate();
    warn_of_links();
  }

  [[nodiscard]] std::string explain() const {
    std::string text;
    for (const Lane& lane : lanes_) text += (text.empty() ? "" : "\n") + lane.explain();
    return text;
  }

  /// Each camera has a thread, so that none waits for another. This one watches them.
  [[nodiscard]] std::exception_ptr acquire(Interrupt& interrupt) {
    for (Lane& lane : lanes_) lane.open_tape();
    const std::unique_ptr<HttpServer> server = serve();
    for (std::size_t i = 0; i < count_; ++i) {
      crew_.add_worker([this, i] { options_.match ? start_and_match(i) : start_and_process(i); });
    }
    bool triggering = false;
    while (crew_.is_busy_after(20ms)) {
      if (started_ == count_ && !std::exchange(triggering, true)) start_triggers();
      if (interrupt.requested() || any_lane(&Lane::output_is_broken)) crew_.call_off();
      if (crew_.is_called_off()) {
        for (Lane& lane : lanes_) lane.finish();
      }
      if (interrupt.take_user_signal()) save_rings();
      show_progress();
    }
    end_ = Clock::now();
    std::exception_ptr failure = crew_.join();
    for (Lane& lane : lanes_) lane.close();
    warn_of_results(report());
    return failure;
  }

  /// Returns the first failure, after every lane has had its turn.
  [[nodiscard]] std::exception_ptr save(bool has_failed) {
    std::exception_ptr first;
    for (Lane& lane : lanes_) {
      const std::exception_ptr failure = failure_of([&] { lane.save(has_failed); });
      if (!first) first = failure;
    }
    return first;
  }

  [[nodiscard]] GrabReport report() {
    GrabReport report{0, options_.match ? std::optional(sets_.load()) : std::nullopt, {}};
    const Clock::time_point end = end_.value_or(Clock::now());
    for (Lane& lane : lanes_) {
      const CameraReport& camera = report.cameras.emplace_back(lane.report());
      report.seconds = std::max(report.seconds, Seconds(end - camera.start.value_or(end)).count());
    }
    return report;
  }

  [[nodiscard]] bool any_lane(bool (Lane::*question)()) {
    return std::any_of(lanes_.begin(), lanes_.end(), std::mem_fn(question));
  }

 private:
  void find_software_triggers() {
    for (std::size_t i = 0; i < count_; ++i) {
      Camera& camera = lanes_[i].camera();
      const bool asked =
          options_.trigger_rate_hz || !values_for(options_.cameras.triggers, i, count_).empty();
      if (asked && camera.has_feature("TriggerMode") && camera.get("TriggerMode") == "On" &&
          camera.get("TriggerSource") == "Software") {
        triggered_.push_back(&camera);
      }
    }
    if (options_.trigger_rate_hz && triggered_.empty()) {
      throw InputError("--trigger-rate paces the software trigger. Add --trigger Software.");
    }
  }

  void require_matchable() {
    if (!options_.match) return;
    if (count_ < 2) throw InputError("--match needs several cameras. Give -c for each.");
    for (Lane& lane : lanes_) {
      if (lane.camera().is_live()) continue;
      throw InputError(
          fmt::format("--match needs live cameras, and '{}' has no clock. Show it on "
                      "-c sim with --set SimImages=PATH.",
                      lane.camera().info().id));
    }
  }

  void allocate() {
    std::map<std::string, Device> devices;
    for (std::size_t i = 0; i < count_; ++i) {
      const std::vector<std::string> chosen = values_for(options_.devices, i, count_);
      const std::string name = chosen.empty() ? "auto" : chosen.back();
      if (devices.count(name) == 0) devices.emplace(name, open_and_announce(name));
      lanes_[i].allocate(devices.at(name));
    }
  }

  void warn_of_links() {
    std::vector<const Camera*> cameras;
    cameras.reserve(count_);
    for (Lane& lane : lanes_) cameras.push_back(&lane.camera());
    link_warnings_ = link_warnings(cameras);
    for (const std::string& warning : link_warnings_) complain("warning: " + warning);
  }

  std::unique_ptr<HttpServer> serve() {
    if (!listener_) return nullptr;
    const Gate gate(*listener_, options_.view->hosts);
    auto server = std::make_unique<HttpServer>(*listener_, [this, gate](const Request& request) {
      gate.check(request);
      return respond(lanes_, request);
    });
    note(fmt::format("Open {}\n", gate.url()));
    return server;
  }

  /// All at once, so that they show the same moment. A failure leaves the frames, and the run.
  void save_rings() {
    if (!options_.record.ring_s) return complain("SIGUSR1 saves a --ring, and there is none.");
    Crew savers;
    for (Lane& lane : lanes_) {
      savers.add_worker([&lane] {
        try {
          lane.tape()->save_ring();
        } catch (const Error& error) {
          complain(fmt::format("warning: the ring is not saved: {}", error.what()));
        }
      });
    }
  }

  Acquisition& start(std::size_t index) {
    AcquisitionOptions options = options_.acquisition;
    if (options_.view) options.release = Release::deferred;  // No lane waits for a preview's copy.
    options.on_event = [this, index](const CameraEvent& event) {
      lanes_[index].note_event(event);
      if (std::count(link_warnings_.begin(), link_warnings_.end(), event.message) > 0) return;
      complain(fmt::format(
          "{}{}{}", count_ > 1 ? fmt::format("[{}] ", index) : "",
          event.kind == CameraEvent::Kind::reconnected ? "" : "warning: ", event.message));
    };
    Acquisition& acquisition = lanes_[index].start(until(options_), options);
    acquisitions_[index] = &acquisition;
    ++started_;
    return acquisition;
  }

  void start_and_process(std::size_t index) { lanes_[index].process(start(index)); }

  /// Until the last camera has started, the others' frames can have no partners. Then the last
  /// thread to get here does the matching.
  void start_and_match(std::size_t index) {
    start(index);
    while (started_ < count_ && !crew_.is_called_off()) {
      if (pass_over(index, 1ms) == WaitStatus::end) return;
      lanes_[index].set_unmatched(passed_over_[index]);
    }
    if (++ready_to_match_ == count_) match();
  }

  /// Takes a frame that can have no partner, only to record it.
  WaitStatus pass_over(std::size_t index, Clock::duration timeout) {
    const WaitResult next = acquisitions_[index]->wait_for(timeout);
    if (next.frame) {
      lanes_[index].record(next.frame);
      ++passed_over_[index];
    }
    return next.status;
  }

  /// Or the pools of the cameras that are still there would fill up.
  void pass_over_waiting() {
    for (std::size_t i = 0; i < count_; ++i) {
      for (auto left = acquisitions_[i]->counts().waiting; left > 0; --left) pass_over(i, 0ms);
    }
  }

  void match() {
    MatchOptions options = options_.matching;
    options.by = *options_.match;
    options.on_frame = [this](std::size_t i, const Frame& frame) { lanes_[i].record(frame); };
    FrameMatcher matcher(acquisitions_, options);
    std::vector<Frame> set;
    for (WaitStatus status{}; status != WaitStatus::end && sets_ != options_.frames;) {
      status = matcher.wait_for(20ms, set);
      if (status == WaitStatus::timeout && any_lane(&Lane::is_away)) pass_over_waiting();
      for (std::size_t i = 0; i < set.size(); ++i) lanes_[i].submit(std::move(set[i]));
      for (std::size_t i = 0; i < set.size(); ++i) lanes_[i].complete();
      sets_ += set.empty() ? 0 : 1;
      for (std::size_t i = 0; i < count_; ++i) {
        lanes_[i].set_unmatched(passed_over_[i] + matcher.unmatched(i));
      }
    }
  }

  /// All keep to one timetable, each on its own thread, since a camera that has vanished blocks.
  void start_triggers() {
    const auto period =
        std::chrono::ceil<Clock::duration>(Seconds(1 / options_.trigger_rate_hz.value_or(10)));
    const Clock::time_point first = Clock::now() + 10ms;
    for (Camera* camera : triggered_) {
      crew_.add_helper([this, camera, first, period] {
        for (Clock::time_point due = first; crew_.sleep_until(due);
             due += ((Clock::now() - due) / period + 1) * period) {
          try {
            camera->trigger();
          } catch (const CameraError&) {
            continue;  // Its acquisition reports that, and brings it back.
          } catch (const InputError& refusal) {
            if (!warned_of_triggers_.exchange(true)) {
              complain(fmt::format("warning: {} Lower --trigger-rate.", refusal.what()));
            }
          }
        }
      });
    }
  }

  void show_progress() {
    if (Clock::now() < next_status_) return;
    next_status_ = Clock::now() + 200ms;
    const GrabReport now = report();
    warn_of_results(now);
    if (isatty(STDERR_FILENO) != 0) show_status(status_line(now));
  }

  void warn_of_results(const GrabReport& report) {
    const CameraReport all = report.total();
    if (all.unsaved > 0 && !any_lane(&Lane::output_is_broken) &&
        !std::exchange(warned_of_unsaved_, true)) {
      complain(
          "warning: the output cannot keep up, so some frames go unsaved. Write .pgm or .raw, or "
          "lower the rate.");
    }
    if (report.sets == 0U && started_ == count_ && all.unmatched > 20 * count_ &&
        !std::exchange(warned_of_unmatched_, true)) {
      complain(
          "warning: no frames match. Give the cameras a common trigger, or raise "
          "--match-tolerance.");
    }
  }

  const GrabOptions& options_;
  std::size_t count_;
  std::vector<std::string> link_warnings_;
  std::optional<Listener> listener_;
  std::deque<Lane> lanes_;
  std::vector<Camera*> triggered_;

  std::vector<Acquisition*> acquisitions_;
  std::vector<std::uint64_t> passed_over_;
  std::atomic<std::size_t> started_{0};
  std::atomic<std::size_t> ready_to_match_{0};
  std::atomic<std::uint64_t> sets_{0};

  std::atomic<bool> warned_of_triggers_{false};

  std::optional<Clock::time_point> end_;
  Clock::time_point next_status_ = Clock::now() + 200ms;
  bool warned_of_unsaved_ = false;
  bool warned_of_unmatched_ = false;
  Crew crew_;
};

}  // namespace

Exit grab(const GrabOptions& options) {
  Interrupt interrupt;
  Grab run(options);
  const auto tell = [&](const std::string& text) {
    options.json || run.any_lane(&Lane::uses_standard_output) ? note(text) : print_result(text);
  };
  if (options.explain) {
    const bool only_explains = !options.frames && !options.seconds && options.outputs.empty() &&
                               !options.pipeline_options.profile && !options.record.folder &&
                               !options.view;
    tell(run.explain() + (only_explains ? "" : "\n"));
    if (only_explains && options.json) print_json(as_json(run.report()));
    if (only_explains) return Exit::done;
  }

  // What came before a failure is still saved and reported.
  const std::exception_ptr acquire_failure = run.acquire(interrupt);
  const std::exception_ptr save_failure = run.save(acquire_failure != nullptr);
  const std::exception_ptr failure = acquire_failure ? acquire_failure : save_failure;
  clear_status();
  if (run.any_lane(&Lane::reader_has_gone)) return Exit::done;

  const GrabReport report = run.report();
  const CameraReport all = report.total();
  if (failure && all.frames.delivered == 0) std::rethrow_exception(failure);
  options.json ? print_json(as_json(report)) : tell(summary(report));
  if (failure) std::rethrow_exception(failure);

  return options.strict && report.misses_frames() ? Exit::frames_missing : Exit::done;
}

}  // namespace cugrab::app
