#pragma once

#include <condition_variable>
#include <mutex>

#include "cugrab/internal/clock.hpp"

namespace cugrab::detail::gentl {

/// Decides who waits for a producer's next buffer: the receiver's thread or a consumer.
///
/// A frame that the thread takes must be passed on by waking the consumer, which costs about a
/// tenth of what a quick producer spends on the frame. So a consumer that has been idle before each
/// of the last frames waits for the next frames itself. Once it is late, the thread takes over
/// again, because a frame's arrival is known only if somebody is waiting for it.
class WaitTurns {
 public:
  explicit WaitTurns(bool consumers_may_wait) : consumers_may_wait_(consumers_may_wait) {}

  // The receiver's thread calls these.

  /// Blocks until it is the thread's turn. Returns false once the turns are closed.
  [[nodiscard]] bool await_thread_turn();
  void on_thread_took_frame();

  // A consumer calls these. `is_idle` is false if it only looks for a frame, and will not wait.

  [[nodiscard]] bool try_begin_consumer_turn(bool is_idle);
  void end_consumer_turn(bool took_frame);

  // Any thread calls these.

  /// Gives the turn to the thread if no consumer has had it lately.
  void review();
  /// Gives no more turns to consumers. Returns whether a consumer is in its turn now.
  bool exclude_consumers();
  /// Ends the thread's turns too.
  void close();
  /// Blocks while a consumer is in its turn.
  void await_consumer();

 private:
  enum class Turn { thread, vacant, consumer };

  void give_to(Turn turn);

  std::mutex mutex_;
  std::condition_variable changed_;
  Turn turn_ = Turn::thread;
  bool consumers_may_wait_;
  bool is_closed_ = false;
  bool is_consumer_idle_ = false;
  int frames_awaited_ = 0;
  Clock::time_point vacant_since_;
  Clock::time_point consumer_since_;
};

}  // namespace cugrab::detail::gentl
