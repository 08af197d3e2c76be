#include "save_queue.hpp"

#include <algorithm>
#include <utility>

namespace cugrab::app {

SaveQueue::SaveQueue(ResultWriter& writer, const std::function<Result()>& make) : writer_(writer) {
  constexpr std::size_t budget_bytes = std::size_t{256} << 20U;
  const std::size_t bytes = size_bytes(free_.emplace_back(Item{make()}).result);
  while (free_.size() < std::clamp<std::size_t>(budget_bytes / bytes, 2, 32)) {
    free_.push_back({make()});
  }
  // Files leave half the cores to acquisition.
  const unsigned count =
      writer.appends() ? 1 : std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  try {
    while (workers_.size() < count) workers_.emplace_back([this] { work(); });
  } catch (...) {
    join();
    throw;
  }
}

SaveQueue::~SaveQueue() { join(); }

void SaveQueue::submit(const std::function<void(Result&)>& trade, std::uint64_t number, bool wait) {
  std::unique_lock lock(mutex_);
  if (wait) changed_.wait(lock, [&] { return !free_.empty(); });
  if (free_.empty()) {
    ++unsaved_;
    return;
  }
  trade(free_.front().result);
  free_.front().number = number;
  queued_.splice(queued_.end(), free_, free_.begin());
  changed_.notify_all();
}

bool SaveQueue::is_broken() {
  const std::lock_guard lock(mutex_);
  return failure_ || reader_has_gone_;
}

bool SaveQueue::reader_has_gone() {
  const std::lock_guard lock(mutex_);
  return reader_has_gone_;
}

std::uint64_t SaveQueue::saved() {
  const std::lock_guard lock(mutex_);
  return saved_;
}

std::uint64_t SaveQueue::unsaved() {
  const std::lock_guard lock(mutex_);
  return unsaved_;
}

void SaveQueue::finish() {
  join();
  if (failure_) std::rethrow_exception(failure_);
}

void SaveQueue::work() {
  std::list<Item> own;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return !queued_.empty() || finishing_; });
    if (queued_.empty()) return;
    own.splice(own.end(), queued_, queued_.begin());
    const bool broken = failure_ || reader_has_gone_;
    lock.unlock();

    bool written = false;
    std::exception_ptr failure;
    try {
      written = !broken && writer_.write(own.front().number, own.front().result);
    } catch (...) {
      failure = std::current_exception();
    }

    lock.lock();
    ++(written ? saved_ : unsaved_);
    if (!failure_) failure_ = failure;
    reader_has_gone_ |= !written && !broken && !failure;
    free_.splice(free_.begin(), own);
    changed_.notify_all();
  }
}

void SaveQueue::join() noexcept {
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
  workers_.clear();
}

}  // namespace cugrab::app
