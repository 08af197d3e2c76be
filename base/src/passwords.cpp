#include "cugrab/internal/passwords.hpp"

#include <algorithm>

#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

constexpr std::string_view hidden_password = "***";

/// People paste passwords without escaping them, so one ends only at the last '@' of its address.
void hide_in_addresses(std::string& text) {
  constexpr std::string_view mark = "://";
  for (std::size_t at = text.find(mark); at != std::string::npos; at = text.find(mark, at + 1)) {
    const std::size_t colon = text.find(':', at + 1);
    const std::size_t next = text.find(mark, text.find('@', at));
    const std::size_t end = text.rfind('@', std::min(next, text.find(" ! ", text.find('@', at))));
    if (end != std::string::npos && colon < end) {
      text.replace(colon + 1, end - colon - 1, hidden_password);
    }
  }
}

bool ends_with_password_name(std::string_view text) {
  const auto names = {"password", "passwd", "passphrase", "pass", "pwd", "-pw"};
  return std::any_of(names.begin(), names.end(), [&](std::string_view name) {
    // "pass" alone is also a property of encoders.
    const std::size_t start = text.size() - std::min(text.size(), name.size());
    const bool is_in_query = start > 0 && (text[start - 1] == '?' || text[start - 1] == '&');
    return equal_ignoring_case(text.substr(start), name) && (name != "pass" || is_in_query);
  });
}

void hide_in_parameters(std::string& text) {
  for (std::size_t at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    const std::size_t start = text.find_first_not_of(' ', at + 1);
    if (start == std::string::npos) return;
    if (!ends_with_password_name(trim(std::string_view(text).substr(0, at)))) continue;
    const bool is_quoted = text[start] == '"' || text[start] == '\'';
    const std::size_t first = is_quoted ? start + 1 : start;
    const std::size_t end =
        is_quoted ? text.find(text[start], first) : text.find_first_of(" &", first);
    text.replace(first, end - first, hidden_password);
  }
}

}  // namespace

std::string without_passwords(std::string_view text) {
  std::string result(text);
  hide_in_addresses(result);
  hide_in_parameters(result);
  return result;
}

}  // namespace cugrab::detail
