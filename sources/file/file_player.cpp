#include "file_player.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/wire.hpp"

namespace cugrab::detail {

/// Plays the frames for one acquisition. A file waits for a free buffer, so it loses no frame.
class FilePlayer::Run final : public FrameProducer {
 public:
  Run(FilePlayer& player, const Registers& settings)
      : player_(player),
        settings_(settings),
        first_(settings.get(Register::start_frame)),
        first_due_(player.frames_->due(settings, first_)) {}

  bool wait_for_frame(Clock::time_point /*room_since*/) noexcept override {
    std::unique_lock lock(player_.mutex_);
    while (!is_cancelled_) {
      if (!player_.started_) {
        player_.changed_.wait(lock);
        continue;
      }
      const Clock::duration period = period_of(player_.settings_.real(Register::frame_rate));
      const Clock::time_point due =
          std::max(index_ > first_ ? last_due_ + period : *player_.started_,
                   *player_.started_ + player_.frames_->due(settings_, index_) - first_due_);
      const Clock::time_point now = Clock::now();
      if (now >= due) {
        // A player that has fallen behind runs slower, and does not catch up in a burst.
        last_due_ = now > due + period ? now : due;
        return true;
      }
      player_.changed_.wait_until(lock, due);
    }
    return false;
  }

  std::optional<PayloadReport> fill(const FlowAddresses& flows) noexcept override {
    try {
      const std::lock_guard lock(player_.frames_mutex_);
      PayloadReport report = player_.frames_->read(settings_, index_++, flows.front());
      if (!report.id) {
        report.id = index_;
        report.time = last_due_ - player_.opened_;
      }
      if (!report.played) report.played = position_;
      ++position_.sequence;
      const std::optional<std::uint64_t> length = player_.frames_->length(settings_);
      if (length ? index_ % *length == 0 : report.ends_pass) position_ = {position_.pass + 1};
      return report;
    } catch (...) {
      const std::lock_guard lock(player_.mutex_);
      player_.failure_ = std::current_exception();
      player_.started_.reset();
      return std::nullopt;
    }
  }

  void cancel() noexcept override {
    const std::lock_guard lock(player_.mutex_);
    is_cancelled_ = true;
    player_.changed_.notify_all();
  }

 private:
  static Clock::duration period_of(double rate_hz) {
    constexpr double slowest_hz = 0.001;
    return from_seconds(rate_hz > 0 ? 1 / std::max(rate_hz, slowest_hz) : 0);
  }

  FilePlayer& player_;
  /// The run keeps the size and format that it began with, so its frames always fit the pool.
  Registers settings_;
  std::uint64_t first_;
  Clock::duration first_due_;
  std::uint64_t index_ = first_;
  PlayedPosition position_;
  Clock::time_point last_due_;
  bool is_cancelled_ = false;
};

void refuse_start_frame(std::uint64_t start, std::uint64_t frames) {
  throw InputError(fmt::format(
      "cannot start at frame {}: the file's frames are numbered from 0 to {}.", start, frames - 1));
}

FilePlayer::FilePlayer(std::unique_ptr<StoredFrames> frames) : frames_(std::move(frames)) {
  description_.add_device_control(frames_->model(), "FILE");
  frames_->describe(description_);
  description_.add_acquisition_control();
  settings_ = description_.power_on();
}

Reply FilePlayer::read(std::uint64_t address, std::size_t size, void* out) {
  const std::optional<Register> at = Registers::find(address, size);
  if (!at) return Reply::refused;
  const std::lock_guard lock(mutex_);
  const std::uint64_t value =
      *at == Register::payload_size ? frames_->payload_bytes(settings_) : settings_.get(*at);
  Writer(static_cast<std::uint8_t*>(out)).put(value, size);
  return Reply::done;
}

Reply FilePlayer::write(std::uint64_t address, std::size_t size, const void* data) {
  const std::optional<Register> at = Registers::find(address, size);
  if (!at) return Reply::refused;
  const std::lock_guard lock(mutex_);
  Registers changed = settings_;
  changed.set(*at, load<std::uint64_t>(static_cast<const std::uint8_t*>(data)));
  if (!description_.accepts(changed, *at)) return Reply::refused;
  settings_ = changed;
  if (*at == Register::start) started_ = Clock::now();
  if (*at == Register::stop) started_.reset();
  changed_.notify_all();
  return Reply::done;
}

std::optional<std::uint64_t> FilePlayer::length() const {
  const std::lock_guard lock(mutex_);
  const std::optional<std::uint64_t> all = frames_->length(settings_);
  if (!all) return std::nullopt;
  return *all - std::min(*all, settings_.get(Register::start_frame));
}

void FilePlayer::require_start_frame() const {
  const std::lock_guard lock(mutex_);
  const std::optional<std::uint64_t> all = frames_->length(settings_);
  const std::uint64_t start = settings_.get(Register::start_frame);
  if (all && start >= *all) refuse_start_frame(start, *all);
}

std::unique_ptr<FrameProducer> FilePlayer::open_run() {
  require_start_frame();
  const std::scoped_lock lock(frames_mutex_, mutex_);
  frames_->prepare(settings_);
  started_.reset();
  failure_ = nullptr;
  return std::make_unique<Run>(*this, settings_);
}

void FilePlayer::throw_if_failed() const {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

std::vector<std::string> FilePlayer::take_warnings() {
  const std::lock_guard lock(frames_mutex_);
  return frames_->take_warnings();
}

}  // namespace cugrab::detail
