#pragma once

#include <cstddef>
#include <memory>

#include "cugrab/image_view.hpp"
#include "cugrab/stream.hpp"

namespace cugrab {

namespace detail {
struct ScratchBlock;
struct ScratchState;
}  // namespace detail

/// An image in device memory, for intermediate results on one stream. Its contents are undefined.
/// Let it go as soon as its last use is enqueued, and before its stream is destroyed.
class Scratch {
 public:
  Scratch(Scratch&& other) noexcept = default;
  Scratch& operator=(Scratch&&) = delete;
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  /// Does not block.
  ~Scratch();

  [[nodiscard]] const ImageView& view() const& noexcept { return view_; }
  const ImageView& view() const&& = delete;

 private:
  friend class ScratchPool;

  Scratch(std::shared_ptr<detail::ScratchState> pool, detail::ScratchBlock& block,
          const ImageView& view)
      : pool_(std::move(pool)), block_(&block), view_(view) {}

  std::shared_ptr<detail::ScratchState> pool_;
  detail::ScratchBlock* block_;
  ImageView view_;
};

/// Device memory that streams take turns with. What a `Scratch` gives back is free for its own
/// stream at once, and for others when that stream has passed. Safe to use from any thread. The
/// memory is freed, after a wait for its streams, when the pool and its last `Scratch` are gone.
class ScratchPool {
 public:
  explicit ScratchPool(const Device& device);

  /// Allocates only if nothing that is free is large enough.
  [[nodiscard]] Scratch take(const ImageSpec& spec, Stream& stream);

  /// All that it has allocated.
  [[nodiscard]] std::size_t size_bytes() const;

 private:
  std::shared_ptr<detail::ScratchState> state_;
};

}  // namespace cugrab
