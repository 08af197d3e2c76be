#pragma once

#include <arv.h>

#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "cugrab/internal/port.hpp"

namespace cugrab::detail {

struct Unref {
  void operator()(gpointer object) const noexcept { g_object_unref(object); }
};

/// Owns one reference to a GObject.
template <class Object>
using Ref = std::unique_ptr<Object, Unref>;

/// Receives a `GError`. Pass `out()` to a call, then test it.
class AravisError : Immovable {
 public:
  AravisError() = default;
  ~AravisError() { g_clear_error(&error_); }

  /// Forgets any earlier error.
  [[nodiscard]] GError** out() noexcept {
    g_clear_error(&error_);
    return &error_;
  }

  explicit operator bool() const noexcept { return error_ != nullptr; }

  [[nodiscard]] bool is(ArvDeviceError code) const noexcept {
    return g_error_matches(error_, ARV_DEVICE_ERROR, code) != FALSE;
  }

  /// Tells whether the camera did not answer, as opposed to refusing.
  [[nodiscard]] bool is_silence() const noexcept {
    return is(ARV_DEVICE_ERROR_TIMEOUT) || is(ARV_DEVICE_ERROR_NOT_CONNECTED) ||
           is(ARV_DEVICE_ERROR_TRANSFER_ERROR);
  }

  [[nodiscard]] std::string message() const {
    std::string text = error_ != nullptr ? error_->message : "no reason given";
    // Aravis puts the name of every node on the way to a register in front, in brackets.
    while (text.rfind('[', 0) == 0 && text.find("] ") != std::string::npos) {
      text.erase(0, text.find("] ") + 2);
    }
    return text;
  }

 private:
  GError* error_ = nullptr;
};

/// Throws `NoAnswer` or `CameraError` if the call that was to `action` has failed.
inline void check(const AravisError& failure, const std::string& action) {
  if (!failure) return;
  const std::string text = "the camera did not " + action + ": " + failure.message() + ".";
  if (failure.is_silence()) throw NoAnswer(text + " Check its cable and power.");
  throw CameraError(text + " Check its settings, or restart it.");
}

inline std::mutex& parser_mutex() {
  static std::mutex mutex;
  return mutex;
}

/// Calls one of the Aravis functions that make a device or read a description. Its XML parser keeps
/// its state in a static variable, so no two of them may run at once.
template <class Object, class... Parameters, class... Arguments>
Ref<Object> parse_with(Object* (*make)(Parameters...), Arguments... arguments) {
  const std::lock_guard lock(parser_mutex());
  return Ref<Object>(make(arguments...));
}

/// When Aravis releases a camera that has vanished, it tries to close it, and waits for seconds.
/// Neither recovery nor the program's exit should wait for that. The thread touches nothing but the
/// object.
template <class Object>
void release_in_background(Ref<Object> object) noexcept {
  try {
    std::thread([last = std::move(object)]() mutable { last.reset(); }).detach();
  } catch (const std::exception&) {
    return;  // No thread could be started, so the object has been released on this thread.
  }
}

/// Aravis returns null for text that a camera does not have.
inline std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace cugrab::detail
