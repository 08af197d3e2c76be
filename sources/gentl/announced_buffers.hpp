#pragma once

#include <cstdint>
#include <vector>

#include "cugrab/flow_set_pool.hpp"
#include "cugrab/internal/receiver.hpp"
#include "data_stream.hpp"

namespace cugrab::detail::gentl {

/// The bytes of one flow that a producer may write. It starts `offset` bytes into the pool's
/// buffer.
struct Segment {
  std::uint8_t* data = nullptr;
  std::size_t offset = 0;
  std::size_t size = 0;
};

struct AnnouncedBuffer {
  Handle handle = nullptr;
  std::vector<Segment> segments;
};

/// Returns what a pool must hold for segments of these sizes. CUDA does not align its allocations
/// as strictly as some frame grabbers need, so such a flow has room to start further in.
[[nodiscard]] FlowSetInfo room_for(const std::vector<std::size_t>& sizes, std::size_t alignment);

/// Lends a pool's flow sets to a producer. The destructor stops the stream and takes them back.
class AnnouncedBuffers : Immovable {
 public:
  /// Throws `CameraError` if the producer refuses the memory.
  AnnouncedBuffers(DataStream& stream, const std::vector<FlowAddresses>& flow_sets,
                   const std::vector<std::size_t>& sizes);
  ~AnnouncedBuffers() { revoke(); }

  [[nodiscard]] const AnnouncedBuffer& operator[](std::size_t index) const { return all_[index]; }

 private:
  void announce(const FlowAddresses& flows, const std::vector<std::size_t>& sizes);
  void revoke() noexcept;

  DataStream& stream_;
  std::size_t alignment_;
  std::vector<AnnouncedBuffer> all_;
  std::vector<std::vector<std::uint8_t>> spare_memory_;
};

}  // namespace cugrab::detail::gentl
