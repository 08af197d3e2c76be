#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "cugrab/feature.hpp"
#include "cugrab/lease.hpp"

namespace cugrab {

struct FrameInfo {
  /// This is the camera's own number for the frame. In GigE Vision, 1 follows 65535.
  std::uint64_t id = 0;
  /// This counts every frame that the camera sent, delivered or not, from 0. It never wraps.
  std::uint64_t sequence = 0;
  /// This counts the reconnections before the frame. The camera's ids and clock may restart with
  /// each.
  std::uint64_t connection = 0;
  /// This is the camera's timestamp, from an origin that the camera chooses. If a GigE camera does
  /// not state its clock's rate, it is the host's wall-clock time instead, with a warning.
  std::chrono::nanoseconds camera_time{0};
  /// This is when the frame's last packet arrived, or else when the receiver had the whole frame.
  std::chrono::steady_clock::time_point arrival;
  /// This is the index of the frame's flow set in the pool.
  std::size_t flow_set = 0;
};

/// Says what one of a frame's images shows.
enum class PartKind {
  image,
  plane,       ///< It is one component of a planar image.
  range,       ///< It holds 3D coordinates, or one component of them.
  confidence,  ///< It says how far each pixel of the part before it can be trusted.
};

/// Holds a complete image in the buffer that the camera wrote it to. The camera gets the buffer
/// back when the frame is released or destroyed, and the work on every stream given to `on()` has
/// run.
///
/// A frame may be moved to any thread, and released there. It stays valid after its acquisition,
/// pool and camera are gone. An empty frame converts to false, and its image calls throw
/// `InputError`. If a frame has several parts, the image calls refer to the first part.
class Frame {
 public:
  Frame() = default;
  Frame(Frame&&) noexcept = default;
  Frame& operator=(Frame&&) noexcept = default;
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame() = default;

  explicit operator bool() const noexcept { return static_cast<bool>(lease_); }

  [[nodiscard]] const FrameInfo& info() const noexcept { return info_; }
  /// Returns the time since the frame arrived.
  [[nodiscard]] std::chrono::nanoseconds age() const noexcept {
    return std::chrono::steady_clock::now() - info_.arrival;
  }

  [[nodiscard]] Size size() const { return lease_.size(); }
  [[nodiscard]] PixelFormat format() const { return lease_.format(); }
  [[nodiscard]] ImageSpec spec() const { return {size(), format()}; }

  /// Returns the address that the pool allocated. Use `on()` or `host()` to touch the pixels.
  [[nodiscard]] const void* base() const;

  /// Returns the view for kernels that read the frame on `stream`. It does not block. It copies
  /// nothing unless the memory is `staged`, which is uploaded once however many streams ask.
  [[nodiscard]] ImageView on(Stream& stream) const& { return lease_.on(stream); }
  ImageView on(Stream& stream) const&& = delete;

  /// Returns the CPU's view, under the rules of `Lease::host`.
  [[nodiscard]] ImageView host() const& { return lease_.host(); }
  [[nodiscard]] ImageView host() const&& = delete;

  /// Returns a lease, which keeps the buffer from the camera as the frame does, and may outlive the
  /// frame.
  [[nodiscard]] Lease lease() const noexcept { return lease_; }

  /// Counts the frame's images. There is usually one, and none if the camera sends chunks alone.
  [[nodiscard]] std::size_t part_count() const;
  /// Returns a lease on the buffer, whose views show that part.
  [[nodiscard]] Lease part(std::size_t index) const;
  [[nodiscard]] PartKind part_kind(std::size_t index) const;

  /// Returns a value that the camera sent with this frame, such as "ChunkExposureTime". The prefix
  /// "Chunk" may be left out, and `T` is as for `Camera::get`. The call touches no pixels and waits
  /// for no stream. Throws `InputError` if the frame does not carry the chunk.
  template <class T = std::string>
  [[nodiscard]] T chunk(std::string_view name) const {
    return detail::value_as<T>(chunk_value(name), name);
  }
  /// Converts a chunk that counts ticks of the camera's clock to a time, with the same origin as
  /// `FrameInfo::camera_time`. Throws `InputError` if the frame does not carry the chunk, or if the
  /// clock's rate is not known, as in a replayed recording.
  [[nodiscard]] std::chrono::nanoseconds chunk_time(std::string_view name = "Timestamp") const;
  [[nodiscard]] bool has_chunk(std::string_view name) const;

  /// Returns a frame with the same information, parts and chunks, in new memory for the same
  /// device, so that keeping it holds none of the camera's buffers. The pixels are those that
  /// `host()` shows.
  [[nodiscard]] Frame copy() const;

  /// Empties the frame. With `Release::synchronize` and no other lease, this blocks until the
  /// streams' work has run. A failure is thrown by the acquisition's next call of `next()` or
  /// `wait_for()`.
  void release() noexcept { lease_.release(); }

 private:
  friend struct detail::Internals;
  Frame(Lease lease, const FrameInfo& info) noexcept : lease_(std::move(lease)), info_(info) {}
  [[nodiscard]] FeatureValue chunk_value(std::string_view name) const;

  Lease lease_;
  FrameInfo info_;
};

}  // namespace cugrab
