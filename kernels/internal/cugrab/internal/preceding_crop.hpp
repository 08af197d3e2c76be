#pragma once

#include <utility>

#include "cugrab/image_view.hpp"
#include "cugrab/internal/immovable.hpp"

namespace cugrab::detail {

/// While this object lives, it tells the operation that this thread prepares where its input was
/// cut from. A graph holds a C++ stage only as a call of its constructor, so the planner has no
/// argument in which to say so.
class PrecedingCrop : Immovable {
 public:
  PrecedingCrop(Size whole, const Rect& part)
      : whole_(whole), part_(part), outer_(std::exchange(slot(), this)) {}
  ~PrecedingCrop() { slot() = outer_; }

  /// Returns null outside a pipeline's planning.
  [[nodiscard]] static PrecedingCrop* current() noexcept { return slot(); }

  [[nodiscard]] Size whole() const noexcept { return whole_; }
  [[nodiscard]] bool is_followed() const noexcept { return is_followed_; }

  /// Returns the part that was kept, and notes that the operation allows for the crop.
  [[nodiscard]] Rect follow() noexcept {
    is_followed_ = true;
    return part_;
  }

 private:
  static PrecedingCrop*& slot() noexcept {
    // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
    thread_local PrecedingCrop* crop = nullptr;
    return crop;
  }

  Size whole_;
  Rect part_;
  PrecedingCrop* outer_;
  bool is_followed_ = false;
};

}  // namespace cugrab::detail
