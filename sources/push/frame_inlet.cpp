#include "frame_inlet.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

namespace cugrab::detail {

/// Stands for one run. Its thread first writes the saved frames, and then runs the supplier.
class FrameInlet::InletReceiver final : public Receiver {
 public:
  InletReceiver(FrameInlet& inlet, std::function<void()> supply)
      : inlet_(inlet), supply_(std::move(supply)), thread_([this] { run(); }) {}

  ~InletReceiver() override {
    is_closing_ = true;
    inlet_.set_running(false);
    thread_.join();
    inlet_.close_run();
  }

  void push(std::size_t flow_set) noexcept override { inlet_.queue(flow_set); }
  std::optional<Received> pop() noexcept override { return inlet_.take(); }

 private:
  void run() noexcept {
    try {
      while (!is_closing_) {
        if (inlet_.put_saved_frame()) continue;
        if (!supply_ || inlet_.is_ending()) return;
        supply_();
      }
    } catch (...) {
      inlet_.end(std::current_exception());
    }
  }

  FrameInlet& inlet_;
  std::function<void()> supply_;
  std::atomic<bool> is_closing_{false};
  std::thread thread_;
};

std::unique_ptr<Receiver> FrameInlet::open_receiver(const ReceiverRequest& request,
                                                    const ImageSpec& spec,
                                                    std::function<void()> supply) {
  const std::lock_guard lock(mutex_);
  if (is_live_) {
    numbering_.start_afresh();
    first_sequence_ = numbering_.count();
  }
  is_running_ = false;
  run_ =
      Run{spec, request.flow_sets, &request.progress, std::vector<Slot>(request.flow_sets.size())};
  run_->next_sequence = first_sequence_;
  return std::make_unique<InletReceiver>(*this, std::move(supply));
}

void FrameInlet::close_run() noexcept {
  Lock lock(mutex_);
  changed_.wait(lock, [&] { return !is_writing_; });
  try {
    if (!is_live_) save_undelivered();
  } catch (const std::bad_alloc&) {
    // The frames that could not be saved count as lost in the next run.
    saved_.clear();
  }
  run_.reset();
}

/// The buffer of a frame that was not delivered has not been queued again, so it is unchanged.
void FrameInlet::save_undelivered() {
  Run& run = *run_;
  first_sequence_ =
      run.delivered < run.taken ? run.at(run.delivered).label.number.sequence : run.next_sequence;
  for (std::uint64_t count = run.filled; count-- > run.delivered;) {
    const std::uint8_t* pixels = run.buffer(count);
    saved_.push_front({run.at(count).label, {pixels, pixels + dense_bytes(run.spec)}});
  }
}

FrameInlet::Room FrameInlet::room(bool for_saved_frame) const noexcept {
  if (is_ending_ && !for_saved_frame) return Room::ended;
  if (!run_ || !is_running_ || (!is_live_ && run_->filled == limit_)) return Room::idle;
  if (is_writing_) return Room::busy;
  if (run_->filled == run_->queued) return Room::full;
  const bool has_turn = for_saved_frame || saved_.empty();
  return has_turn && Clock::now() >= due_ ? Room::free : Room::busy;
}

FrameInlet::Room FrameInlet::await_room(Lock& lock, Clock::time_point deadline,
                                        bool for_saved_frame) {
  while (true) {
    const Clock::time_point now = Clock::now();
    const Room found = room(for_saved_frame);
    const bool waits = found != Room::free && found != Room::ended && !is_live_;
    if ((!waits && found != Room::busy) || now >= deadline) return found;
    changed_.wait_until(lock, due_ > now ? std::min(due_, deadline) : deadline);
  }
}

FrameInlet::Room FrameInlet::wait_for_room(Clock::time_point deadline) {
  Lock lock(mutex_);
  return await_room(lock, deadline, false);
}

std::pair<FrameInlet::Room, std::uint8_t*> FrameInlet::claim(const Stamp& stamp,
                                                             Clock::time_point deadline) {
  Lock lock(mutex_);
  const Room found = await_room(lock, deadline, false);
  if (is_live_ && (found == Room::full || found == Room::idle)) numbering_.next(stamp.id);
  if (found != Room::free) return {found, nullptr};
  is_writing_ = true;
  return {found, run_->buffer(run_->filled)};
}

void FrameInlet::commit(const Stamp* stamp) noexcept {
  Lock lock(mutex_);
  if (stamp != nullptr) {
    InletNumber number = numbering_.next(stamp->id);
    number.has_restarted = number.has_restarted || stamp->follows_gap;
    return hand_over(lock, {number, stamp->time.value_or(Clock::now().time_since_epoch())});
  }
  is_writing_ = false;
  changed_.notify_all();
}

bool FrameInlet::put_saved_frame() {
  Lock lock(mutex_);
  if (saved_.empty()) return false;
  if (await_room(lock, from_now(longest_wait), true) != Room::free) return true;
  is_writing_ = true;
  const SavedFrame frame = std::move(saved_.front());
  saved_.pop_front();
  std::uint8_t* buffer = run_->buffer(run_->filled);
  lock.unlock();
  std::copy(frame.pixels.begin(), frame.pixels.end(), buffer);
  lock.lock();
  hand_over(lock, frame.label);
  return true;
}

/// The core takes the frame on this thread, so a consumer finds it as soon as `put` returns.
void FrameInlet::hand_over(Lock& lock, const Label& label) noexcept {
  Slot& slot = run_->at(run_->filled++);
  slot.label = label;
  slot.arrival = Clock::now();
  // A supplier that has fallen behind does not catch up in a burst.
  due_ = (slot.arrival > due_ + period_ ? slot.arrival : due_) + period_;
  ProgressListener& listener = *run_->listener;
  lock.unlock();
  listener.on_finished();
  lock.lock();
  is_writing_ = false;
  changed_.notify_all();
}

void FrameInlet::queue(std::size_t flow_set) noexcept {
  const std::lock_guard lock(mutex_);
  run_->at(run_->queued++).flow_set = flow_set;
  changed_.notify_all();
}

std::optional<Received> FrameInlet::take() noexcept {
  const std::lock_guard lock(mutex_);
  Run& run = *run_;
  if (run.taken == run.filled) return std::nullopt;
  const bool is_first = run.taken == 0;
  const Slot& slot = run.at(run.taken++);
  const InletNumber& number = slot.label.number;
  run.next_sequence = number.sequence + 1;
  has_restarted_ = has_restarted_ || number.has_restarted;

  const auto [size, format] = run.spec;
  const std::uint64_t sequence = number.sequence - first_sequence_;
  PayloadReport report{number.id, slot.label.time, true};
  report.parts[report.part_count++] = {
      PartKind::image, {0, 0, dense_bytes(run.spec)}, size.width, size.height, format};
  report.original = {sequence, 0, is_first ? sequence : 0};
  return Received{slot.flow_set, report, slot.arrival, number.has_restarted};
}

void FrameInlet::end(std::exception_ptr failure) noexcept {
  const std::lock_guard lock(mutex_);
  if (!std::exchange(is_ending_, true)) failure_ = std::move(failure);
  changed_.notify_all();
}

void FrameInlet::set_running(bool is_running) noexcept {
  const std::lock_guard lock(mutex_);
  is_running_ = is_running;
  changed_.notify_all();
}

void FrameInlet::set_rate(double rate_hz) noexcept {
  constexpr double slowest_hz = 0.001;
  const Clock::duration period = from_seconds(rate_hz > 0 ? 1 / std::max(rate_hz, slowest_hz) : 0);
  const std::lock_guard lock(mutex_);
  due_ = std::min(due_, from_now(period));
  period_ = period;
  changed_.notify_all();
}

void FrameInlet::limit_run(std::optional<std::uint64_t> frames) noexcept {
  const std::lock_guard lock(mutex_);
  limit_ = frames;
}

void FrameInlet::on_run_over(std::uint64_t delivered) noexcept {
  const std::lock_guard lock(mutex_);
  run_->delivered = delivered;
}

bool FrameInlet::is_ending() const noexcept {
  const std::lock_guard lock(mutex_);
  return is_ending_;
}

bool FrameInlet::is_running() const noexcept {
  const std::lock_guard lock(mutex_);
  return is_running_;
}

bool FrameInlet::has_saved_frames() const noexcept {
  const std::lock_guard lock(mutex_);
  return !saved_.empty();
}

bool FrameInlet::has_ended() const noexcept {
  const std::lock_guard lock(mutex_);
  return is_ending_ && !is_writing_ && saved_.empty();
}

std::uint64_t FrameInlet::lost_since_last_frame() const noexcept {
  const std::lock_guard lock(mutex_);
  if (!is_live_ || !run_) return 0;
  const Run& run = *run_;
  const Slot& oldest = run.ring[run.taken % run.ring.size()];
  const std::uint64_t next =
      run.taken < run.filled ? oldest.label.number.sequence : numbering_.count();
  return next - run.next_sequence;
}

void FrameInlet::throw_if_failed() const {
  const std::lock_guard lock(mutex_);
  if (failure_ && saved_.empty() && !is_writing_) std::rethrow_exception(failure_);
}

bool FrameInlet::take_restart() noexcept {
  const std::lock_guard lock(mutex_);
  return std::exchange(has_restarted_, false);
}

}  // namespace cugrab::detail
