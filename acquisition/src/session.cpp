#include "session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <utility>

#include "cugrab/error.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

/// How often release events are polled while any is outstanding. A host callback would be no
/// sooner, and does not run at all after a CUDA error.
constexpr auto poll_interval = 100us;

Session::Clock::time_point from_now(std::chrono::nanoseconds time) {
  constexpr std::chrono::nanoseconds century = 876'000h;  // Longer would overflow the clock.
  return Session::Clock::now() + std::clamp(time, 0ns, century);
}

std::uint64_t frame_limit(const Until& until, const CameraState& camera) {
  if (until.frame_count) return *until.frame_count;
  if (!until.duration && !camera.is_live()) return *camera.emulator()->length();
  return std::numeric_limits<std::uint64_t>::max();
}

}  // namespace

Session::Session(std::shared_ptr<CameraState> camera, std::shared_ptr<PoolState> pool,
                 const Until& until, const AcquisitionOptions& options)
    : camera_(std::move(camera)),
      pool_(std::move(pool)),
      options_(options),
      frame_limit_(frame_limit(until, *camera_)),
      receiving_(frame_limit_ > 0),
      ready_(pool_->size()),
      ledger_(camera_->info().transport == "gige") {
  if (!camera_->is_live()) options_.queue = Queue::ordered;
  released_.reserve(pool_->size());
  in_flight_.reserve(pool_->size());

  transport_.emplace(*camera_, *pool_, [this] { on_arrival(); });
  try {
    camera_->on_lost([this] { on_camera_lost(); });
    pool_->attach(*this);
    transport_->start();
    if (until.duration) deadline_ = from_now(*until.duration);
    thread_ = std::thread([this] { run(); });
  } catch (...) {
    disconnect();
    throw;
  }
}

Session::~Session() {
  stop();
  thread_.join();
  drain();
  disconnect();
}

void Session::disconnect() noexcept {
  stop();
  camera_->on_lost(nullptr);
  transport_.reset();
  pool_->detach(*this);
}

WaitResult Session::wait(std::optional<std::chrono::nanoseconds> timeout) {
  std::unique_lock lock(mutex_);
  const auto has_news = [&] { return ready_count_ > 0 || !receiving_; };
  if (!timeout) {
    consumer_wake_.wait(lock, has_news);
  } else if (!consumer_wake_.wait_until(lock, from_now(*timeout), has_news)) {
    return {WaitStatus::timeout, {}};
  }
  if (ready_count_ == 0) {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    return {WaitStatus::end, {}};
  }

  const ReadyFrame ready = take_oldest();
  if (++delivered_ == frame_limit_) end();
  lock.unlock();
  return {WaitStatus::frame,
          Frame(pool_->lend(ready.info.flow_set, ready.layout, options_.release), ready.info)};
}

void Session::stop() noexcept {
  const std::lock_guard lock(mutex_);
  ready_count_ = 0;
  end();
}

Statistics Session::statistics() {
  const std::lock_guard lock(mutex_);
  return {delivered_, ledger_.lost(), ledger_.incomplete(), skipped_};
}

void Session::on_free(std::size_t index) noexcept {
  const std::lock_guard lock(mutex_);
  if (receiving_) transport_->push(index);
}

void Session::on_in_flight(std::size_t index) noexcept {
  const std::lock_guard lock(mutex_);
  released_.push_back(index);
  has_work_ = true;
  thread_wake_.notify_one();
}

void Session::on_release_failed(std::exception_ptr error) noexcept {
  const std::lock_guard lock(mutex_);
  ready_count_ = 0;
  end(std::move(error));
}

void Session::on_arrival() noexcept {
  {
    const std::lock_guard lock(mutex_);
    has_work_ = true;
  }
  thread_wake_.notify_one();
}

void Session::on_camera_lost() {
  const CameraError error(
      fmt::format("camera '{}' stopped answering. Check its cable and power.", camera_->info().id));
  const std::lock_guard lock(mutex_);
  if (receiving_) end(std::make_exception_ptr(error));
}

void Session::run() noexcept {
  try {
    receive_until_end();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    end(std::current_exception());
  }
  transport_->stop();
}

void Session::receive_until_end() {
  while (true) {
    const bool received = receive_one();
    requeue_finished();

    std::unique_lock lock(mutex_);
    if (deadline_ && Clock::now() >= *deadline_) end();
    if (!receiving_) return;
    if (!received) {
      const auto has_work = [&] { return has_work_; };
      if (!in_flight_.empty()) {
        thread_wake_.wait_for(lock, poll_interval, has_work);
      } else if (deadline_) {
        thread_wake_.wait_until(lock, *deadline_, has_work);
      } else {
        thread_wake_.wait(lock, has_work);
      }
    }
    has_work_ = false;
  }
}

bool Session::receive_one() {
  const std::optional<Arrival> arrival = transport_->pop();
  if (!arrival) return false;
  const Clock::time_point now = Clock::now();
  {
    const std::lock_guard lock(mutex_);
    if (receiving_) accept(*arrival, now);
  }
  consumer_wake_.notify_one();
  return true;
}

void Session::accept(const Arrival& arrival, Clock::time_point time) {
  if (!arrival.layout) {
    ledger_.add_incomplete();
    return transport_->push(arrival.index);
  }
  if (options_.queue == Queue::latest && ready_count_ > 0) {
    ++skipped_;
    transport_->push(take_oldest().info.flow_set);
  }
  const FrameInfo info{arrival.id, ledger_.add_complete(arrival.id), arrival.camera_time, time,
                       arrival.index};
  ready_[(oldest_ready_ + ready_count_++) % ready_.size()] = {*arrival.layout, info};
  if (options_.queue == Queue::ordered && delivered_ + ready_count_ == frame_limit_) end();
}

Session::ReadyFrame Session::take_oldest() {
  --ready_count_;
  return ready_[std::exchange(oldest_ready_, (oldest_ready_ + 1) % ready_.size())];
}

void Session::requeue_finished() {
  {
    const std::lock_guard lock(mutex_);
    in_flight_.insert(in_flight_.end(), released_.begin(), released_.end());
    released_.clear();
  }
  const auto settled = [&](std::size_t index) {
    try {
      if (!pool_->poll(index)) return false;
      on_free(index);
    } catch (...) {
      on_release_failed(std::current_exception());
    }
    return true;
  };
  in_flight_.erase(std::remove_if(in_flight_.begin(), in_flight_.end(), settled), in_flight_.end());
}

/// Waits for the GPU before the stream and the memory go, and speaks up if that seems to hang.
void Session::drain() {
  constexpr auto patience = 5s;
  const Clock::time_point start = Clock::now();
  bool warned = false;
  for (requeue_finished(); !in_flight_.empty(); requeue_finished()) {
    if (Clock::now() - start > patience && !std::exchange(warned, true)) {
      static_cast<void>(std::fputs(
          "cugrab: still waiting for the GPU to finish with a frame. A kernel may have hung.\n",
          stderr));
    }
    std::this_thread::sleep_for(poll_interval);
  }
}

void Session::end(std::exception_ptr error) noexcept {
  if (!error_) error_ = std::move(error);
  receiving_ = false;
  has_work_ = true;
  thread_wake_.notify_one();
  consumer_wake_.notify_all();
}

}  // namespace cugrab::detail
