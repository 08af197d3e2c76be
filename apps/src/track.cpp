#include <fmt/format.h>

#include <deque>
#include <map>
#include <nlohmann/json.hpp>

#include "camera_setup.hpp"
#include "console.hpp"
#include "crew.hpp"
#include "cugrab/cugrab.hpp"
#include "cugrab/internal/output_file.hpp"
#include "grab_report.hpp"
#include "interrupt.hpp"
#include "tape.hpp"
#include "trace_file.hpp"

namespace cugrab::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// Few, since a region follows its bead only when that frame's result is in.
constexpr std::size_t frames_in_flight = 3;

std::vector<Device> open_devices(const std::vector<std::string>& names) {
  std::vector<Device> devices;
  devices.reserve(names.size());
  for (const std::string& name : names) devices.push_back(open_and_announce(name));
  if (devices.empty()) devices.push_back(open_and_announce("auto"));
  return devices;
}

void require_inputs_safe(const TrackOptions& options) {
  std::error_code ignored;
  for (const auto& output : {options.output, options.new_table, options.drawing}) {
    for (const std::string& input : {options.beads, options.table.value_or("")}) {
      if (!output || !std::filesystem::equivalent(*output, input, ignored)) continue;
      throw InputError(fmt::format("'{}' is an input too. Write to another file.", input));
    }
  }
}

/// One run. The constructor finds out everything that can be known to be wrong without a frame.
class Tracking {
 public:
  explicit Tracking(const TrackOptions& options)
      : options_(options), trace_(options), camera_(open_camera(options.run.cameras, 0)) {
    require_inputs_safe(options);
    if (options.drawing) require_writable(*options.drawing, PixelFormat::rgb8);
    if (options.new_table) detail::OutputFile::require_creatable(*options.new_table);
    if (options.run.record.folder) tape_.emplace(options.run, 0);
    if (options.table) rules_.table = read_bead_table(*options.table);
    if (options.beads != "auto") beads_ = read_beads(options.beads);
    devices_ = open_devices(options.run.devices);
    const FlowSetInfo needs = camera_.flow_set_info();
    if (!beads_.empty()) plan(camera_.spec());
    const std::size_t usual = tape_ ? Tape::usual_buffers(camera_) : 4 * usual_pool_size;
    pool_.emplace(devices_.front(), needs, options.run.buffers.value_or(usual),
                  parse_memory(options.run.memory));
    report_ = {camera_.info().id,       camera_.size(),  camera_.format(),
               devices_.front().info(), pool_->memory(), pool_->size()};
  }

  void acquire(Interrupt& interrupt) {
    if (tape_) tape_->start(camera_, pool_->size());
    AcquisitionOptions options = options_.run.acquisition;
    options.on_event = [](const CameraEvent& event) { complain("warning: " + event.message); };
    Acquisition acquisition(camera_, *pool_, until(options_.run), options);
    const Clock::time_point start = Clock::now();
    const std::exception_ptr failure = failure_of([&] { follow(acquisition, interrupt); });
    acquisition.stop();
    seconds_ = Seconds(Clock::now() - start).count();
    report_.frames = acquisition.counts();
    report_.fps = static_cast<double>(report_.latency.count()) / seconds_;
    if (failure) std::rethrow_exception(failure);
  }

  void finish(bool has_failed) {
    const std::exception_ptr failure = failure_of([&] {
      while (!pending_.empty()) complete();
      if (builder_ && !has_failed) write_bead_table(*options_.new_table, builder_->table());
    });
    if (tape_) tape_->finish(has_failed);
    if (failure) std::rethrow_exception(failure);
  }

  [[nodiscard]] bool has_results() const { return report_.latency.count() > 0; }
  [[nodiscard]] bool reader_has_gone() const { return !is_read_; }

  [[nodiscard]] Exit tell() {
    if (tape_) report_.tape = tape_->report();
    if (options_.output) report_.files = {{*options_.output, report_.latency.count()}};
    const GrabReport report{seconds_, std::nullopt, {report_}};
    nlohmann::ordered_json json = as_json(report);
    json["beads"] = beads_.size();
    std::string text = summary(report) + fmt::format("Beads    {}", beads_.size());
    for (const auto& [status, count] : statuses_) {
      json["statuses"][std::string(to_string(status))] = count;
      text += fmt::format("{} {} {}", status == statuses_.begin()->first ? "; in all frames" : ",",
                          count, to_string(status));
    }
    if (options_.run.json) {
      print_json(json);
    } else {
      (trace_.is_standard_output() ? note : print_result)(text + '\n');
    }
    return options_.run.strict && report.misses_frames() ? Exit::frames_missing : Exit::done;
  }

