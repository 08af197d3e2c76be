#include "exit_status.hpp"

#include <fmt/format.h>

#include <exception>
#include <new>

#include "console.hpp"

namespace cugrab::app {
namespace {

/// The library names no option of the command, so this adds the option that helps.
std::string hint_for(const Error& error) {
  switch (error.code()) {
    case ErrorCode::recording_exists: return " To overwrite it, add --overwrite.";
    case ErrorCode::settings_not_applied: return "\nTo apply the other lines, add --lenient.";
    case ErrorCode::settings_are_xml: return " Run: cugrab features --save NAME.pfs";
    case ErrorCode::raw_size_not_set: return " For example: --set Width=1920";
    case ErrorCode::not_bayer: return " For example: --as BayerRG8";
    case ErrorCode::unknown_format: return " For example: -p none -o NAME.raw";
    default: return "";
  }
}

Exit status_of(const std::function<Exit()>& command) {
  try {
    return command();
  } catch (const SettingsError& error) {
    refuse(error.what() + hint_for(error), true);
    return Exit::bad_input;
  } catch (const InputError& error) {
    refuse(error.what() + hint_for(error));
    return Exit::bad_input;
  } catch (const std::bad_alloc&) {
    complain("out of memory. Use fewer or smaller buffers.");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return Exit::failure;
}

}  // namespace

int report_failures(const std::function<Exit()>& command) {
  return static_cast<int>(status_of(command));
}

Exit judge_run(const GrabReport& report, bool strict, bool was_interrupted) {
  const bool had_time = !was_interrupted || report.seconds >= 2;
  bool any_failed = false;
  for (const CameraReport& camera : report.cameras) {
    const Silence silence = had_time ? camera.silence : Silence::none;
    if (silence == Silence::unexplained) {
      complain(fmt::format(
          "no frame came from camera '{}', and no trigger is on. Check its exposure and its rate, "
          "and for GigE the packet size and the firewall.",
          camera.id));
      any_failed = true;
    } else if (silence == Silence::awaits_trigger && strict) {
      complain(
          fmt::format("no frame came from camera '{}', which waits for a trigger.", camera.id));
      any_failed = true;
    }
  }
  if (strict && (any_failed || report.misses_frames())) return Exit::frames_missing;
  return any_failed ? Exit::failure : Exit::done;
}

Silence silence_of(const Camera& camera, const FrameCounts& counts) {
  if (counts.sent > 0 || !camera.is_live()) return Silence::none;
  try {
    return camera.is_triggered() ? Silence::awaits_trigger : Silence::unexplained;
  } catch (const Error&) {
    return Silence::unexplained;  // The camera has gone, which its acquisition has reported.
  }
}

}  // namespace cugrab::app
