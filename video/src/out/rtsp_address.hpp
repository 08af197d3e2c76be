#pragma once

#include <string>

namespace cugrab::detail {

struct RtspAddress {
  std::string host;  ///< It is a numeric IPv4 or IPv6 address.
  int port = 0;
  std::string path;  ///< It starts with a slash.
};

/// Reads rtsp://HOST:PORT/NAME, and resolves the host. Throws `InputError` for any other text.
[[nodiscard]] RtspAddress parse_rtsp_address(const std::string& text);

}  // namespace cugrab::detail
