#include "session.hpp"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

/// How often release events are polled while any is outstanding. A host callback would be no
/// sooner, and does not run at all after a CUDA error.
constexpr auto poll_interval = 100us;

}  // namespace

Session::Session(std::shared_ptr<PoolState> pool, const Rules& rules)
    : pool_(std::move(pool)),
      rules_(rules),
      receiving_(rules.frame_limit > 0),
      queued_(pool_->size()),
      ready_(pool_->size()),
      ledger_(rules.ids_may_wrap) {
  released_.reserve(pool_->size());
  in_flight_.reserve(pool_->size());
  pool_->attach(*this);
  try {
    thread_ = std::thread([this] { run(); });
  } catch (...) {
    pool_->detach(*this);
    throw;
  }
}

Session::~Session() {
  stop();
  thread_.join();
  drain();
  detach().reset();
  pool_->detach(*this);
}

WaitResult Session::wait_until(std::optional<Clock::time_point> deadline) {
  std::unique_lock lock(mutex_);
  const auto has_news = [&] { return ready_count_ > 0 || !receiving_; };
  if (!deadline) {
    consumer_wake_.wait(lock, has_news);
  } else if (!consumer_wake_.wait_until(lock, *deadline, has_news)) {
    return {WaitStatus::timeout, {}};
  }
  if (ready_count_ == 0) {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    return {WaitStatus::end, {}};
  }

  const FrameInfo info = take_oldest();
  if (++delivered_ == rules_.frame_limit) end();
  lock.unlock();
  return {WaitStatus::frame, Frame(pool_->lend(info.flow_set, rules_.release), info)};
}

void Session::finish(std::exception_ptr error) noexcept {
  const std::lock_guard lock(mutex_);
  for (std::size_t i = 0; i < queued_.size() && receive_one();) ++i;
  // What goes wrong beyond the last frame that was asked for concerns nobody.
  if (receiving_) end(std::move(error));
}

void Session::stop() noexcept { on_release_failed(nullptr); }

FrameCounts Session::counts() {
  const std::lock_guard lock(mutex_);
  return {ledger_.sent(), delivered_,   ledger_.lost(), ledger_.incomplete(),
          skipped_,       ready_count_, reconnects_};
}

void Session::on_arrival() noexcept {
  {
    const std::lock_guard lock(mutex_);
    has_work_ = true;
  }
  thread_wake_.notify_one();
}

void Session::attach(std::unique_ptr<Transport> transport) noexcept {
  const std::lock_guard lock(mutex_);
  transport_ = std::move(transport);
  ledger_.begin_connection();
  for (std::size_t index = 0; index < queued_.size(); ++index) {
    if (queued_[index]) transport_->push(index);
  }
}

std::unique_ptr<Transport> Session::detach() noexcept {
  const std::lock_guard lock(mutex_);
  return std::move(transport_);
}

void Session::count_reconnect() noexcept {
  const std::lock_guard lock(mutex_);
  ++reconnects_;
}

void Session::end_at(Clock::time_point deadline) noexcept {
  const std::lock_guard lock(mutex_);
  deadline_ = deadline;
  wake_thread();
}

Session::Pulse Session::pulse_after(Clock::duration time) {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, time, [&] { return !receiving_; });
  const bool none_queued = std::find(queued_.begin(), queued_.end(), true) == queued_.end();
  return {receiving_, none_queued && ready_count_ == 0, arrivals_, damaged_};
}

void Session::on_free(std::size_t index) noexcept {
  const std::lock_guard lock(mutex_);
  queue(index);
}

void Session::on_in_flight(std::size_t index) noexcept {
  const std::lock_guard lock(mutex_);
  released_.push_back(index);
  wake_thread();
}

void Session::on_release_failed(std::exception_ptr error) noexcept {
  const std::lock_guard lock(mutex_);
  skipped_ += std::exchange(ready_count_, 0);
  end(std::move(error));
}

void Session::run() noexcept {
  while (true) {
    requeue_finished();

    std::unique_lock lock(mutex_);
    if (deadline_ && Clock::now() >= *deadline_) end();
    if (!receiving_) return;
    const auto has_work = [&] { return has_work_; };
    if (receive_one()) {
      lock.unlock();
      consumer_wake_.notify_one();
      continue;
    }
    if (!in_flight_.empty()) {
      thread_wake_.wait_for(lock, poll_interval, has_work);
    } else if (deadline_) {
      thread_wake_.wait_until(lock, *deadline_, has_work);
    } else {
      thread_wake_.wait(lock, has_work);
    }
    has_work_ = false;
  }
}

bool Session::receive_one() noexcept {
  const std::optional<Arrival> arrival =
      receiving_ && transport_ ? transport_->pop() : std::nullopt;
  if (!arrival) return false;
  if (++arrivals_ == rules_.arrival_limit) end();
  // A recording's ids may wrap or restart, so its gaps are read from its sequence.
  const std::optional<Original>& original = arrival->original;
  const std::optional<std::uint64_t> counted = original ? original->sequence : arrival->id;
  if (!arrival->complete) {
    ++damaged_;
    ledger_.add_incomplete(counted);
    queue(arrival->index);
    return true;
  }
  queued_[arrival->index] = false;
  if (rules_.queue == Queue::latest && ready_count_ > 0) {
    ++skipped_;
    queue(take_oldest().flow_set);
  }
  const Original own{ledger_.add_complete(*counted), reconnects_};
  const auto [sequence, connection] = original.value_or(own);
  ready_[(oldest_ready_ + ready_count_++) % ready_.size()] = {
      *arrival->id, sequence, connection, arrival->camera_time, Clock::now(), arrival->index};
  if (rules_.queue == Queue::ordered && delivered_ + ready_count_ == rules_.frame_limit) end();
  return true;
}

void Session::queue(std::size_t index) noexcept {
  if (!receiving_) return;
  queued_[index] = true;
  if (transport_) transport_->push(index);
}

FrameInfo Session::take_oldest() noexcept {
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
    std::exception_ptr failure;
    try {
      if (!pool_->poll(index)) return false;
    } catch (...) {
      failure = std::current_exception();
    }
    failure ? on_release_failed(std::move(failure)) : on_free(index);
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

void Session::wake_thread() noexcept {
  has_work_ = true;
  thread_wake_.notify_one();
}

void Session::end(std::exception_ptr error) noexcept {
  if (!error_) error_ = std::move(error);
  receiving_ = false;
  wake_thread();
  consumer_wake_.notify_all();
  ended_.notify_all();
}

}  // namespace cugrab::detail
