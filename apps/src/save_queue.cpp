#include "save_queue.hpp"

#include <algorithm>
#include <utility>

#include "console.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/byte_rows.hpp"

namespace cugrab::app {
namespace {

std::size_t queue_depth(const OutputInfo& output) {
  constexpr std::size_t budget_bytes = std::size_t{256} << 20U;
  const std::size_t bytes =
      output.tensor ? output.tensor->size_bytes() : dense_bytes(*output.image);
  return std::clamp<std::size_t>(budget_bytes / bytes, 2, 32);
}

bool print_bytes(const Image& image) {
  const detail::ByteRows rows(image.host());
  for (std::size_t y = 0; y < rows.count; ++y) {
    if (!write_result({reinterpret_cast<const char*>(rows.row(y)), rows.bytes})) return false;
  }
  return flush_result();
}

bool print_bytes(const Tensor& tensor) {
  return write_result({static_cast<const char*>(tensor.host()), tensor.spec().size_bytes()}) &&
         flush_result();
}

}  // namespace

Result make_result(const Device& device, const OutputInfo& output) {
  return output.tensor ? Result(Tensor(device, *output.tensor))
                       : Result(Image(device, *output.image));
}

bool save_result(const OutputName& name, std::uint64_t number, const Result& result) {
  if (name.is_standard_output()) {
    return std::visit([](const auto& held) { return print_bytes(held); }, result);
  }
  const auto* image = std::get_if<Image>(&result);
  image != nullptr ? write_image(name.path(number), image->host())
                   : write_tensor(name.path(number), std::get<Tensor>(result));
  return true;
}

SaveQueue::SaveQueue(OutputName name, const Device& device, const OutputInfo& output)
    : name_(std::move(name)) {
  while (free_.size() < queue_depth(output)) free_.push_back({make_result(device, output)});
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
      written = !broken && save_result(name_, own.front().number, own.front().result);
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
