#include "save_queue.hpp"

#include <algorithm>
#include <utility>

#include "console.hpp"
#include "cugrab/image_file.hpp"

namespace cugrab::app {
namespace {

std::size_t queue_depth(Size size, PixelFormat format) {
  constexpr std::size_t budget_bytes = std::size_t{256} << 20U;
  const std::size_t image_bytes = row_bytes(size.width, format) * size.height;
  return std::clamp<std::size_t>(budget_bytes / image_bytes, 2, 32);
}

bool write_to_standard_output(const ImageView& image) {
  for (int y = 0; y < image.height(); ++y) {
    if (!write_result({image.row<char>(y), image.row_bytes()})) return false;
  }
  return flush_result();
}

}  // namespace

SaveQueue::SaveQueue(OutputName name, const Device& device, Size size, PixelFormat format)
    : name_(std::move(name)), free_(queue_depth(size, format)) {
  for (Item& item : free_) item.image.emplace(device, size, format);
  // One writer keeps a pipe in order. Files leave half the cores to acquisition.
  const unsigned count =
      name_.is_standard_output() ? 1 : std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  try {
    while (workers_.size() < count) workers_.emplace_back([this] { work(); });
  } catch (...) {
    join();
    throw;
  }
}

SaveQueue::~SaveQueue() { join(); }

void SaveQueue::submit(std::optional<Image>& result, std::uint64_t number, bool wait) {
  std::unique_lock lock(mutex_);
  if (wait) changed_.wait(lock, [&] { return !free_.empty(); });
  if (free_.empty()) {
    ++unsaved_;
    return;
  }
  std::swap(free_.front().image, result);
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
      written = !broken && write(own.front());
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

bool SaveQueue::write(const Item& item) const {
  const ImageView image = item.image->host();
  if (name_.is_standard_output()) return write_to_standard_output(image);
  write_image(name_.path(item.number), image);
  return true;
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
