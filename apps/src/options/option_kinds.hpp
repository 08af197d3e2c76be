#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace cugrab::app {

/// `--help` lists the options that are added next under this heading. A heading may be used again.
inline void start_topic(CLI::App& command, const char* heading) {
  command.option_defaults()->group(heading);
}

template <class Handler>
CLI::Option* add_parsed(CLI::App& command, const char* names, const char* value, const char* help,
                        Handler handler) {
  return command.add_option_function<std::string>(names, handler, help)->type_name(value);
}

/// Adds an option that may be repeated, and that takes one value each time.
inline CLI::Option* add_repeatable(CLI::App& command, const char* names, const char* value,
                                   const char* help, std::vector<std::string>& values) {
  return command.add_option(names, values, help)->type_name(value)->allow_extra_args(false);
}

inline CLI::Option* add_json(CLI::App& command, bool& json) {
  return command.add_flag("--json", json, "Print the result as one JSON value");
}

}  // namespace cugrab::app
