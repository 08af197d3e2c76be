#include "class_names.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cstdint>

#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

constexpr std::uint32_t replacement_character = 0xFFFD;

void append_utf8(std::string& text, std::uint32_t code) {
  if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) code = replacement_character;
  constexpr std::array<std::uint32_t, 4> leads{0, 0xC0, 0xE0, 0xF0};
  constexpr std::array<std::uint32_t, 3> limits{0x80, 0x800, 0x10000};
  auto following = static_cast<std::size_t>(std::upper_bound(limits.begin(), limits.end(), code) -
                                            limits.begin());
  text += static_cast<char>(leads[following] | code >> (6 * following));
  while (following-- > 0) text += static_cast<char>(0x80U | (code >> (6 * following) & 0x3FU));
}

/// Each function below removes what it has read from the start of `rest`.
char take_letter(std::string_view& rest) {
  const char letter = rest.front();
  rest.remove_prefix(1);
  return letter;
}

std::uint32_t take_hexadecimal(std::string_view& rest, std::size_t digits) {
  std::uint32_t code = replacement_character;
  const std::string_view text = rest.substr(0, digits);
  const char* end = std::from_chars(text.data(), text.data() + text.size(), code, 16).ptr;
  rest.remove_prefix(end - text.data());
  return code;
}

/// Reads what follows a backslash.
void take_escape(std::string_view& rest, std::string& text) {
  const char kind = take_letter(rest);
  if (kind == 'x' || kind == 'U')
    return append_utf8(text, take_hexadecimal(rest, kind == 'x' ? 2 : 8));
  if (kind == 'u') {
    std::uint32_t code = take_hexadecimal(rest, 4);
    // JSON writes a character beyond 16 bits as a pair of surrogates.
    if (code >> 10U == 0xD800U >> 10U && starts_with(rest, "\\u")) {
      std::string_view after = rest.substr(2);
      const std::uint32_t low = take_hexadecimal(after, 4);
      if (low >> 10U == 0xDC00U >> 10U) {
        code = 0x10000 + ((code & 0x3FFU) << 10U) + (low & 0x3FFU);
        rest = after;
      }
    }
    return append_utf8(text, code);
  }
  const std::size_t control = std::string_view("bfnrt").find(kind);
  text += control == std::string_view::npos ? kind : std::string_view("\b\f\n\r\t")[control];
}

/// Reads a key or a value, up to the first of `ends` outside quotes. If it has a quoted string,
/// that string is the result, so NumPy's np.str_('cat') gives cat.
std::string take_scalar(std::string_view& rest, std::string_view ends) {
  std::string bare;
  std::optional<std::string> quoted;
  while (!rest.empty() && ends.find(rest.front()) == std::string_view::npos) {
    const char first = take_letter(rest);
    if (first != '\'' && first != '"') {
      bare += first;
      continue;
    }
    if (!quoted) quoted.emplace();
    while (!rest.empty()) {
      const char letter = take_letter(rest);
      if (letter == first) break;
      if (letter == '\\' && !rest.empty()) {
        take_escape(rest, *quoted);
      } else {
        *quoted += letter;
      }
    }
  }
  return quoted.value_or(std::string(trim(bare)));
}

}  // namespace

std::vector<ClassName> read_class_names(std::string_view text) {
  text = trim(text);
  if (text.size() <= 2 || (text.front() != '{' && text.front() != '[')) return {};
  const bool has_keys = text.front() == '{';
  std::string_view rest = text.substr(1, text.size() - 2);
  std::vector<ClassName> names;
  while (!trim(rest).empty()) {
    auto id = static_cast<std::int64_t>(names.size());
    if (has_keys) {
      id = parse_integer(take_scalar(rest, ":,")).value_or(-1);
      if (starts_with(rest, ":")) rest.remove_prefix(1);
    }
    names.push_back({id >= 0 && id <= INT_MAX ? static_cast<int>(id) : -1, take_scalar(rest, ",")});
    if (!rest.empty()) rest.remove_prefix(1);
  }
  return names;
}

}  // namespace cugrab::detail
