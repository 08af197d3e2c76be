#include "silence.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "frame_timing.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

constexpr auto usual_wait = 2s;

std::string trigger_cause(const std::vector<Trigger>& triggers) {
  if (triggers.empty()) return "No trigger is on.";
  std::vector<std::string> names;
  names.reserve(triggers.size());
  for (const Trigger& trigger : triggers) {
    names.push_back(trigger.selector.empty()
                        ? trigger.source
                        : fmt::format("{} from {}", trigger.selector, trigger.source));
  }
  return fmt::format("It waits for a trigger ({}): send one, or set the trigger to Off.",
                     fmt::join(names, ", and "));
}

}  // namespace

void SilenceWatch::restart(bool has_sent) noexcept {
  since_ = Clock::now();
  patience_ = {};
  has_sent_ = has_sent_ || has_sent;
  is_judged_ = false;
}

std::optional<std::string> SilenceWatch::check(CameraState& camera) {
  const Clock::time_point now = Clock::now();
  const auto is_due = [&] {
    return now >= std::max(since_ + usual_wait + patience_, next_warning_);
  };
  if (is_judged_ || !is_due()) return std::nullopt;

  const auto judge = [&](const auto& source, SettingsKeeper&) -> std::optional<std::string> {
    const FrameTiming timing(source->features());
    patience_ = 2 * timing.period;
    if (!is_due()) return std::nullopt;
    is_judged_ = true;
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(now - since_).count();
    const std::string causes = source->silence_causes();
    if (source->is_fed()) {
      if (causes.empty()) return std::nullopt;
      next_warning_ = now + 1min;
      return fmt::format("camera '{}' has had no frame for {} s.{}", camera.info().id, seconds,
                         causes);
    }
    // Once a frame has shown that the link works, a pause that the settings explain needs no
    // warning.
    if (has_sent_ && !timing.runs_freely()) return std::nullopt;
    next_warning_ = now + 1min;
    return fmt::format("camera '{}' answers, but has sent no frame for {} s. {}{}",
                       camera.info().id, seconds, trigger_cause(timing.triggers), causes);
  };
  try {
    return camera.use(judge);
  } catch (const Error&) {
    return std::nullopt;  // The camera has stopped answering, which is reported as a disconnection.
  }
}

}  // namespace cugrab::detail
