#include "service_options.hpp"

#include <fmt/format.h>

#include <map>

#include "../arguments.hpp"
#include "config_file.hpp"
#include "cugrab/internal/text.hpp"
#include "option_kinds.hpp"

namespace cugrab::app {
namespace {

bool takes_config(const CLI::App& command) {
  return command.get_option_no_throw("--config") != nullptr;
}

CLI::App& command_of_section(CLI::App& app, const std::string& section) {
  std::vector<std::string> names;
  for (CLI::App* command : app.get_subcommands({})) {
    if (!takes_config(*command)) continue;
    if (command->get_name() == section) return *command;
    names.push_back(command->get_name());
  }
  throw InputError(fmt::format("the section [{}] is not named after a command. {}",
                               detail::abridged(section), detail::advice(section, names)));
}

bool is_configurable(const CLI::Option* option) {
  return !option->get_lnames().empty() && !option->check_lname("config") &&
         !detail::starts_with(option->get_lnames().front(), "help");
}

/// A file for one command may be given to another, whose options differ.
void refuse_key_of_other_command(CLI::App& command, const std::string& key) {
  CLI::App& app = *command.get_parent();
  std::vector<CLI::App*> others = app.get_subcommands({});
  others.insert(others.begin(), app.get_subcommand("grab"));
  for (const CLI::App* other : others) {
    const CLI::Option* option = other->get_option_no_throw("--" + key);
    if (option == nullptr || !is_configurable(option) || !takes_config(*other)) continue;
    throw InputError(
        fmt::format("the key '{0}' is no option of {1}, but of {2}. Move it into a section [{2}].",
                    key, command.get_name(), other->get_name()));
  }
}

CLI::Option& option_of_key(CLI::App& command, const std::string& key) {
  std::vector<std::string> names;
  for (CLI::Option* option : command.get_options(is_configurable)) {
    if (option->check_lname(key) || option->check_sname(key)) return *option;
    names.push_back(option->get_lnames().front());
  }
  refuse_key_of_other_command(command, key);
  throw InputError(fmt::format("the key '{}' is no option of {}. {}", detail::abridged(key),
                               command.get_name(), detail::advice(key, names)));
}

void apply_entry(const ConfigEntry& entry, CLI::Option& option) {
  const bool is_flag = option.get_expected_min() == 0;
  if (is_flag != entry.is_boolean) {
    throw InputError(fmt::format(is_flag ? "'{}' takes true or false, without quotes."
                                         : "'{}' takes a value, and not true or false.",
                                 entry.key));
  }
  if (option.get_expected_max() <= 1 && entry.values.size() != 1) {
    throw InputError(fmt::format("'{}' takes one value, and not a list.", entry.key));
  }
  std::vector<std::string> values = entry.values;
  if (option.check_lname("set")) {
    // The command line wins feature by feature, because the last setting of a feature holds.
    values.insert(values.end(), option.results().begin(), option.results().end());
    option.clear();
  }
  if (option.count() > 0 || values.empty()) return;
  if (is_flag) {
    // A flag that is off must not count as given, or the options that it needs would be demanded.
    if (values.front() == "false" && option.get_fnames().empty()) return;
    values = {option.get_flag_value(entry.key, values.front())};
  }
  option.add_result(values)->run_callback();
}

/// CLI11 calls this after it has read the command line, and before it checks what options need.
void apply_config_file(CLI::App& app, CLI::App& command, const std::string& path) {
  const std::vector<ConfigEntry> entries = read_config_file(path);
  try {
    // The command's own section is sorted after the common keys, and so wins over them.
    std::map<std::string, const ConfigEntry*> chosen;
    for (const ConfigEntry& entry : entries) {
      CLI::App& owner = entry.section.empty() ? command : command_of_section(app, entry.section);
      const std::string name = option_of_key(owner, entry.key).get_name();
      if (&owner != &command) continue;
      const ConfigEntry*& earlier = chosen[name];
      if (earlier != nullptr && earlier->section == entry.section) {
        throw InputError(
            fmt::format("'{}' and '{}' are the same option. Keep one.", earlier->key, entry.key));
      }
      earlier = &entry;
    }
    for (const auto& [name, entry] : chosen) apply_entry(*entry, *command.get_option(name));
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("'{}': {}", path, error.what()));
  }
}

}  // namespace

void add_watching(CLI::App& command, ServiceOptions& options) {
  using Text = const std::string&;
  start_topic(command, "Starting and stopping");
  add_parsed(command, "--timeout", "S", "Fail with status 1 after S seconds without a frame",
             [&](Text text) { options.timeout_s = parse_amount("--timeout", text); });
  start_topic(command, "Summary and exit status");
  add_parsed(command, "--status-interval", "S",
             "Without a terminal, log the status every S seconds (default 60)", [&](Text text) {
               options.status_interval_s = parse_amount("--status-interval", text);
             });
}

void add_config_files(CLI::App& app) {
  for (CLI::App* command : app.get_subcommands({})) {
    if (command->get_option_no_throw("--set") == nullptr) continue;
    start_topic(*command, "Options");
    add_parsed(
        *command, "--config", "FILE",
        "Read options from a TOML file, such as camera = \"sim\". The command line wins",
        [&app, command](const std::string& path) { apply_config_file(app, *command, path); });
  }
}

}  // namespace cugrab::app
