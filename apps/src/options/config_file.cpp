#include "config_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <sstream>
#include <toml.hpp>
#include <tuple>

#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::app {
namespace {

/// toml11's message is a line with the cause, and then quotes from the file such as " 3 | a = b".
/// Only the numbers are taken from the quotes, since a camera's address may hold a password.
std::string syntax_complaint(const std::string& path, const std::string& message) {
  std::istringstream lines(message);
  std::string cause;
  std::getline(lines, cause);
  if (const std::size_t colon = cause.find(": "); colon != std::string::npos) {
    cause.erase(0, colon + 2);
  }
  cause.erase(cause.find_last_not_of(". ") + 1);
  std::string place;
  for (std::string line; std::getline(lines, line);) {
    std::size_t number = 0;
    if (std::istringstream(line) >> number) place = fmt::format(" line {}", number);
  }
  return fmt::format(
      "'{}'{} is not valid TOML: {}. Write key = \"text\", or key = 'text' to keep backslashes, "
      "and save the file as UTF-8.",
      path, place, detail::abridged(cause));
}

toml::value parse_toml(const std::string& path) {
  std::string text;
  // A string of several lines must not keep Windows' line ends.
  for (const char c : detail::read_text(path, "a configuration file", 65536)) {
    if (c == '\n' && !text.empty() && text.back() == '\r') text.pop_back();
    text += c;
  }
  // The parser recurses for each level of nesting, and has no limit of its own.
  const auto count = [&](char mark) { return std::count(text.begin(), text.end(), mark); };
  if (count('[') + count('{') > 200 || count('.') > 1000) {
    throw InputError(
        fmt::format("'{}' has too many brackets or points. A configuration file may have 200 "
                    "opening brackets and 1000 points.",
                    path));
  }
  try {
    std::istringstream stream(text + '\n');
    return toml::parse(stream, "file");
  } catch (const std::exception& error) {
    throw InputError(syntax_complaint(path, error.what()));
  }
}

std::string as_argument(const std::string& path, const std::string& key, const toml::value& value) {
  // toml11 3 gives the nearest limit for a number that does not fit.
  if (value.is_integer() && (value.as_integer() == INT64_MAX || value.as_integer() == INT64_MIN)) {
    throw InputError(
        fmt::format("'{}': the number for '{}' is too large. Put it in quotes if it is a name.",
                    path, detail::abridged(key)));
  }
  if (value.is_integer()) return std::to_string(value.as_integer());
  if (value.is_floating()) return fmt::format("{}", value.as_floating());
  if (value.is_string()) {
    std::string text = toml::get<std::string>(value);
    if (text.find('\0') == std::string::npos) return text;
  }
  throw InputError(
      fmt::format("'{}': the value of '{}' must be text, a number, true, false or a list of texts.",
                  path, detail::abridged(key)));
}

ConfigEntry config_entry(const std::string& path, ConfigEntry entry, const toml::value& value) {
  entry.is_boolean = value.is_boolean();
  if (entry.is_boolean) {
    entry.values = {value.as_boolean() ? "true" : "false"};
  } else {
    for (const toml::value& item : value.is_array() ? value.as_array() : toml::array{value}) {
      entry.values.push_back(as_argument(path, entry.key, item));
    }
  }
  return entry;
}

}  // namespace

std::vector<ConfigEntry> read_config_file(const std::string& path) {
  const toml::value file = parse_toml(path);
  std::vector<ConfigEntry> entries;
  for (const auto& [name, value] : file.as_table()) {
    if (!value.is_table()) {
      entries.push_back(config_entry(path, {"", name}, value));
      continue;
    }
    for (const auto& [key, inner] : value.as_table()) {
      entries.push_back(config_entry(path, {name, key}, inner));
    }
  }
  std::sort(entries.begin(), entries.end(), [](const ConfigEntry& a, const ConfigEntry& b) {
    return std::tie(a.section, a.key) < std::tie(b.section, b.key);
  });
  return entries;
}

}  // namespace cugrab::app
