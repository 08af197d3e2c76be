#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/settings.hpp"

// GenApi's persistence files, as text. Nothing here knows a camera.
namespace cugrab::detail {

struct Assignment {
  std::string name;
  std::string value;

  bool operator==(const Assignment& other) const {
    return name == other.name && value == other.value;
  }
};

struct Setting : Assignment {
  std::vector<Assignment> selectors;  ///< They hold for this setting alone.
  std::size_t line = 0;
};

/// To be applied in order: names repeat, and a selector on a line of its own stays in force.
using Settings = std::vector<Setting>;

struct ParsedSettings {
  Settings settings;
  std::vector<SettingProblem> problems;  ///< The lines that are not settings.
};

constexpr std::size_t max_pfs_bytes = std::size_t{4} << 20U;
constexpr std::size_t max_pfs_settings = 32768;

/// Throws `InputError`, about `subject`, for what is past the limits or is not text.
[[nodiscard]] ParsedSettings parse_pfs(std::string_view bytes, std::string_view subject);
[[nodiscard]] ParsedSettings read_pfs(const std::filesystem::path& path);

/// Throws `InputError` for a value with a line break, which the format cannot hold.
[[nodiscard]] std::string format_pfs(const Settings& settings, std::string_view device,
                                     SelectorForm form);

}  // namespace cugrab::detail
