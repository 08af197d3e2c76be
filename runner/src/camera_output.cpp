#include "cugrab/camera_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/source.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/internal/write_log.hpp"
#include "output_check.hpp"

namespace cugrab {
namespace detail {
namespace {

/// A camera's output, as an entry of the selector that chooses among its outputs.
struct OutputEntry {
  const Feature& selector;
  Feature::Choice choice;
  /// Allied Vision's cameras hold all their outputs in the bits of SyncOutLevels.
  bool is_sync_out;
};

OutputEntry find_output_entry(const Source& source, std::string_view output) {
  const FeatureMap& features = source.features();
  const Feature* selector = features.find("UserOutputSelector");
  const bool is_sync_out = selector == nullptr && features.has("SyncOutLevels");
  if (is_sync_out) selector = features.find("SyncOutSelector");
  std::vector<std::string> names;
  if (selector != nullptr) {
    for (const Feature::Choice& choice : selector->available_choices()) {
      if (equal_ignoring_case(choice.name, output)) return {*selector, choice, is_sync_out};
      names.push_back(choice.name);
    }
  }
  throw InputError(
      fmt::format("the camera has no output '{}' that a program can set. {}", abridged(output),
                  names.empty() ? "It has no UserOutputSelector." : advice(output, names)));
}

/// Calls `action` with the selector at `number`, and then moves the selector back.
template <class Action>
void while_selected(const Feature& selector, std::int64_t number, const Action& action) {
  const std::int64_t before = selector.number();
  if (before == number) return action();
  selector.set_number(number);
  FirstFailure failure;
  failure.attempt(action);
  failure.attempt([&] { selector.set_number(before); });
  failure.rethrow_if_failed();
}

void write_output(const Source& source, std::string_view output, bool is_on) {
  const OutputEntry entry = find_output_entry(source, output);
  if (entry.is_sync_out) {
    const Feature& levels = source.features().at("SyncOutLevels");
    const std::int64_t bit = std::int64_t{1}
                             << std::clamp<std::int64_t>(entry.choice.number, 0, 62);
    return levels.set_number(is_on ? levels.number() | bit : levels.number() & ~bit);
  }
  while_selected(entry.selector, entry.choice.number,
                 [&] { source.features().at("UserOutputValue").set(is_on ? "1" : "0"); });
}

/// Returns true also if the camera does not say what its lines carry.
bool reaches_a_line(const FeatureMap& features, const std::string& output) {
  const Feature* selector = features.find("LineSelector");
  if (selector == nullptr || features.described("LineSource") == nullptr) return true;
  bool is_carried = false;
  for (const Feature::Choice& line : selector->available_choices()) {
    unless_refused([&] {
      while_selected(*selector, line.number, [&] {
        // Basler's older cameras tie each output to one line, and name the source without a number.
        const std::string source = features.text_of("LineSource");
        is_carried |=
            (source == output || source == "UserOutput") && features.text_of("LineMode") != "Input";
      });
    });
  }
  return is_carried;
}

/// Returns the settings that would bring the output to a wire, or nothing if it is there already.
std::string missing_wiring(const Source& source, std::string_view output) {
  const FeatureMap& features = source.features();
  const OutputEntry entry = find_output_entry(source, output);
  const std::string& name = entry.choice.name;
  bool is_wired = false;
  while_selected(entry.selector, entry.choice.number, [&] {
    const Feature& value = features.at(entry.is_sync_out ? "SyncOutLevels" : "UserOutputValue");
    if (!value.is_available() || !value.is_writable()) {
      throw InputError(fmt::format("the camera does not let its output {} be set now.", name));
    }
    is_wired = entry.is_sync_out ? features.text_of("SyncOutSource") == "GPO"
                                 : reaches_a_line(features, name);
  });
  if (is_wired) return {};
  return entry.is_sync_out
             ? fmt::format("Set SyncOutSelector={} and SyncOutSource=GPO.", name)
             : fmt::format("Choose an output line with LineSelector, and set LineSource={}.", name);
}

}  // namespace

void check_output(const Camera& camera, std::string_view output) {
  std::string fix;
  with_source(camera, [&](const Source& source) { fix = missing_wiring(source, output); });
  if (fix.empty()) return;
  write_log(LogLevel::warning, fmt::format("no line of camera '{}' carries the output {}. {}",
                                           camera.info().id, output, fix));
}

}  // namespace detail

void set_output(Camera& camera, std::string_view output, bool is_on) {
  detail::with_source(
      camera, [&](const detail::Source& source) { detail::write_output(source, output, is_on); });
}

}  // namespace cugrab
