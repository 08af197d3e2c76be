#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "cugrab/device.hpp"

// Results go to standard output, and everything else to standard error. Safe from any thread.
namespace cugrab::app {

/// A camera's or a file's name must not be able to steer the terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// False if the pipe is closed. Any other failure throws `FileError`.
[[nodiscard]] bool write_result(std::string_view bytes);
[[nodiscard]] bool flush_result();

/// Both of those, minding no closed pipe.
void print_result(std::string_view text);
void print_json(const nlohmann::ordered_json& value);

void note(std::string_view lines);
void complain(std::string_view message);
/// For a message whose line breaks are its own.
void complain_in_lines(std::string_view message);

/// Redraws a line in place if standard error is a terminal. The next message erases it.
void show_status(std::string_view line);
void clear_status();

/// Such as "cuda:0 (Orin)" or "cpu".
[[nodiscard]] std::string describe(const DeviceInfo& info);

/// Opens a device and, if that was "auto", says which and why.
[[nodiscard]] Device open_and_announce(std::string_view name);

}  // namespace cugrab::app
