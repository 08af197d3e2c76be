#include <utility>

#include "cugrab/internal/first_failure.hpp"
#include "session.hpp"

// This part of `Session` hands frames and their early rows to the consumers that wait for them.
namespace cugrab::detail {

WaitResult Session::wait_until(std::optional<Clock::time_point> deadline,
                               const BandReader* reader) {
  auto lock = lock_promptly(mutex_);
  const auto has_result = [&] { return ready_count_ > 0 || !receiving_; };
  const auto has_news = [&] {
    const bool has_band = early_.has_band() && (reader != nullptr || uploads_early());
    return !is_reading_band_ && (has_result() || has_band);
  };
  while (true) {
    bool waits_here = false;
    band_waiters_ += reader != nullptr ? 1 : 0;
    const bool is_in_time = consumer_wake_.wait_until(
        lock, deadline, [&] { return has_news() || (waits_here = try_begin_wait(deadline)); });
    band_waiters_ -= reader != nullptr ? 1 : 0;
    if (!is_in_time) return {WaitStatus::timeout, {}};
    if (waits_here) wait_in_receiver(lock, deadline);
    if (has_result()) return take_frame();
    if (!waits_here) {
      read_band(lock, reader);
    } else if (deadline && Clock::now() >= *deadline) {
      return {WaitStatus::timeout, {}};
    }
  }
}

bool Session::try_begin_wait(std::optional<Clock::time_point> deadline) noexcept {
  return receiver_ && receiver_->unchecked().try_begin_wait(!deadline || Clock::now() < *deadline);
}

void Session::wait_in_receiver(std::unique_lock<std::mutex>& lock,
                               std::optional<Clock::time_point> deadline) noexcept {
  Receiver& receiver = receiver_->unchecked();
  lock.unlock();
  receiver.wait_on_this_thread(deadline ? *deadline - Clock::now() : std::chrono::hours(1));
  lock.lock();
  receive_waiting();
  consumer_wake_.notify_all();  // Another consumer may now wait in the receiver.
}

ArrivingFrame Session::next_arriving() {
  auto lock = lock_promptly(mutex_);
  ++row_waiters_;
  if (receiver_) receiver_->unchecked().end_waits();
  consumer_wake_.wait_until(lock, std::nullopt, [&] {
    return !is_reading_band_ && (ready_count_ > 0 || !receiving_ || early_.can_be_claimed());
  });
  --row_waiters_;
  if (ready_count_ == 0 && receiving_) {
    return Internals::make<ArrivingFrame>(early_.claim(rules_.release));
  }

  const Frame frame = take_frame().frame;
  if (!frame) return {};
  FrameLoan& loan = pool_->loan(frame.info().flow_set);
  const Part first = loan.contents.part_count > 0 ? loan.contents.parts.front() : Part();
  loan.progress.begin(Internals::state(loan.flows[first.flow]), first.layout, 0);
  loan.progress.end(frame.info(), first.layout.size.height);
  return Internals::make<ArrivingFrame>(frame.lease());
}

WaitResult Session::take_frame() {
  if (ready_count_ == 0) {
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    return {WaitStatus::end, {}};
  }
  const FrameInfo info = take_oldest();
  if (++delivered_ == rules_.frame_limit) end();
  Lease lease = pool_->lend(info.flow_set, rules_.release);
  early_.let_go(info.flow_set);
  return {WaitStatus::frame, Internals::make<Frame>(std::move(lease), info)};
}

bool Session::uploads_early() const { return upload_stream_ && early_.buffer().was_uploaded(); }

void Session::read_band(std::unique_lock<std::mutex>& lock, const BandReader* reader) {
  const ArrivedRows band{early_.buffer(), early_.offer()->layout, early_.offer()->rows};
  Lease lease = early_.take_band(rules_.release);
  is_reading_band_ = true;
  lock.unlock();
  const std::exception_ptr failure = failure_of([&] {
    if (reader != nullptr) return (*reader)(band);
    band.buffer.rows_on(*upload_stream_, band.layout, band.rows);
  });
  lease.release();
  lock = lock_promptly(mutex_);
  is_reading_band_ = false;
  consumer_wake_.notify_all();
  if (failure) std::rethrow_exception(failure);
}

void Session::on_started(std::size_t index, const Layout& image) noexcept {
  const auto lock = lock_promptly(mutex_);
  if (receiving_ && receiver_) early_.begin(index, image);
}

void Session::on_bytes(std::uint64_t bytes) noexcept {
  auto lock = lock_promptly(mutex_);
  early_.advance(bytes);
  const bool is_awaited = (row_waiters_ > 0 && early_.can_be_claimed()) ||
                          (early_.has_band() && (band_waiters_ > 0 || uploads_early()));
  lock.unlock();
  if (is_awaited) consumer_wake_.notify_all();
}

void Session::on_nearly_complete(Clock::time_point latest) noexcept {
  auto lock = lock_promptly(mutex_);
  early_.expect_end_by(latest);
  consumer_wake_.spin_until(latest);
  lock.unlock();
  consumer_wake_.notify_all();
}

}  // namespace cugrab::detail
