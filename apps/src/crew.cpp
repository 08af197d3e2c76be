#include "crew.hpp"

#include <utility>

namespace cugrab::app {

void Crew::add_worker(std::function<void()> work) { add(std::move(work), 1); }

void Crew::add_helper(std::function<void()> work) { add(std::move(work), 0); }

void Crew::add(std::function<void()> work, std::size_t weight) {
  const std::lock_guard lock(mutex_);
  threads_.emplace_back([this, weight, work = std::move(work)] {
    const std::exception_ptr failure = failure_of(work);
    const std::lock_guard done(mutex_);
    if (!failure_) failure_ = failure;
    called_off_ |= failure != nullptr;
    busy_ -= weight;
    changed_.notify_all();
  });
  busy_ += weight;
}

void Crew::call_off() {
  const std::lock_guard lock(mutex_);
  called_off_ = true;
  changed_.notify_all();
}

bool Crew::sleep_until(Clock::time_point time) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_until(lock, time, [&] { return called_off_; });
}

bool Crew::is_busy_after(Clock::duration time) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, time, [&] { return busy_ == 0; });
}

std::exception_ptr Crew::join() {
  call_off();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
  return failure_;
}

}  // namespace cugrab::app
