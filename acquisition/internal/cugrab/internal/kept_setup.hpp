#pragma once

#include <functional>
#include <string>

#include "cugrab/internal/source.hpp"

namespace cugrab::detail {

/// Applies a set-up that is no setting, such as a write-only key or the address for a camera's
/// events. It does so at once, and again after each reconnection for as long as it lives.
class KeptSetup : Immovable {
 public:
  /// It runs under the camera's lock, after the settings have been restored.
  using Apply = std::function<void(Source&)>;

  /// `owner` is a phrase such as "an ActionTrigger". Throws `InputError` if the camera has such an
  /// owner already.
  KeptSetup(const Camera& camera, std::string owner, Apply apply);
  ~KeptSetup();

  /// Calls `undo` unless the camera is known to be away, and ignores its errors.
  void undo(const Apply& undo) const noexcept;

 private:
  Camera camera_;
  std::string owner_;
};

/// Says that the rate of the camera's clock may have changed, as it does when PTP is enabled.
void forget_clock_rate(const Camera& camera);

}  // namespace cugrab::detail
