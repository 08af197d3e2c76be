#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "cugrab/image_view.hpp"

// These functions decode and encode JPEG on the CPU. Views are Mono8 or RGB8, and failures throw
// `InputError` about `subject`.
namespace cugrab::detail {

using JpegBytes = std::vector<std::uint8_t>;

constexpr int lowest_full_colour_quality = 90;

[[nodiscard]] ImageSpec turbo_header(const std::uint8_t* data, std::size_t size,
                                     std::string_view subject);
void turbo_decode(const JpegBytes& bytes, const ImageView& out, std::string_view subject);
void turbo_encode(const ImageView& in, int quality, JpegBytes& bytes);

/// Decodes one picture after another, for a caller that only counts the damaged pictures.
class TurboDecoder {
 public:
  TurboDecoder();

  /// Returns false if the picture is damaged.
  [[nodiscard]] bool decode(const JpegBytes& bytes, const ImageView& out) noexcept;

 private:
  std::unique_ptr<void, int (*)(void*)> turbo_;
};

}  // namespace cugrab::detail
