#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <exception>
#include <nlohmann/json.hpp>
#include <utility>

#include "commands.hpp"
#include "console.hpp"
#include "cugrab/cugrab.hpp"
#include "grab_report.hpp"
#include "interrupt.hpp"
#include "output_name.hpp"
#include "save_queue.hpp"
#include "stages.hpp"

namespace cugrab::app {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

std::optional<OutputName> parse_output(const GrabOptions& options) {
  if (!options.output) return std::nullopt;
  OutputName name(*options.output);
  if (name.is_standard_output() && options.json) {
    throw InputError("'-o -' and --json both need standard output. Write the frames to a file.");
  }
  if (name.is_standard_output() && isatty(STDOUT_FILENO) != 0) {
    throw InputError("'-o -' would print raw bytes on the terminal. Pipe them into a program.");
  }
  return name;
}

Camera open_camera(const GrabOptions& options) {
  Camera camera = Camera::open(options.camera);
  for (const std::string_view setting : options.settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string_view::npos) {
      throw InputError(
          fmt::format("--set takes NAME=VALUE, such as Width=640, not '{}'.", setting));
    }
    camera.set(setting.substr(0, equals), setting.substr(equals + 1));
  }
  return camera;
}

Until until(const GrabOptions& options) {
  Until limits{options.frames, std::nullopt};
  if (options.seconds) {
    limits.duration = std::chrono::ceil<std::chrono::nanoseconds>(Seconds(*options.seconds));
  }
  return limits;
}

/// One run. The constructor finds out everything that can be known to be wrong beforehand.
class Grab {
 public:
  explicit Grab(const GrabOptions& options)
      : options_(options),
        stages_(options.pipeline),
        output_(parse_output(options)),
        memory_(parse_memory(options.memory)),
        camera_(open_camera(options)),
        size_(camera_.size()),
        frame_format_(camera_.format()),
        result_format_(writable_format()),
        stream_(open_and_announce(options.device)),
        pool_(stream_.device(), camera_.flow_set_info(), options.buffers, memory_),
        result_(std::in_place, stream_.device(), size_, result_format_),
        report_{stream_.device(), pool_.memory(), pool_.size(), camera_.info().id, size_,
                frame_format_,    options.output} {
    if (output_ && (output_->is_numbered() || output_->is_standard_output())) {
      queue_.emplace(*output_, stream_.device(), size_, result_format_);
    }
  }

  void acquire(const Interrupt& interrupt) {
    Acquisition acquisition(
        camera_, pool_, until(options_),
        {Release::synchronize, options_.latest ? Queue::latest : Queue::ordered});
    start_ = last_status_ = Clock::now();
    while (!interrupt.requested() && !(queue_ && queue_->is_broken())) {
      WaitResult next = acquisition.wait_for(50ms);
      if (next.frame) process(std::move(next.frame));
      update(acquisition.statistics());
      if (next.status == WaitStatus::end) break;
    }
  }

  /// Writes whatever is still to be written.
  void save() {
    if (queue_) return queue_->finish();
    if (!output_ || results_ == 0) return;
    report_.unsaved = 1;
    write_image(output_->path(0), result_->host());
    std::swap(report_.saved, report_.unsaved);
  }

  [[nodiscard]] const GrabReport& report() {
    if (queue_) {
      report_.saved = queue_->saved();
      report_.unsaved = queue_->unsaved();
    }
    return report_;
  }

  [[nodiscard]] bool reader_has_gone() { return queue_ && queue_->reader_has_gone(); }

 private:
  [[nodiscard]] PixelFormat writable_format() const {
    const PixelFormat format = stages_.output_format(frame_format_);
    if (output_ && !output_->is_standard_output()) require_writable(output_->path(0), format);
    return format;
  }

  void process(Frame frame) {
    const Clock::time_point arrival = frame.info().arrival;
    stages_.run(frame.on(stream_), result_, output_.has_value(), stream_);
    frame.release();

    const Clock::time_point done = Clock::now();
    report_.latency.add(done - arrival);
    if (results_ == 0) first_result_ = done;
    report_.fps = results_ == 0
                      ? 1 / Seconds(done - start_).count()
                      : static_cast<double>(results_) / Seconds(done - first_result_).count();
    if (queue_) queue_->submit(result_, results_, !camera_.is_live());
    ++results_;
  }

  void update(const Statistics& statistics) {
    const Clock::time_point now = Clock::now();
    report_.frames = statistics;
    report_.seconds = Seconds(now - start_).count();
    if (statistics.incomplete > 0 && !std::exchange(warned_of_incomplete_, true)) {
      complain(
          "warning: frames are arriving incomplete. For a GigE camera, raise net.core.rmem_max, "
          "check the MTU and the cable, or lower the rate.");
    }
    if (queue_ && queue_->unsaved() > 0 && !queue_->is_broken() &&
        !std::exchange(warned_of_unsaved_, true)) {
      complain(
          "warning: the output cannot keep up, so some frames go unsaved. Write .pgm or .raw, or "
          "lower the rate.");
    }
    if (on_terminal_ && now - last_status_ >= 200ms) {
      show_status(status_line(report()));
      last_status_ = now;
    }
  }

  const GrabOptions& options_;
  Stages stages_;
  std::optional<OutputName> output_;
  Memory memory_;
  Camera camera_;
  Size size_;
  PixelFormat frame_format_;
  PixelFormat result_format_;
  Stream stream_;
  FlowSetPool pool_;
  std::optional<Image> result_;
  std::optional<SaveQueue> queue_;
  GrabReport report_;

  std::uint64_t results_ = 0;
  Clock::time_point start_;
  Clock::time_point first_result_;
  Clock::time_point last_status_;
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool warned_of_incomplete_ = false;
  bool warned_of_unsaved_ = false;
};

template <class Action>
std::exception_ptr failure_of(const Action& action) {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace

Exit grab(const GrabOptions& options) {
  const Interrupt interrupt;
  Grab run(options);

  // What came before a failure is still saved and reported.
  const std::exception_ptr acquire_failure = failure_of([&] { run.acquire(interrupt); });
  const std::exception_ptr save_failure = failure_of([&] { run.save(); });
  const std::exception_ptr failure = acquire_failure ? acquire_failure : save_failure;
  clear_status();
  if (run.reader_has_gone()) return Exit::done;

  const GrabReport& report = run.report();
  if (failure && report.frames.delivered == 0) std::rethrow_exception(failure);
  if (options.json) {
    print_json(as_json(report));
  } else {
    options.output == "-" ? note(summary(report)) : print_result(summary(report));
  }
  if (failure) std::rethrow_exception(failure);

  const bool missing = report.frames.lost + report.frames.incomplete + report.unsaved > 0;
  return options.strict && missing ? Exit::frames_missing : Exit::done;
}

}  // namespace cugrab::app
