#include "session.hpp"

#include <algorithm>
#include <utility>

#include "cugrab/internal/write_log.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

/// How often release events are polled while any is outstanding. A host callback would be no
/// sooner, and does not run at all after a CUDA error.
constexpr auto poll_interval = 100us;

/// A session that is closing ends by itself after this, should its supervisor be held up.
constexpr auto longest_closing = 3s;

void log_release_failure(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    write_log(LogLevel::error, std::string("releasing a frame failed: ") + error.what());
  }
}

}  // namespace

Session::Session(std::shared_ptr<PoolState> pool, const Rules& rules)
    : pool_(std::move(pool)),
      rules_(rules),
      receiving_(rules.frame_limit > 0),
      queued_(pool_->size()),
      ready_(pool_->size()),
      early_(*pool_),
      ledger_(rules.ids) {
  const BufferState& buffer = pool_->first_flow(0);
  if (rules.ids == FrameIds::gige && buffer.memory() == Memory::staged) {
    upload_stream_.emplace(buffer.device());
  }
  last_holds_.reserve(pool_->size());
  released_.reserve(pool_->size());
  in_flight_.reserve(pool_->size());
  pool_->attach(*this);
  try {
    thread_ = std::thread([this] { run(); });
  } catch (...) {
    pool_->detach(*this);
    throw;
  }
}

Session::~Session() {
  stop();
  thread_.join();
  drain();
  detach().reset();
  pool_->detach(*this);
  if (error_ && is_release_error_) log_release_failure(error_);
}

void Session::finish(std::exception_ptr error) noexcept {
  const std::lock_guard lock(mutex_);
  receive_waiting();
  // Errors after the frame limit is reached are ignored.
  if (receiving_) end_after_last_frame(std::move(error));
}

void Session::end_after_last_frame(std::exception_ptr error) noexcept {
  if (receiving_ && receiver_) ledger_.add_lost(receiver_->source().lost_since_last_frame());
  end(std::move(error));
}

void Session::close() noexcept {
  const std::lock_guard lock(mutex_);
  begin_closing(Clock::now());
}

void Session::begin_closing(Clock::time_point time) noexcept {
  if (closed_at_) return;
  closed_at_ = time;
  if (receiver_) receiver_->unchecked().end_waits();
  receive_waiting();
  if (rules_.ids == FrameIds::recorded || !receiver_) return end_after_last_frame();
  deadline_ = from_now(longest_closing);
  wake_thread();
  consumer_wake_.notify_all();
  ended_.notify_all();
}

void Session::stop() noexcept { on_release_failed(nullptr); }

FrameCounts Session::counts() {
  const std::lock_guard lock(mutex_);
  return {ledger_.sent(), delivered_,   ledger_.lost(), ledger_.incomplete(),
          skipped_,       ready_count_, reconnects_};
}

std::uint64_t Session::uncounted_gaps() {
  const std::lock_guard lock(mutex_);
  return uncounted_gaps_ + ledger_.id_jumps();
}

std::optional<ReceiverKind> Session::receiver_kind() {
  const std::lock_guard lock(mutex_);
  return receiver_kind_;
}

std::optional<CaptureMethod> Session::capture_method() {
  const std::lock_guard lock(mutex_);
  return receiver_ ? receiver_->unchecked().capture_method() : capture_method_;
}

PacketCounts Session::packet_counts() {
  const std::lock_guard lock(mutex_);
  return packets_so_far();
}

PacketCounts Session::packets_so_far() const noexcept {
  if (!receiver_ || !receiving_) return earlier_packets_;
  PacketCounts all = receiver_->unchecked().packet_counts();
  for (const auto count :
       {&PacketCounts::received, &PacketCounts::resent, &PacketCounts::missing,
        &PacketCounts::overflowed, &PacketCounts::rejected, &PacketCounts::unused}) {
    all.*count += earlier_packets_.*count;
  }
  return all;
}

void Session::on_finished() noexcept {
  {
    const auto lock = lock_promptly(mutex_);
    receive_waiting();
    consumer_wake_.spin_until({});
  }
  consumer_wake_.notify_all();
}

void Session::on_arrival() noexcept {
  {
    const std::lock_guard lock(mutex_);
    has_work_ = true;
  }
  thread_wake_.notify_one();
}

void Session::attach(std::unique_ptr<CheckedReceiver> receiver) noexcept {
  const std::lock_guard lock(mutex_);
  receiver_ = std::move(receiver);
  receiver_kind_ = receiver_->unchecked().kind();
  ledger_.begin_connection(Clock::now(), receiver_->first_id());
  for (std::size_t index = 0; index < queued_.size(); ++index) {
    if (queued_[index]) receiver_->push(index);
  }
}

