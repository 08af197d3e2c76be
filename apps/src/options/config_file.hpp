#pragma once

#include <string>
#include <vector>

namespace cugrab::app {

/// Holds one key of a configuration file, with its values as a command line would spell them.
struct ConfigEntry {
  std::string section;  ///< It is empty for a key that comes before any section.
  std::string key;
  std::vector<std::string> values{};
  bool is_boolean = false;
};

/// Reads a TOML file, and sorts its entries by section and key. Throws `InputError`.
///
/// CLI11's own reader is not used, because version 2.1 silently cuts a string at "#", keeps escapes
/// as they are, and misreads lists that have comments.
[[nodiscard]] std::vector<ConfigEntry> read_config_file(const std::string& path);

}  // namespace cugrab::app
