#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cugrab/camera.hpp"
#include "cugrab/internal/port.hpp"
#include "description.hpp"
#include "video_device.hpp"

namespace cugrab::detail {

/// Says how to read and write one feature. The functions run under the device's lock, and throw as
/// `check_driver` does. A real feature uses the functions for doubles.
struct VideoFeature {
  template <class Number>
  struct Access {
    std::function<Number()> get{};
    std::function<void(Number)> set{};
    std::function<SettingRange<Number>()> range{};
  };

  std::string name;
  std::string tooltip;
  FeatureType type = FeatureType::integer;
  Access<std::int64_t> integer{};
  std::string_view unit{};
  Description::Settable settable = Description::Settable::always;
  Access<double> real{};
  Description::Choices choices{};
  std::function<bool(const std::string& choice)> offers{};
  std::function<bool()> is_locked{};
};

struct VideoCategory {
  std::string name;
  std::vector<VideoFeature> features{};
};

/// Adds a feature for each of a device's controls. Those with a standard name go into the category
/// that the standard gives them, and the others into a category for their class.
void add_control_features(VideoDevice& device, std::vector<VideoCategory>& categories);

/// Gives a V4L2 device a GenICam description, and serves the registers behind that description.
class VideoFeatures final : public Port {
 public:
  VideoFeatures(std::shared_ptr<VideoDevice> device, const CameraInfo& info);

  [[nodiscard]] std::string xml() const { return description_.xml(); }
  Reply read(std::uint64_t address, std::size_t size, void* out) override;
  Reply write(std::uint64_t address, std::size_t size, const void* data) override;
  [[nodiscard]] std::string last_failure() const override { return last_failure_; }

 private:
  template <class Action>
  Reply serve(std::uint64_t address, std::size_t size, const Action& action);

  std::shared_ptr<VideoDevice> device_;
  Description description_;
  std::vector<VideoFeature> features_;
  std::string last_failure_;
};

}  // namespace cugrab::detail
