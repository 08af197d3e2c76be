#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <set>
#include <vector>

#include "cugrab/internal/source.hpp"
#include "stream_channel.hpp"
#include "udp_socket.hpp"

namespace cugrab::detail {

/// Gives what actions and events need of a `Source` that is a GigE Vision camera. The caller holds
/// the camera's lock.
class GigeControl {
 public:
  [[nodiscard]] virtual Address address() const noexcept = 0;
  [[nodiscard]] virtual Address host_address() const noexcept = 0;
  [[nodiscard]] virtual CameraRegisters& registers() noexcept = 0;
  /// Returns 0 if the camera does not say.
  [[nodiscard]] virtual std::uint64_t ticks_a_second() const = 0;

  GigeControl() = default;
  GigeControl(const GigeControl&) = delete;
  GigeControl(GigeControl&&) = delete;
  GigeControl& operator=(const GigeControl&) = delete;
  GigeControl& operator=(GigeControl&&) = delete;
  virtual ~GigeControl() = default;
};

/// Throws `InputError` unless the source is a `GigeControl`. `what` is a plural, such as "events".
inline void require_gige(const Camera& camera, std::string_view what) {
  with_source(camera, [&](const Source& source) {
    if (dynamic_cast<const GigeControl*>(&source) != nullptr) return;
    throw InputError(fmt::format(
        "{} need a GigE Vision camera that cugrab opens itself, or 'sim-gige'. '{}' is neither.",
        what, camera.info().id));
  });
}

inline void require_distinct_cameras(const std::vector<Camera*>& cameras, std::string_view user) {
  const std::set<Camera*> distinct(cameras.begin(), cameras.end());
  if (distinct.empty() || distinct.size() < cameras.size() || distinct.count(nullptr) > 0) {
    throw InputError(fmt::format("{} takes one or more cameras, each once.", user));
  }
}

/// Returns the first of the `wanted` names that is among `choices`, or an empty name.
inline std::string first_offered(const std::vector<std::string>& choices,
                                 std::initializer_list<const char*> wanted) {
  const auto* const found =
      std::find_first_of(wanted.begin(), wanted.end(), choices.begin(), choices.end());
  return found == wanted.end() ? "" : *found;
}

/// Returns `count * to / from` for two rates in hertz, without an overflow on the way.
constexpr std::uint64_t rescale_ticks(std::uint64_t count, std::uint64_t from, std::uint64_t to) {
  return count / from * to + count % from * to / from;
}

}  // namespace cugrab::detail
