#include "cugrab/internal/thread_group.hpp"

#include <utility>

#include "cugrab/internal/first_failure.hpp"

namespace cugrab::detail {

void ThreadGroup::add_worker(std::function<void()> work) { add(std::move(work), true); }

void ThreadGroup::add_background(std::function<void()> work) { add(std::move(work), false); }

void ThreadGroup::add(std::function<void()> work, bool is_worker) {
  const std::lock_guard lock(mutex_);
  threads_.emplace_back([this, is_worker, work = std::move(work)] {
    const std::exception_ptr failure = failure_of(work);
    const std::lock_guard done(mutex_);
    if (!failure_) failure_ = failure;
    is_cancelled_ |= failure != nullptr;
    if (is_worker) --workers_;
    changed_.notify_all();
  });
  if (is_worker) ++workers_;
}

void ThreadGroup::cancel() {
  const std::lock_guard lock(mutex_);
  is_cancelled_ = true;
  changed_.notify_all();
}

bool ThreadGroup::sleep_until(Clock::time_point time) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_until(lock, time, [&] { return is_cancelled_; });
}

bool ThreadGroup::is_busy_after(Clock::duration time) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, time, [&] { return workers_ == 0; });
}

void ThreadGroup::join() {
  {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return workers_ == 0; });
  }
  cancel_and_join();
  if (failure_) std::rethrow_exception(failure_);
}

void ThreadGroup::cancel_and_join() noexcept {
  cancel();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

}  // namespace cugrab::detail
