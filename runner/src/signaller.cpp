#include "cugrab/internal/signaller.hpp"

#include <fmt/format.h>

#include <utility>

#include "cugrab/camera_output.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/write_log.hpp"
#include "output_check.hpp"

namespace cugrab::detail {

Signaller::Signaller(Camera& camera, std::vector<std::string> outputs)
    : camera_(camera), outputs_(std::move(outputs)) {
  for (const std::string& output : outputs_) check_output(camera_, output);
}

void Signaller::write(bool is_on) {
  for (const std::string& output : outputs_) set_output(camera_, output, is_on);
}

void Signaller::start() {
  write(false);
  held_ = false;
  thread_ = std::thread([this] { work(); });
}

void Signaller::set(bool is_on, std::uint64_t connection) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !wanted_; });
  if (refusal_) std::rethrow_exception(refusal_);
  // A camera that has restarted has forgotten the value.
  if (std::exchange(connection_, connection) == connection && held_ == is_on) return;
  wanted_ = is_on;
  changed_.notify_all();
}

void Signaller::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return wanted_ || is_finishing_; });
    if (!wanted_) return;
    const bool is_on = *wanted_;
    const bool has_warned = missed_ > 0;
    lock.unlock();

    bool is_written = false;
    const std::exception_ptr refusal = failure_of([&] {
      try {
        write(is_on);
        is_written = true;
      } catch (const CameraError& error) {
        // The acquisition decides whether the run waits for a camera that has gone.
        if (has_warned) return;
        write_log(LogLevel::warning, fmt::format("a frame is not signalled: {}", error.what()));
      }
    });

    lock.lock();
    refusal_ = refusal;
    held_ = is_written ? wanted_ : std::nullopt;
    missed_ += is_written ? 0 : 1;
    wanted_.reset();
    changed_.notify_all();
  }
}

void Signaller::finish() {
  join();
  if (refusal_) std::rethrow_exception(refusal_);
}

std::uint64_t Signaller::missed() {
  const std::lock_guard lock(mutex_);
  return missed_;
}

void Signaller::join() noexcept {
  {
    const std::lock_guard lock(mutex_);
    is_finishing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

}  // namespace cugrab::detail
