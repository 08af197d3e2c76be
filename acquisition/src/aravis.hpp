#pragma once

#include <arv.h>

#include <memory>
#include <string>

#include "cugrab/internal/immovable.hpp"

namespace cugrab::detail {

struct Unref {
  void operator()(gpointer object) const noexcept { g_object_unref(object); }
};

/// One reference to a GObject.
template <class Object>
using Ref = std::unique_ptr<Object, Unref>;

/// Receives a `GError`. Pass `out()` to a call, then test it.
class Failure : Immovable {
 public:
  Failure() = default;
  ~Failure() { g_clear_error(&error_); }

  /// Forgets any earlier error.
  [[nodiscard]] GError** out() noexcept {
    g_clear_error(&error_);
    return &error_;
  }

  explicit operator bool() const noexcept { return error_ != nullptr; }

  [[nodiscard]] bool is(ArvDeviceError code) const noexcept {
    return g_error_matches(error_, ARV_DEVICE_ERROR, code) != FALSE;
  }

  /// Whether the camera did not answer, rather than refuse.
  [[nodiscard]] bool is_silence() const noexcept {
    return is(ARV_DEVICE_ERROR_TIMEOUT) || is(ARV_DEVICE_ERROR_NOT_CONNECTED) ||
           is(ARV_DEVICE_ERROR_TRANSFER_ERROR);
  }

  [[nodiscard]] std::string message() const {
    return error_ != nullptr ? error_->message : "no reason given";
  }

 private:
  GError* error_ = nullptr;
};

/// Aravis returns null for text that a camera does not have.
inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace cugrab::detail
