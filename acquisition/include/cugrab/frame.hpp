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

namespace detail {
class Session;
}

struct FrameInfo {
  /// The camera's own number for the frame. GigE Vision's goes from 65535 to 1.
  std::uint64_t id = 0;
  /// Counts from 0 every frame that the camera sent, delivered or not. It never wraps.
  std::uint64_t sequence = 0;
  /// The times that the camera had been found again. Its ids and its clock may restart with each.
  std::uint64_t connection = 0;
  /// By the camera's clock, from an origin of the camera's choosing.
  std::chrono::nanoseconds camera_time{0};
  /// When the transport had the whole frame.
  std::chrono::steady_clock::time_point arrival;
  /// Where in the pool the frame lies.
  std::size_t flow_set = 0;
};

/// What one of a frame's images shows.
enum class PartKind {
  image,
  plane,       ///< One component of a planar image.
  range,       ///< 3D coordinates, or one component of them.
  confidence,  ///< How far each pixel of the part before it can be trusted.
};

/// A complete image in the buffer that the camera wrote it to. The camera gets the buffer back when
/// the frame is released or destroyed, and every stream given to `on()` has passed.
///
/// A frame may be moved to, and released on, any thread. It stays valid after its acquisition, pool
/// and camera are gone. An empty frame is false, and its image calls throw `InputError`. Where a
/// frame has several parts, those calls mean the first.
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
  /// The time since its arrival.
  [[nodiscard]] std::chrono::nanoseconds age() const noexcept {
    return std::chrono::steady_clock::now() - info_.arrival;
  }

  [[nodiscard]] Size size() const { return lease_.size(); }
  [[nodiscard]] PixelFormat format() const { return lease_.format(); }
  [[nodiscard]] ImageSpec spec() const { return {size(), format()}; }

  /// The address that the pool allocated. Use `on()` or `host()` to touch the pixels.
  [[nodiscard]] const void* base() const;

  /// The view for kernels that read the frame on `stream`. Does not block, and copies nothing
  /// unless the memory is `staged`, which is uploaded once however many streams ask.
  [[nodiscard]] ImageView on(Stream& stream) const& { return lease_.on(stream); }
  ImageView on(Stream& stream) const&& = delete;

  /// The CPU's view, under the rules of `Lease::host`.
  [[nodiscard]] ImageView host() const& { return lease_.host(); }
  [[nodiscard]] ImageView host() const&& = delete;

  /// A further hold on the buffer, which may outlive the frame.
  [[nodiscard]] Lease lease() const noexcept { return lease_; }

  /// The frame's images: usually one, and none if the camera sends chunks alone.
  [[nodiscard]] std::size_t part_count() const;
  /// A further hold on the buffer, whose views are of that part.
  [[nodiscard]] Lease part(std::size_t index) const;
  [[nodiscard]] PartKind part_kind(std::size_t index) const;

  /// A value that the camera sent with this frame, such as "ChunkExposureTime"; the prefix may be
  /// left out. `T` is as for `Camera::get`. Touches no pixels and waits for no stream. Throws
  /// `InputError` if the frame does not carry it.
  template <class T = std::string>
  [[nodiscard]] T chunk(std::string_view name) const {
    return detail::value_as<T>(chunk_value(name), name);
  }
  [[nodiscard]] bool has_chunk(std::string_view name) const;

  /// Empties the frame. With `Release::synchronize` and no other lease, this blocks until the
  /// streams have passed. A failure surfaces at the acquisition's next `next()` or `wait_for()`.
  void release() noexcept { lease_.release(); }

 private:
  friend class detail::Session;
  Frame(Lease lease, const FrameInfo& info) noexcept : lease_(std::move(lease)), info_(info) {}
  [[nodiscard]] FeatureValue chunk_value(std::string_view name) const;

  Lease lease_;
  FrameInfo info_;
};

}  // namespace cugrab
