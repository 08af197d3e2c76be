#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "cugrab/internal/feature_map.hpp"
#include "cugrab/pixel_format.hpp"

namespace cugrab::detail {

/// Translates one camera's pixel codes into the formats that have the same layout in memory.
///
/// A code with its top bit set belongs to the camera's maker, and two makers may use it for
/// different layouts. Only the name of its entry in `PixelFormat` says what it means.
class PixelCodes {
 public:
  /// Tells whether a code means the same on every camera, so that its name does not matter.
  [[nodiscard]] static bool is_standard(std::uint32_t code);

  /// Takes an entry of the camera's `PixelFormat` whose code is not standard.
  void add(std::string_view name, std::uint32_t code);

  /// A code that is not understood gives a format without a name, which no stage takes.
  [[nodiscard]] PixelFormat format_of(std::uint32_t code) const noexcept;

 private:
  std::map<std::uint32_t, PixelFormat> by_name_;
};

/// Reads the names of a camera's own codes from its PixelFormat.
[[nodiscard]] PixelCodes pixel_codes_of(const FeatureMap& features);

}  // namespace cugrab::detail
