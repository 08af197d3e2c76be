#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "cugrab/device.hpp"

// Results go to standard output, and everything else to standard error. All these functions are
// safe from any thread.
namespace cugrab::app {

/// Replaces control characters, so that a camera's or a file's name cannot steer the terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// These ignore a closed pipe. Any other failure throws `FileError`.
void print_result(std::string_view text);
void print_json(const nlohmann::ordered_json& value);

/// Returns whether standard error is a log, which is to say anything but a terminal.
[[nodiscard]] bool is_logging();

/// Prints whole lines as they are, so that a program can parse them.
void note(std::string_view lines);
/// Prints one line that starts with "cugrab: ". In a log, the time comes before that.
void complain(std::string_view message);
/// Does the same for bad input, but leaves out the time if nothing has been logged before. Only a
/// message with `has_lines` keeps its line breaks.
void refuse(std::string_view message, bool has_lines = false);
/// Has the library's messages printed through `complain`, which first erases the status line.
void send_log_to_console();

/// Redraws a line in place if standard error is a terminal. The next message erases it.
void show_status(std::string_view line);
void clear_status();

/// Returns a name such as "cuda:0 (Orin)" or "cpu".
[[nodiscard]] std::string describe(const DeviceInfo& info);

/// Opens a device. If the name is "auto", it prints which device was chosen, and why.
[[nodiscard]] Device open_and_announce(std::string_view name);

}  // namespace cugrab::app
