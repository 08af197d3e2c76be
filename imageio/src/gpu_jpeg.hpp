#pragma once

#include <memory>

#include "cugrab/internal/immovable.hpp"
#include "cugrab/stream.hpp"
#include "turbo_jpeg.hpp"

namespace cugrab::detail {

/// nvJPEG's state for one picture at a time. Views are Mono8 or RGB8, and ready on the stream.
class GpuJpeg : Immovable {
 public:
  /// Null unless `device` is a GPU, and nvJPEG was there at build time and is now.
  [[nodiscard]] static std::unique_ptr<GpuJpeg> open(const Device& device);

  virtual ~GpuJpeg() = default;

  /// False if it cannot read that kind of picture.
  [[nodiscard]] virtual bool decode(const JpegBytes& bytes, const ImageView& out,
                                    Stream& stream) = 0;
  virtual void encode(const ImageView& in, int quality, Stream& stream) = 0;
  /// Once the encoding has run.
  virtual void fetch(JpegBytes& bytes, Stream& stream) = 0;
};

}  // namespace cugrab::detail
