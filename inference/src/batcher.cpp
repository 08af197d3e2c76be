#include "cugrab/internal/batcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/first_failure.hpp"

namespace cugrab::detail {
namespace {

/// One batch runs, one waits for the device, and one takes frames.
constexpr std::size_t batches_in_ring = 3;
/// Nobody waits for a member that has missed this many deadlines, until it sends a frame again.
constexpr int deadlines_until_silent = 2;
/// After this many batches of one frame in a row, a GPU provider stops padding.
constexpr std::size_t single_runs_until_unpadded = 256;

bool is_silent(const BatchMember& member) {
  return member.missed_deadlines >= deadlines_until_silent;
}

bool has_passed(const Event& event) {
  try {
    return event.query();
  } catch (const Error&) {
    return true;  // The next launch reports the device's failure.
  }
}

}  // namespace

Batcher::~Batcher() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_ending_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void Batcher::join(BatchMember& member) {
  const std::lock_guard one_at_a_time(joining_);
  std::unique_lock lock(mutex_);
  members_.push_back(&member);
  const std::exception_ptr failure = failure_of([&] { make_room(lock); });
  is_paused_ = false;
  launched_.notify_all();
  lock.unlock();
  if (!failure) return;
  leave(member);
  std::rethrow_exception(failure);
}

void Batcher::leave(const BatchMember& member) noexcept {
  const std::lock_guard lock(mutex_);
  members_.erase(std::remove(members_.begin(), members_.end(), &member), members_.end());
  capacity_ = std::max<std::size_t>(std::min(wanted_capacity(), allocated_), 1);
  changed_.notify_one();
}

std::size_t Batcher::wanted_capacity() const {
  if (members_.size() < 2 || obstacle_) return 1;
  std::size_t limit = model_.fixed_batch() > 0 ? model_.fixed_batch() : max_batch_size;
  for (const BatchMember* member : members_) limit = std::min(limit, member->limit);
  // Twenty cameras run better as ten and ten than as sixteen and four.
  const std::size_t runs = (members_.size() + limit - 1) / limit;
  return (members_.size() + runs - 1) / runs;
}

void Batcher::make_room(std::unique_lock<std::mutex>& lock) {
  if (members_.size() < 2 || obstacle_) return;
  if (batches_.empty()) {
    obstacle_ = model_.find_batch_obstacle();
    if (obstacle_) return;
    results_stream_.emplace(model_.stream().device());
    while (batches_.size() < batches_in_ring) batches_.emplace_back(model_.stream().device());
  }
  if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  if (const std::size_t size = std::max(wanted_capacity(), model_.fixed_batch());
      size > allocated_) {
    is_paused_ = true;
    changed_.notify_one();
    launched_.wait(lock, [&] { return batch(launched_count_).tickets.empty(); });
    for (Batch& each : batches_) {
      each.memory = model_.allocate_batch(size, *results_stream_);
      each.tickets.reserve(size);
    }
    allocated_ = size;
  }
  capacity_ = std::min(wanted_capacity(), allocated_);
}

void Batcher::warm_up() {
  const std::lock_guard lock(mutex_);
  const bool is_idle = capacity_ > 1 && batch(launched_count_).tickets.empty();
  if (!is_idle || std::exchange(warm_capacity_, capacity_) == capacity_) return;
  results_stream_->synchronize();
  for (Batch& each : batches_) {
    if (!model_.prepare_replay(each.memory, run_size(capacity_))) break;
  }
}

std::string Batcher::describe() {
  const std::lock_guard lock(mutex_);
  if (obstacle_) return fmt::format("Its frames run one by one, because {}.", *obstacle_);
  if (capacity_ == 1) return "Its frames run one by one.";
  return fmt::format("Its frames run in batches of up to {}.", capacity_);
}

bool Batcher::runs_alone(const BatchMember& member, bool blocks) {
  if (capacity_ == 1) {
    padded_size_ = 1;
    return true;
  }
  const auto may_join = [&](const BatchMember* other) {
    return other != &member && !is_silent(*other) && (!blocks || other->thread != member.thread);
  };
  return padded_size_ == 1 && batch(launched_count_).tickets.empty() &&
         std::none_of(members_.begin(), members_.end(), may_join);
}

void* Batcher::claim(BatchMember& member, ModelTicket& ticket, Stream& stream, bool blocks) {
  std::unique_lock lock(mutex_);
  member.thread = std::this_thread::get_id();
  member.missed_deadlines = 0;
  if (runs_alone(member, blocks)) return nullptr;
  launched_.wait(lock,
                 [&] { return !is_paused_ && closed_count_ - launched_count_ < batches_.size(); });
  Batch& open = batch(closed_count_);
  stream.wait(open.done);  // The batch's previous run may still be reading the slot.
  const Clock::time_point deadline = Clock::now() + member.deadline;
  open.deadline = open.tickets.empty() ? deadline : std::min(open.deadline, deadline);
  ticket.member = &member;
  ticket.is_written = false;
  ticket.waiter = {};
  ticket.done = nullptr;
  const std::size_t offset = open.tickets.size() * model_.input().size_bytes();
  open.tickets.push_back(&ticket);
  if (open.tickets.size() >= capacity_) ++closed_count_;
  return static_cast<std::byte*>(open.memory.in.front()) + offset;
}

void Batcher::commit(ModelTicket& ticket) noexcept {
  const std::lock_guard lock(mutex_);
  ticket.is_written = true;
  changed_.notify_one();
}

void Batcher::await(ModelTicket& ticket) noexcept {
  std::unique_lock lock(mutex_);
  if (ticket.done != nullptr) return;
  ticket.waiter = std::this_thread::get_id();
  changed_.notify_one();
  launched_.wait(lock, [&] { return ticket.done != nullptr; });
}

/// A member cannot add a frame while its thread is waiting for this very batch.
bool Batcher::expects_more(const Batch& open) const {
  return std::any_of(members_.begin(), members_.end(), [&](const BatchMember* member) {
    return !is_silent(*member) &&
           std::none_of(open.tickets.begin(), open.tickets.end(), [&](const ModelTicket* ticket) {
             return ticket->member == member || ticket->waiter == member->thread;
           });
  });
}

/// Closes the open batch if it is due, and otherwise waits for a change.
void Batcher::close_when_due(std::unique_lock<std::mutex>& lock) {
  const Batch& open = batch(closed_count_);
  if (!is_paused_ && expects_more(open)) {
    if (Clock::now() < open.deadline) {
      changed_.wait_until(lock, Clock::time_point(open.deadline));
      return;
    }
    // The batch could not start yet in any case, so it goes on taking frames.
    if (!has_passed(batch(closed_count_ + batches_.size() - 1).done)) {
      changed_.wait_for(lock, std::chrono::microseconds(200));
      return;
    }
    for (BatchMember* member : members_) {
      const bool has_come = std::any_of(open.tickets.begin(), open.tickets.end(),
                                        [&](const ModelTicket* t) { return t->member == member; });
      if (!has_come && !is_silent(*member)) ++member->missed_deadlines;
    }
  }
  ++closed_count_;
}

/// The GPU providers choose their kernels again whenever the batch size changes, which costs far
/// more than running some unused slots. They therefore keep one size for as long as they can.
std::size_t Batcher::run_size(std::size_t frames) {
  if (model_.fixed_batch() > 0) return model_.fixed_batch();
  if (model_.provider() == Provider::cpu) return frames;
  single_runs_ = frames > 1 ? 0 : single_runs_ + 1;
  if (frames > 1) padded_size_ = std::max(frames, capacity_);
  if (single_runs_ > single_runs_until_unpadded) padded_size_ = 1;
  return padded_size_;
}

void Batcher::launch(Batch& closed, std::size_t size) {
  for (const ModelTicket* ticket : closed.tickets) model_.stream().wait(ticket->event);
  model_.enqueue_batch(closed.memory, size, closed.failure);
  Stream& results = *results_stream_;
  results.wait(model_.stream());
  for (std::size_t slot = 0; slot < closed.tickets.size(); ++slot) {
    const ModelTicket& ticket = *closed.tickets[slot];
    if (ticket.out == nullptr) continue;
    model_.copy_result(closed.memory, size, slot, ticket.out, results);
    model_.copy_failure(closed.failure, *ticket.failure, results);
  }
  closed.done.record(results);
}

void Batcher::serve() {
  std::unique_lock lock(mutex_);
  while (!is_ending_) {
    Batch& oldest = batch(launched_count_);
    const bool is_written = std::all_of(oldest.tickets.begin(), oldest.tickets.end(),
                                        [](const ModelTicket* t) { return t->is_written; });
    if (oldest.tickets.empty() || !is_written) {
      changed_.wait(lock);
    } else if (launched_count_ == closed_count_) {
      close_when_due(lock);
    } else {
      const std::size_t size = run_size(oldest.tickets.size());
      lock.unlock();
      const std::exception_ptr failure = failure_of([&] { launch(oldest, size); });
      lock.lock();
      for (ModelTicket* ticket : oldest.tickets) {
        ticket->launch_failure = failure;
        ticket->done = &oldest.done;
      }
      oldest.tickets.clear();
      ++launched_count_;
      launched_.notify_all();
    }
  }
}

}  // namespace cugrab::detail
