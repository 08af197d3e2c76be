#include "save_queue.hpp"

#include <algorithm>
#include <utility>

#include "cugrab/internal/first_failure.hpp"

namespace cugrab::detail {

std::size_t SaveQueue::limit_for(const Pipeline& pipeline) {
  constexpr std::size_t budget_bytes = std::size_t{256} << 20U;
  std::size_t bytes = 0;
  for (const OutputInfo& output : pipeline.outputs()) {
    if (output.image) bytes += dense_bytes(*output.image);
    if (output.tensor) bytes += output.tensor->size_bytes();
    for (const ArraySpec& array : output.arrays) bytes += array.size_bytes();
  }
  return std::clamp<std::size_t>(budget_bytes / std::max<std::size_t>(bytes, 1), 2, max_limit);
}

void SaveQueue::prepare(ResultWriter& writer, std::size_t limit) {
  const std::lock_guard lock(mutex_);
  limit_ = limit;
  // The encoders leave half the cores to acquisition.
  const unsigned count = writer.appends() || limit == 1
                             ? 1
                             : std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  while (workers_.size() < count) workers_.emplace_back([this, &writer] { work(writer); });
}

void SaveQueue::submit(Item item, bool wait) {
  std::unique_lock lock(mutex_);
  const auto has_room = [&] { return queued_ + being_written_ < limit_; };
  if (wait) changed_.wait(lock, has_room);
  if (!has_room()) {
    ++report_.unsaved;
    return;
  }
  ring_[(oldest_ + queued_++) % ring_.size()] = std::move(item);
  changed_.notify_all();
}

void SaveQueue::finish() {
  join();
  if (failure_) std::rethrow_exception(failure_);
}

void SaveQueue::set_encoder(const EncoderChoice& encoder) {
  const std::lock_guard lock(mutex_);
  report_.encoder = encoder.name;
  report_.is_hardware_encoder = encoder.is_hardware;
}

FileReport SaveQueue::report() {
  const std::lock_guard lock(mutex_);
  return report_;
}

void SaveQueue::work(ResultWriter& writer) {
  using Status = FileReport::Status;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return queued_ > 0 || is_finishing_; });
    if (queued_ == 0) return;
    Item item = std::move(ring_[std::exchange(oldest_, (oldest_ + 1) % ring_.size())]);
    --queued_;
    ++being_written_;
    const bool can_write = report_.status == Status::ok;
    lock.unlock();

    bool is_written = false;
    const std::exception_ptr failure = failure_of(
        [&] { is_written = can_write && writer.write(item.label, item.time, *item.results); });
    // The results return before their place in the queue is free, so that their pool need not grow.
    item.results.release();

    lock.lock();
    --being_written_;
    ++(is_written ? report_.saved : report_.unsaved);
    if (!failure_) failure_ = failure;
    if (can_write && !is_written) report_.status = failure ? Status::failed : Status::pipe_closed;
    changed_.notify_all();
  }
}

void SaveQueue::join() noexcept {
  {
    const std::lock_guard lock(mutex_);
    is_finishing_ = true;
  }
  changed_.notify_all();
  for (std::thread& worker : workers_) worker.join();
  workers_.clear();
}

}  // namespace cugrab::detail
