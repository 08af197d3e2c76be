#pragma once

#include <fmt/format.h>

#include <array>
#include <chrono>
#include <ctime>
#include <string>

namespace cugrab::detail {

/// Formats a time by a layout of `strftime`, and adds up to 6 decimals of the second and a "Z".
inline std::string utc_text(std::chrono::system_clock::time_point time, const char* layout,
                            std::size_t decimals) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t whole = std::chrono::system_clock::to_time_t(second);
  std::tm parts{};
  gmtime_r(&whole, &parts);
  std::array<char, 64> date{};
  const std::size_t length = std::strftime(date.data(), date.size(), layout, &parts);
  const auto fraction = std::chrono::floor<std::chrono::microseconds>(time - second);
  return fmt::format("{}.{}Z", std::string_view(date.data(), length),
                     fmt::format("{:06}", fraction.count()).substr(0, decimals));
}

}  // namespace cugrab::detail
