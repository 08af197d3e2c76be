#include "wait_turns.hpp"

#include <utility>

namespace cugrab::detail::gentl {

bool WaitTurns::await_thread_turn() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return turn_ == Turn::thread || is_closed_; });
  return !is_closed_;
}

void WaitTurns::on_thread_took_frame() {
  constexpr int frames_to_prove = 4;
  const std::lock_guard lock(mutex_);
  frames_awaited_ = std::exchange(is_consumer_idle_, false) ? frames_awaited_ + 1 : 0;
  if (frames_awaited_ >= frames_to_prove && consumers_may_wait_) give_to(Turn::vacant);
}

bool WaitTurns::try_begin_consumer_turn(bool is_idle) {
  const std::lock_guard lock(mutex_);
  is_consumer_idle_ = is_consumer_idle_ || is_idle;
  if (turn_ != Turn::vacant) return false;
  turn_ = Turn::consumer;
  consumer_since_ = Clock::now();
  return true;
}

void WaitTurns::end_consumer_turn(bool took_frame) {
  const std::lock_guard lock(mutex_);
  const Clock::duration waited = Clock::now() - consumer_since_;
  const bool was_late = took_frame && 4 * waited < consumer_since_ - vacant_since_;
  give_to(was_late || !consumers_may_wait_ ? Turn::thread : Turn::vacant);
}

void WaitTurns::review() {
  const std::lock_guard lock(mutex_);
  const bool is_deserted = Clock::now() - vacant_since_ > std::chrono::milliseconds(10);
  if (turn_ == Turn::vacant && is_deserted) give_to(Turn::thread);
}

bool WaitTurns::exclude_consumers() {
  const std::lock_guard lock(mutex_);
  consumers_may_wait_ = false;
  if (turn_ == Turn::vacant) give_to(Turn::thread);
  return turn_ == Turn::consumer;
}

void WaitTurns::close() {
  exclude_consumers();
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

void WaitTurns::await_consumer() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return turn_ != Turn::consumer; });
}

void WaitTurns::give_to(Turn turn) {
  turn_ = turn;
  frames_awaited_ = 0;
  is_consumer_idle_ = false;
  vacant_since_ = Clock::now();
  if (turn == Turn::thread) changed_.notify_all();
}

}  // namespace cugrab::detail::gentl