std::unique_ptr<CheckedReceiver> Session::detach() noexcept {
  const std::lock_guard lock(mutex_);
  receive_waiting();
  earlier_packets_ = packets_so_far();
  if (receiver_) capture_method_ = receiver_->unchecked().capture_method();
  std::unique_ptr<CheckedReceiver> receiver = std::move(receiver_);
  if (early_.offer()) {
    const std::size_t index = early_.offer()->index;
    early_.end(std::nullopt);
    queued_[index] = false;
    --queued_count_;
    give_back(index);
  }
  ledger_.end_connection();
  consumer_wake_.notify_all();
  return receiver;
}

void Session::count_reconnect() noexcept {
  const std::lock_guard lock(mutex_);
  ++reconnects_;
}

void Session::count_uncounted_gap() noexcept {
  const std::lock_guard lock(mutex_);
  ++uncounted_gaps_;
}

void Session::end_at(Clock::time_point deadline) noexcept {
  const std::lock_guard lock(mutex_);
  deadline_ = deadline;
  wake_thread();
}

SessionStatus Session::status_after(Clock::duration time) {
  std::unique_lock lock(mutex_);
  ended_.wait_for(lock, time, [&] { return !receiving_ || closed_at_; });
  return {receiving_,
          closed_at_.has_value(),
          queued_count_ == 0 && ready_count_ == 0,
          queued_count_ > 0,
          arrivals_,
          damaged_,
          ledger_.lost(),
          ledger_.id_jumps()};
}

bool Session::has_ended_after(Clock::duration time) {
  std::unique_lock lock(mutex_);
  return ended_.wait_for(lock, time, [&] { return !receiving_; });
}

Session::ClosingStatus Session::tail() {
  const std::lock_guard lock(mutex_);
  return {*closed_at_,    ledger_.last_time(), ledger_.period(),
          ledger_.sent(), queued_count_ > 0,   was_full_};
}

void Session::on_free(std::size_t index) noexcept {
  const std::lock_guard lock(mutex_);
  queue(index);
}

void Session::on_in_flight(std::size_t index) noexcept {
  const std::lock_guard lock(mutex_);
  released_.push_back(index);
  wake_thread();
}

void Session::on_release_failed(std::exception_ptr error) noexcept {
  const std::lock_guard lock(mutex_);
  skipped_ += std::exchange(ready_count_, 0);
  if (error && !error_) is_release_error_ = true;
  end(std::move(error));
}

void Session::run() noexcept {
  while (true) {
    requeue_finished();

    std::unique_lock lock(mutex_);
    if (receiving_ && deadline_ && Clock::now() >= *deadline_) {
      uncounted_gaps_ += closed_at_ ? 1 : 0;
      closed_at_ ? end() : begin_closing(*deadline_);
    }
    if (!receiving_) return;
    const auto has_work = [&] { return has_work_; };
    if (receive_one()) {
      lock.unlock();
      consumer_wake_.notify_all();
      continue;
    }
    if (!in_flight_.empty()) {
      thread_wake_.wait_for(lock, poll_interval, has_work);
    } else if (deadline_) {
      thread_wake_.wait_until(lock, *deadline_, has_work);
    } else {
      thread_wake_.wait(lock, has_work);
    }
    has_work_ = false;
  }
}

bool Session::receive_one() noexcept {
  const std::optional<Arrival> arrival = receiving_ && receiver_ ? receiver_->pop() : std::nullopt;
  if (!arrival) return false;
  queued_[arrival->index] = false;
  was_full_ = --queued_count_ == 0;
  ++arrivals_;
  uncounted_gaps_ += arrival->follows_uncounted_gap ? 1 : 0;

  // A recording's ids may wrap or restart, so its gaps are read from its sequence.
  const std::optional<RecordedPosition>& original = arrival->original;
  FrameLedger::FrameStamp frame{original ? original->sequence : arrival->id.value_or(0),
                                arrival->time, arrival->camera_time};
  if (closed_at_ && frame.host_time > *closed_at_) frame.host_time = ledger_.prompt_arrival(frame);
  const bool is_after_end = closed_at_ && frame.host_time > *closed_at_;
  std::optional<FrameInfo> info;
  if (!arrival->complete) {
    // Aravis gives a damaged frame up only after a while, so it may be older than it looks.
    ++damaged_;
    arrival->id ? ledger_.add_incomplete(frame) : ledger_.add_incomplete_without_id();
  } else if (is_after_end) {
    ledger_.add_frames_before(frame);
  } else {
    info = count_complete(*arrival, frame);
  }

  pass_on(*arrival, info);

  const std::size_t certain = rules_.queue == Queue::ordered ? ready_count_ : 0;
  const bool has_enough = delivered_ + certain == rules_.frame_limit;
  if (original && !has_enough) {
    ledger_.add_lost(original->lost_beyond);
    uncounted_gaps_ += original->has_uncounted_beyond ? 1 : 0;
  }
  const bool is_played =
      arrivals_ == rules_.arrival_limit || (rules_.plays_once && arrival->ends_pass);
  if (has_enough || is_played || (is_after_end && arrival->id)) end();
  return true;
}

