#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "cugrab/acquisition.hpp"

namespace cugrab::test {

/// Collects an acquisition's events.
class EventText {
 public:
  [[nodiscard]] AcquisitionOptions options() {
    AcquisitionOptions result;
    result.on_event = [this](const CameraEvent& event) {
      const std::lock_guard lock(mutex_);
      text_ += event.message + "\n";
    };
    return result;
  }

  [[nodiscard]] bool has(std::string_view phrase) {
    const std::lock_guard lock(mutex_);
    return text_.find(phrase) != std::string::npos;
  }

 private:
  std::mutex mutex_;
  std::string text_;
};

}  // namespace cugrab::test
