#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "aravis.hpp"
#include "camera_state.hpp"
#include "pool_state.hpp"

namespace cugrab::detail {

/// A flow set that the camera has finished with.
struct Arrival {
  std::size_t index = 0;
  /// Empty unless the frame is whole and lies inside its buffer. Only then is the rest valid.
  std::optional<Layout> layout;
  std::uint64_t id = 0;
  std::chrono::nanoseconds camera_time{0};
};

/// An Aravis stream that writes straight into a pool's memory.
class Transport : Immovable {
 public:
  /// `on_arrival` runs on Aravis's thread, and must do no more than wake another.
  Transport(CameraState& camera, const PoolState& pool, std::function<void()> on_arrival);
  /// Nothing writes to the pool after this.
  ~Transport();

  void start();
  void stop() noexcept;

  /// Lets the camera write a flow set. Safe from any thread.
  void push(std::size_t index) noexcept;

  /// Does not block. Throws what an emulated camera failed with.
  [[nodiscard]] std::optional<Arrival> pop();

 private:
  static void new_buffer(ArvStream* stream, gpointer self);
  [[nodiscard]] std::optional<Layout> inspect(ArvBuffer* buffer) const;

  CameraState& camera_;
  std::function<void()> on_arrival_;
  std::size_t payload_bytes_ = 0;
  bool running_ = true;
  std::vector<Ref<ArvBuffer>> buffers_;
  Ref<ArvStream> stream_;
};

}  // namespace cugrab::detail