void Session::receive_waiting() noexcept {
  for (std::size_t i = 0; i < queued_.size() && receive_one();) ++i;
}

FrameInfo Session::count_complete(const Arrival& arrival,
                                  const FrameLedger::FrameStamp& frame) noexcept {
  const RecordedPosition own{ledger_.add_complete(frame), reconnects_};
  const RecordedPosition place = arrival.original.value_or(own);
  return {*arrival.id,         place.sequence, place.connection,
          arrival.camera_time, arrival.time,   arrival.index};
}

/// Sends a flow set to its consumer, or back to the receiver. `info` is empty unless the frame is
/// to be delivered.
void Session::pass_on(const Arrival& arrival, const std::optional<FrameInfo>& info) noexcept {
  // Only the frame that is popped next is ever offered.
  const bool is_claimed = early_.offer() && early_.offer()->is_claimed;
  early_.end(info);
  if (info && is_claimed) {
    ++delivered_;
  } else if (info) {
    make_ready(*info);
  } else if (!arrival.complete) {
    give_back(arrival.index);
  }
  if (early_.has_last_holds()) wake_thread();
}

void Session::make_ready(const FrameInfo& frame) noexcept {
  if (rules_.queue == Queue::latest && ready_count_ > 0) {
    ++skipped_;
    give_back(take_oldest().flow_set);
  }
  ready_[(oldest_ready_ + ready_count_++) % ready_.size()] = frame;
}

/// Returns the flow set of a frame that is not delivered. If it was read early, it first waits for
/// its readers.
void Session::give_back(std::size_t index) noexcept {
  early_.let_go(index) ? wake_thread() : queue(index);
}

void Session::queue(std::size_t index) noexcept {
  if (!receiving_) return;
  queued_[index] = true;
  ++queued_count_;
  if (receiver_) receiver_->push(index);
}

FrameInfo Session::take_oldest() noexcept {
  --ready_count_;
  return ready_[std::exchange(oldest_ready_, (oldest_ready_ + 1) % ready_.size())];
}

void Session::requeue_finished() {
  {
    const std::lock_guard lock(mutex_);
    early_.take_last_holds(last_holds_);
  }
  for (const std::size_t index : last_holds_) pool_->drop_hold(index);
  {
    const std::lock_guard lock(mutex_);
    in_flight_.insert(in_flight_.end(), released_.begin(), released_.end());
    released_.clear();
  }
  const auto settled = [&](std::size_t index) {
    std::exception_ptr failure;
    try {
      if (!pool_->poll(index)) return false;
    } catch (...) {
      failure = std::current_exception();
    }
    failure ? on_release_failed(std::move(failure)) : on_free(index);
    return true;
  };
  in_flight_.erase(std::remove_if(in_flight_.begin(), in_flight_.end(), settled), in_flight_.end());
}

/// Waits for the GPU before the receiver and the memory go, and warns if the GPU seems to hang.
void Session::drain() {
  constexpr auto patience = 5s;
  {
    const std::lock_guard lock(mutex_);
    for (std::size_t index = 0; index < queued_.size(); ++index) early_.let_go(index);
  }
  const Clock::time_point start = Clock::now();
  bool warned = false;
  for (requeue_finished(); !in_flight_.empty(); requeue_finished()) {
    if (Clock::now() - start > patience && !std::exchange(warned, true)) {
      write_log(LogLevel::warning,
                "still waiting for the GPU to finish with a frame. A kernel may have hung.");
    }
    std::this_thread::sleep_for(poll_interval);
  }
}

void Session::wake_thread() noexcept {
  has_work_ = true;
  thread_wake_.notify_one();
}

void Session::end(std::exception_ptr error) noexcept {
  if (!error_) error_ = std::move(error);
  earlier_packets_ = packets_so_far();
  receiving_ = false;
  if (receiver_) receiver_->unchecked().end_waits();
  early_.end(std::nullopt);
  ledger_.end_connection();
  wake_thread();
  consumer_wake_.notify_all();
  ended_.notify_all();
}

}  // namespace cugrab::detail
