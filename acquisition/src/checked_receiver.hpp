#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "camera_state.hpp"
#include "pool_state.hpp"

namespace cugrab::detail {

/// A frame that has been checked against its flow set.
struct Arrival {
  std::size_t index = 0;
  /// The frame is whole and lies inside its buffers, and the pool has its contents.
  bool complete = false;
  std::optional<std::uint64_t> id;
  std::chrono::nanoseconds camera_time{0};
  Clock::time_point time;
  std::optional<RecordedPosition> original;
  bool follows_uncounted_gap = false;
  bool ends_pass = false;
};

/// Takes a `CheckedReceiver`'s news, on the receiver's thread.
class ArrivalListener : Immovable {
 public:
  virtual ~ArrivalListener() = default;

  /// A frame can be popped. This must do no more than wake another thread.
  virtual void on_arrival() noexcept = 0;

  // These are as in `ProgressListener`, but the first image is known to lie inside the first flow.
  virtual void on_started(std::size_t index, const Layout& image) noexcept = 0;
  virtual void on_bytes(std::uint64_t bytes) noexcept = 0;
  virtual void on_nearly_complete(Clock::time_point latest) noexcept = 0;
  virtual void on_finished() noexcept = 0;
};

/// Gives a thread real-time priority. Returns false if the system does not allow it.
bool make_realtime(std::thread::native_handle_type thread) noexcept;

/// Opens a source's receiver on a pool, and checks each frame that it reports against the pool's
/// memory. The camera's size and format are locked for as long as this object lives.
class CheckedReceiver final : ProgressListener {
 public:
  /// Throws `InputError` if the pool does not fit.
  CheckedReceiver(CameraState& camera, PoolState& pool, const AcquisitionOptions& options,
                  ArrivalListener& listener);
  /// Nothing writes to the pool after this.
  ~CheckedReceiver() override;

  [[nodiscard]] Source& source() const noexcept { return *source_; }
  [[nodiscard]] Receiver& unchecked() const noexcept { return *receiver_; }
  /// Returns the id of the first frame that the camera will send, if the camera says.
  [[nodiscard]] std::optional<std::uint64_t> first_id() const noexcept { return first_id_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const noexcept { return warnings_; }

  void start();
  void stop() noexcept;

  // These do not block. The caller keeps them from overlapping.
  void push(std::size_t index) noexcept { receiver_->push(index); }
  [[nodiscard]] std::optional<Arrival> pop() noexcept;

 private:
  void open(const AcquisitionOptions& options, const SettingsKeeper& settings);
  void raise_priority() noexcept;

  void on_started(std::size_t flow_set, const PayloadReport& announced) noexcept override;
  void on_bytes(std::uint64_t bytes) noexcept override { listener_.on_bytes(bytes); }
  void on_nearly_complete(Clock::time_point latest) noexcept override {
    listener_.on_nearly_complete(latest);
  }
  void on_finished() noexcept override;

  CameraState& camera_;
  PoolState& pool_;
  ArrivalListener& listener_;
  bool wants_realtime_;  ///< Only the receiver's thread uses it once the stream runs.
  bool running_ = false;
  std::vector<std::string> warnings_;

  ExpectedPayload expected_;
  std::shared_ptr<ChunkDecoder> chunk_decoder_;
  std::optional<std::uint64_t> first_id_;
  std::shared_ptr<Source> source_;
  std::unique_ptr<Receiver> receiver_;
};

}  // namespace cugrab::detail
