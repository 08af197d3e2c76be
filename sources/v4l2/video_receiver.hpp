#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "cugrab/internal/mjpeg_decoder.hpp"
#include "cugrab/internal/receiver.hpp"
#include "driver_numbering.hpp"
#include "video_device.hpp"

namespace cugrab::detail {

/// Passes a pool's flow sets through a driver's queue. Its own thread makes every ioctl while the
/// stream runs, because a driver may hold an ioctl up and `push` must not block.
class VideoReceiver final : public Receiver {
 public:
  /// The caller holds the device's lock for this, and for the three calls that follow.
  VideoReceiver(VideoDevice& device, const ReceiverRequest& request);
  void start();
  void stop() noexcept;
  void throw_if_failed() const;

  ~VideoReceiver() override;

  void push(std::size_t flow_set) noexcept override;
  [[nodiscard]] std::optional<Received> pop() noexcept override;
  [[nodiscard]] std::optional<CaptureMethod> capture_method() const noexcept override {
    return method_;
  }
  [[nodiscard]] bool has_open_frames() noexcept override { return is_filling_; }

 private:
  /// A first-in, first-out list that never allocates after it is made.
  template <class Item>
  class Ring {
   public:
    explicit Ring(std::size_t capacity) : items_(capacity) {}
    void add(const Item& item) { items_[added_++ % items_.size()] = item; }
    std::optional<Item> take() {
      return taken_ < added_ ? std::optional(items_[taken_++ % items_.size()]) : std::nullopt;
    }

   private:
    std::vector<Item> items_;
    std::size_t added_ = 0;
    std::size_t taken_ = 0;
  };

  void run() noexcept;
  [[nodiscard]] std::optional<std::size_t> take_free();
  [[nodiscard]] int give_to_driver() noexcept;
  void receive(const DequeuedBuffer& buffer, bool had_no_buffer);
  [[nodiscard]] bool fill(DequeuedBuffer& buffer, std::size_t flow_set);

  VideoDevice& device_;
  VideoLayout layout_;
  std::vector<FlowAddresses> flow_sets_;
  std::vector<BufferState*> first_flows_;
  std::function<void()> on_arrival_;
  std::optional<MjpegDecoder> decoder_;
  std::atomic<CaptureMethod> method_;
  bool is_direct_;  ///< The driver writes into the flow sets.

  // Only the thread uses these while it runs.
  DriverNumbering numbering_;
  /// Each slot that the driver has holds its flow set here, or 0 if the frames are not direct.
  std::vector<std::optional<std::size_t>> slots_;
  std::size_t queued_ = 0;
  bool has_hidden_gap_ = false;

  mutable std::mutex mutex_;
  Ring<std::size_t> free_;
  Ring<Received> filled_;
  std::exception_ptr failure_;

  std::atomic<bool> is_filling_{false};
  std::atomic<bool> is_stopping_{false};
  std::thread thread_;
};

}  // namespace cugrab::detail
