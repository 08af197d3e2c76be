#include "rtsp_address.hpp"

#include <fmt/format.h>
#include <glib.h>
#include <netdb.h>

#include <algorithm>
#include <array>
#include <memory>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

/// Returns an empty text for an unknown host. A name with both kinds of address gives IPv4.
std::string numeric_host(const std::string& host) {
  for (const int family : {AF_INET, AF_INET6}) {
    addrinfo hints{};
    hints.ai_family = family;
    // Only a numeric IPv6 address has a colon, so no name server is asked about it.
    if (host.find(':') != std::string::npos) hints.ai_flags = AI_NUMERICHOST;
    addrinfo* found = nullptr;
    if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) continue;
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
    std::array<char, NI_MAXHOST> text{};
    getnameinfo(found->ai_addr, found->ai_addrlen, text.data(), text.size(), nullptr, 0,
                NI_NUMERICHOST);
    return text.data();
  }
  return {};
}

bool is_stream_name(std::string_view path) {
  const auto is_allowed = [](char c) {
    return g_ascii_isalnum(c) || std::string_view("/._-").find(c) != std::string_view::npos;
  };
  return path.size() > 1 && path.size() <= 200 && path.back() != '/' &&
         path.find("//") == std::string_view::npos && path.find("/.") == std::string_view::npos &&
         std::all_of(path.begin(), path.end(), is_allowed);
}

}  // namespace

RtspAddress parse_rtsp_address(const std::string& text) {
  const auto refusal = [&](const char* reason) {
    return InputError(
        fmt::format("cannot serve '{}': {}. For example: rtsp://127.0.0.1:8554/camera",
                    abridged(text), reason));
  };
  const std::string rest = text.substr(text.find("//") + 2);
  const std::string authority = rest.substr(0, rest.find('/'));
  if (authority.find('@') != std::string::npos) {
    throw InputError("the RTSP server checks no user or password. Leave them out of its address.");
  }
  const std::size_t colon = std::min(authority.rfind(':'), authority.size());
  const std::string digits = authority.substr(std::min(colon + 1, authority.size()));
  guint64 port = 0;
  if (g_ascii_string_to_unsigned(digits.c_str(), 10, 1, 65535, &port, nullptr) == FALSE) {
    throw refusal("it needs a port from 1 to 65535");
  }
  const std::string path = rest.substr(authority.size());
  if (!is_stream_name(path)) throw refusal("it needs a name of letters, digits, '.', '_' and '-'");

  std::string host = authority.substr(0, colon);
  if (starts_with(host, "[") && ends_with(host, "]")) host = host.substr(1, host.size() - 2);
  if (host.empty()) throw refusal("it needs a host, which is 0.0.0.0 for every interface");
  host = numeric_host(host);
  if (host.empty()) throw refusal("its host is not known");
  return {host, static_cast<int>(port), path};
}

}  // namespace cugrab::detail
