#include "console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cugrab/internal/stream_output.hpp"
#include "cugrab/internal/utc_text.hpp"
#include "cugrab/log.hpp"

namespace cugrab::app {
namespace {

std::atomic<bool>& status_is_shown() {
  static std::atomic<bool> shown{false};
  return shown;
}

/// Makes a single write, so that the threads' messages do not interleave.
void replace_status(std::string_view text) {
  const std::string all = (status_is_shown().exchange(false) ? "\r\033[K" : "") + std::string(text);
  static_cast<void>(std::fwrite(all.data(), 1, all.size(), stderr));
}

std::atomic<bool>& log_has_begun() {
  static std::atomic<bool> begun{false};
  return begun;
}

std::string time_stamp() {
  if (!is_logging()) return "";
  log_has_begun() = true;
  return detail::utc_text(std::chrono::system_clock::now(), "%Y-%m-%dT%H:%M:%S", 3) + ' ';
}

}  // namespace

bool is_logging() { return isatty(STDERR_FILENO) == 0; }

std::string printable(std::string_view text) {
  std::string clean(text);
  std::replace_if(
      clean.begin(), clean.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return clean;
}

void print_result(std::string_view text) {
  clear_status();
  static_cast<void>(detail::write_standard_output(text) && detail::flush_standard_output());
}

void print_json(const nlohmann::ordered_json& value) {
  print_result(value.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

void note(std::string_view lines) { replace_status(lines); }

void complain(std::string_view message) {
  note(fmt::format("{}cugrab: {}\n", time_stamp(), printable(message)));
}

void refuse(std::string_view message, bool has_lines) {
  std::string text = (log_has_begun() ? time_stamp() : "") + "cugrab: ";
  std::istringstream lines{has_lines ? std::string(message) : printable(message)};
  for (std::string line; std::getline(lines, line);) text += printable(line) + '\n';
  note(text);
}

void send_log_to_console() {
  set_log_handler([](LogLevel level, std::string_view message) {
    if (level == LogLevel::debug) return;
    complain(fmt::format("{}{}", level == LogLevel::warning ? "warning: " : "", message));
  });
}

void show_status(std::string_view line) {
  winsize terminal{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) != 0) return;
  // A line that wrapped could not be erased.
  replace_status(line.substr(0, terminal.ws_col > 0 ? terminal.ws_col - 1 : line.size()));
  status_is_shown() = true;
}

void clear_status() { replace_status(""); }

std::string describe(const DeviceInfo& info) {
  return info.is_gpu ? fmt::format("{} ({})", info.id, info.name) : info.id;
}

Device open_and_announce(std::string_view name) {
  Device device = Device::open(name);
  if (!device.info().reason.empty()) {
    note(fmt::format("{}Using {}: {}.\n", time_stamp(), describe(device.info()),
                     device.info().reason));
  }
  return device;
}

}  // namespace cugrab::app
