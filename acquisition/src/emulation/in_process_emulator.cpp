#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <utility>

#include "cugrab/error.hpp"
#include "emulator.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Aravis's fake stream sleeps a whole period at a time, cannot be woken, and numbers only the
/// frames that found a buffer. So it is set to poll briskly, and `fill` keeps the real time and
/// ids.
class InProcessEmulator final : public Emulator {
 public:
  explicit InProcessEmulator(std::unique_ptr<Content> content) : Emulator(std::move(content)) {}

  Ref<ArvDevice> connect() override {
    const DescriptionFile file(describe());
    Failure failure;
    Ref<ArvDevice> device;
    {
      static std::mutex global_file_name;
      const std::lock_guard lock(global_file_name);
      arv_set_fake_camera_genicam_filename(file.path());
      device.reset(arv_fake_device_new(length() ? "FILE" : "SIM", failure.out()));
      arv_set_fake_camera_genicam_filename(nullptr);
    }
    if (!device) throw CameraError("cannot set up the emulated camera: " + failure.message() + ".");
    power_on(arv_fake_device_get_fake_camera(ARV_FAKE_DEVICE(device.get())));
    set_polling(frame_period());
    return device;
  }

  void start(ArvStream* stream) override {
    start_content();
    const std::lock_guard lock(mutex_);
    stream_ = stream;
    id_ = 0;
  }

  void stop() noexcept override {
    const std::lock_guard lock(mutex_);
    stream_ = nullptr;
    stopped_.notify_all();
  }

 private:
  void fill(ArvBuffer* buffer) noexcept override {
    std::unique_lock lock(mutex_);
    if (stream_ == nullptr || !wait_until_due(lock)) return;
    arv_buffer_set_frame_id(buffer, ++id_);
    lock.unlock();

    const std::chrono::nanoseconds time = Clock::now().time_since_epoch();
    arv_buffer_set_timestamp(buffer, static_cast<guint64>(time.count()));
    draw(buffer);
  }

  /// False if the camera was stopped meanwhile.
  bool wait_until_due(std::unique_lock<std::mutex>& lock) {
    const Clock::duration period = frame_period();
    set_polling(period);
    const Clock::time_point now = Clock::now();
    const bool starved = was_starved();
    if (id_ == 0) due_ = now;

    if (now > due_ + period) {
      // A live camera without a buffer drops frames. One that draws too slowly just runs slower.
      const auto missed = starved && !length() ? (now - due_) / period : 0;
      id_ += static_cast<std::uint64_t>(missed);
      due_ = missed > 0 ? due_ + missed * period : now;
    }
    if (now < due_) stopped_.wait_until(lock, due_, [&] { return stream_ == nullptr; });
    due_ += period;
    return stream_ != nullptr;
  }

  /// Whether Aravis has looked for a buffer in vain since the last call.
  bool was_starved() {
    guint64 underruns = 0;
    arv_stream_get_statistics(stream_, nullptr, nullptr, &underruns);
    return std::exchange(underruns_, underruns) != underruns;
  }

  /// Zero for a rate of 0, at which files go as fast as they are taken.
  [[nodiscard]] Clock::duration frame_period() const {
    constexpr double slowest_hz = 0.001;
    const double rate = registers().real(Register::frame_rate);
    const std::chrono::duration<double> period(rate > 0 ? 1 / std::max(rate, slowest_hz) : 0);
    return std::chrono::duration_cast<Clock::duration>(period);
  }

  void set_polling(Clock::duration period) const {
    const Clock::duration interval = period == 0s ? 250us : period / 4;
    registers().set_integer(Register::period_us, std::clamp<std::int64_t>(interval / 1us, 1, 1000));
  }

  std::mutex mutex_;
  std::condition_variable stopped_;
  ArvStream* stream_ = nullptr;  ///< Null unless running.
  std::uint64_t id_ = 0;
  guint64 underruns_ = 0;
  Clock::time_point due_;
};

}  // namespace

std::unique_ptr<Emulator> emulate_in_process(std::unique_ptr<Content> content) {
  return std::make_unique<InProcessEmulator>(std::move(content));
}

}  // namespace cugrab::detail
