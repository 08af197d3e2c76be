#pragma once

#include "cugrab/image.hpp"
#include "cugrab/image_view.hpp"
#include "cugrab/lease.hpp"

namespace cugrab {

/// An operation's argument: a view, used as it is, or an `Image` or a `Lease`, which is brought to
/// the stream and remembers it. Callers never name this type, and it must not outlive the call.
class Operand {
 public:
  /// The address, size and format that a stream will see. For checks only: nothing is ordered.
  [[nodiscard]] const ImageView& peek() const noexcept { return view_; }

  /// Null for a view.
  [[nodiscard]] const Device* device() const noexcept;

  /// Throws `InputError` unless `stream` may use the pixels.
  void require_usable_on(const Stream& stream) const;

  /// The view for work enqueued on `stream` from now on.
  [[nodiscard]] ImageView on(Stream& stream) const;
  /// The same for reading, but staged memory is left where it is and not uploaded.
  [[nodiscard]] ImageView in_place(Stream& stream) const;

 protected:
  explicit Operand(const ImageView& view) : view_(view) {}
  Operand(const Image& image, Access access);
  explicit Operand(const Lease& lease);

 private:
  ImageView view_;
  std::size_t offset_ = 0;
  detail::BufferState* buffer_ = nullptr;
  Access access_ = Access::read;
};

/// An image that an operation reads.
class InputImage : public Operand {
 public:
  InputImage(const ImageView& view) : Operand(view) {}
  InputImage(const Image& image) : Operand(image, Access::read) {}
  InputImage(const Lease& lease) : Operand(lease) {}
};

/// An image that an operation overwrites.
class OutputImage : public Operand {
 public:
  OutputImage(const ImageView& view) : Operand(view) {}
  OutputImage(Image& image) : Operand(image, Access::write) {}
};

namespace detail {

/// Where a call runs: on its stream's device, or else on its images'. Views of ordinary memory mean
/// the CPU, and other views the first GPU.
[[nodiscard]] Device device_for(OptionalStream stream, const Operand& first, const Operand& second);

}  // namespace detail
}  // namespace cugrab
