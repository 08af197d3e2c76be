#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "cugrab/action_trigger.hpp"
#include "genicam_source.hpp"
#include "io_lines.hpp"
#include "payload_plan.hpp"
#include "scene_renderer.hpp"
#include "shutter.hpp"
#include "simulated_clock.hpp"

namespace cugrab::detail {

/// A frame that is due, with the settings under which it was taken.
struct ScheduledFrame {
  FrameNumber number;
  std::chrono::nanoseconds camera_time{0};
  Registers registers;
  PayloadPlan plan;

  /// The answer is seeded, so it is the same for the same frame, packet and attempt in every run.
  [[nodiscard]] bool loses_packet(std::uint64_t packet, std::uint64_t attempt) const;
  /// Returns a seeded number from 0 up to 1, which differs for each packet and each chance's
  /// register.
  [[nodiscard]] double draw(Register chance_register, std::uint64_t packet) const;
  [[nodiscard]] bool has_extended_ids() const;
  /// Returns how much of the payload the camera sends.
  [[nodiscard]] std::uint64_t sent_bytes() const;
};

/// A simulated camera's registers, timing, frames and power. Its link, which is not part of it,
/// carries the host's register accesses and takes the frames. It is safe from any thread.
class VirtualCamera final : public SimulatorState {
 public:
  struct LinkOptions {
    std::string serial;
    ByteOrder tag_order = ByteOrder::big;
    bool short_ids = false;  ///< Ids go from 65535 to 1, unless they are extended.
    void (*describe_link)(Description&) = nullptr;
    bool takes_actions = false;
  };

  explicit VirtualCamera(LinkOptions link);

  [[nodiscard]] const std::string& xml() const noexcept { return xml_; }

  /// Counts the times that the camera has been switched on. The result is empty while it is off.
  [[nodiscard]] std::optional<std::uint64_t> power_cycle() const;
  [[nodiscard]] Registers registers() const;
  /// Returns the layout of a frame with the present settings.
  [[nodiscard]] PayloadPlan plan() const;

  [[nodiscard]] Reply read(std::uint64_t address, std::size_t size, void* out) const;
  [[nodiscard]] Reply write(std::uint64_t address, std::size_t size, const void* data);
  [[nodiscard]] std::exception_ptr take_refusal() override;

  /// Performs an action command whose keys match, now or when the camera's clock shows `time`.
  [[nodiscard]] ActionStatus act(std::optional<std::chrono::nanoseconds> time);
  /// `listener` hears of each exposure, also if its frame is lost. It must not call the camera.
  void on_exposure(std::function<void(const ScheduledFrame&)> listener);

  void prepare() override;
  /// Blocks for the next frame to send, and returns nothing after `cancel`. The camera loses the
  /// frames that were due before `room_since`, when a buffer became free.
  [[nodiscard]] std::optional<ScheduledFrame> next_frame(const std::atomic<bool>& cancelled,
                                                         Clock::time_point room_since = {});
  /// Tells whether a frame since the last one sent was due before `room_since`.
  [[nodiscard]] bool has_missed_frames(Clock::time_point room_since) const;
  void cancel(std::atomic<bool>& cancelled);

  /// Fills the flows. If that fails the camera stops, and keeps the reason.
  [[nodiscard]] std::optional<PayloadReport> expose(const ScheduledFrame& frame,
                                                    const Flows& flows) noexcept;
  void fail(std::exception_ptr reason) noexcept;
  void throw_if_failed() const override;
  [[nodiscard]] std::vector<std::string> take_warnings() override;

 private:
  // These are called with the lock held.
  [[nodiscard]] PayloadPlan present_plan() const;
  [[nodiscard]] std::uint64_t value_of(Register at) const;
  Reply write_register(Register at, std::uint64_t value);
  Reply write_text(const std::string& text);
  /// Returns false if too many pulses are waiting.
  bool pulse(TriggerSource source, Clock::time_point time = Clock::now());
  void cut_power(double seconds);
  [[nodiscard]] std::optional<ScheduledFrame> take_frame(Clock::time_point now);

  std::mutex scene_mutex_;
  SceneRenderer scene_;
  LinkOptions link_;
  Description description_;
  std::string xml_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Registers registers_;
  std::string text_;
  std::uint64_t power_cycle_ = 0;
  Clock::time_point on_since_ = Clock::now();

  bool running_ = false;
  Shutter shutter_;
  IoLines lines_;
  SimulatedClock clock_;
  std::function<void(const ScheduledFrame&)> on_exposure_;
  std::uint64_t taken_ = 0;
  bool has_missed_ = false;
  std::uint64_t frames_to_lose_ = 0;
  std::exception_ptr refusal_;
  std::exception_ptr failure_;
};

}  // namespace cugrab::detail