 private:
  struct Pending {
    FrameInfo info;
    Lease for_table;
  };

  void plan(const ImageSpec& frame) {
    tracker_.emplace(devices_, frame, beads_, rules_);
    if (options_.new_table) builder_.emplace(beads_.size(), rules_.region);
  }

  /// Files keep a fixed number in flight, so that their regions follow alike in every run.
  void follow(Acquisition& acquisition, Interrupt& interrupt) {
    const std::size_t depth = options_.new_table ? 1 : std::min(frames_in_flight, pool_->size());
    while (is_read_) {
      if (interrupt.requested()) acquisition.finish();
      if (interrupt.take_user_signal() && tape_) tape_->save_ring();
      const bool can_wait = pending_.empty() || !camera_.is_live();
      const WaitResult next = acquisition.wait_for(can_wait ? 50ms : 0ms);
      if (next.status == WaitStatus::end) return;
      if (next.frame) submit(next.frame);
      if (pending_.size() == depth || (!can_wait && !next.frame)) complete();
    }
  }

  void submit(const Frame& frame) {
    if (tape_) tape_->add(frame);
    if (!tracker_) {
      beads_ = find_beads(frame.host(), rules_.region);
      if (beads_.empty()) {
        throw InputError(
            "no bead was found in the first frame. Check the focus and --roi, or list them.");
      }
      plan(frame.spec());
    }
    if (options_.drawing && !has_results() && pending_.empty()) draw(frame);
    tracker_->submit(frame.lease());
    pending_.push_back({frame.info(), builder_ ? frame.lease() : Lease()});
  }

  void draw(const Frame& frame) const {
    Pipeline pipeline(Device::open("cpu"), frame.spec(), "convert bits=8 | rgb");
    pipeline.submit(frame.host());
    Image& picture = pipeline.next().image();
    draw_beads(picture.host(), beads_, rules_.region);
    write_image(*options_.drawing, picture.host());
  }

  void complete() {
    const auto [info, frame] = std::move(pending_.front());
    pending_.pop_front();
    const std::vector<BeadPosition> beads = tracker_->next();
    if (builder_)
      builder_->add(report_.latency.count() / options_.frames_per_plane, frame.host(), beads);
    report_.latency.add(Clock::now() - info.arrival);
    for (const BeadPosition& bead : beads) ++statuses_[bead.status];
    is_read_ = is_read_ && trace_.write(info, beads);
  }

  const TrackOptions& options_;
  TrackerOptions rules_ = options_.tracker;
  TraceFile trace_;
  Camera camera_;
  std::vector<Point> beads_;
  std::vector<Device> devices_;
  std::optional<FlowSetPool> pool_;
  std::optional<Tape> tape_;
  std::optional<BeadTracker> tracker_;
  std::optional<BeadTableBuilder> builder_;
  std::deque<Pending> pending_;

  bool is_read_ = true;
  CameraReport report_;
  double seconds_ = 0;
  std::map<BeadStatus, std::uint64_t> statuses_;
};

}  // namespace

Exit track(const TrackOptions& options) {
  if (options.run.cameras.names.size() > 1)
    throw InputError("track takes one camera. Run it once for each.");
  Interrupt interrupt;
  Tracking run(options);
  const std::exception_ptr acquire_failure = failure_of([&] { run.acquire(interrupt); });
  const std::exception_ptr finish_failure =
      failure_of([&] { run.finish(acquire_failure != nullptr); });
  const std::exception_ptr failure = acquire_failure ? acquire_failure : finish_failure;
  if (run.reader_has_gone()) return Exit::done;
  if (failure && !run.has_results()) std::rethrow_exception(failure);
  const Exit status = run.tell();
  if (failure) std::rethrow_exception(failure);
  return status;
}

}  // namespace cugrab::app
