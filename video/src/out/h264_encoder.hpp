#pragma once

#include <chrono>
#include <optional>

#include "element_chain.hpp"
#include "yuv_pictures.hpp"

namespace cugrab::detail {

/// Returns the first of the options' encoders that really encodes a picture. An element may exist
/// without its hardware, or refuse the size. Throws `InputError`, with each one's reason, if none
/// works.
[[nodiscard]] EncoderChoice choose_encoder(const VideoOptions& options, YuvPictures& pictures);

/// Adds the elements that turn I420 into parsed H.264, with a key frame about every second.
void append_encoder(ElementChain& chain, const std::string& name, const VideoOptions& options,
                    const VideoFormat& format);

/// Gives buffers their times, and keeps the times far enough apart for every container's clock.
class BufferTimes {
 public:
  void stamp(GstBuffer* buffer, std::chrono::nanoseconds time, const VideoFormat& format);

 private:
  std::optional<std::chrono::nanoseconds> last_;
};

}  // namespace cugrab::detail
