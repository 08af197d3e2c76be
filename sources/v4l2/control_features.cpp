// This file turns a device's controls into features.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "video_features.hpp"

namespace cugrab::detail {
namespace {

/// A control that has a name in GenICam's standard. The first that a device has gets the name.
struct StandardControl {
  std::uint32_t id;
  const char* name;
  const char* category;
  double microseconds = 0;  ///< If the control is a time, each of its steps is this long.
};

constexpr std::array<StandardControl, 11> standard_controls{{
    {V4L2_CID_EXPOSURE_AUTO, "ExposureAuto", "AcquisitionControl"},
    {tegra_exposure, "ExposureTime", "AcquisitionControl", 1},
    {V4L2_CID_EXPOSURE_ABSOLUTE, "ExposureTime", "AcquisitionControl", 100},
    {V4L2_CID_EXPOSURE, "ExposureTimeRaw", "AcquisitionControl"},
    {V4L2_CID_AUTOGAIN, "GainAuto", "AnalogControl"},
    {tegra_gain, "Gain", "AnalogControl"},
    {V4L2_CID_GAIN, "Gain", "AnalogControl"},
    {V4L2_CID_ANALOGUE_GAIN, "Gain", "AnalogControl"},
    {V4L2_CID_AUTO_WHITE_BALANCE, "BalanceWhiteAuto", "AnalogControl"},
    {V4L2_CID_HFLIP, "ReverseX", "ImageFormatControl"},
    {V4L2_CID_VFLIP, "ReverseY", "ImageFormatControl"},
}};

/// Turns "Power Line Frequency" into "PowerLineFrequency", and "-3" into "Minus3".
std::string camel_case(std::string_view text) {
  std::string name = text.substr(0, 1) == "-" ? "Minus" : "";
  bool starts_word = true;
  for (const char c : text) {
    const bool is_lower = c >= 'a' && c <= 'z';
    const bool is_kept = is_lower || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (is_kept) name += is_lower && starts_word ? static_cast<char>(c - 'a' + 'A') : c;
    starts_word = !is_kept;
  }
  return name;
}

/// Returns a name that is not yet in `taken`, and adds it there.
std::string unique_name(std::string name, std::uint32_t number, std::set<std::string>& taken) {
  while (name.empty() || !taken.insert(name).second) name += std::to_string(number);
  return name;
}

Description::Choices menu_choices(const VideoControl& control) {
  constexpr std::int64_t most = 1024;
  Description::Choices choices;
  std::set<std::string> taken;
  const auto first = std::max<std::int64_t>(control.found().minimum, 0);
  for (std::int64_t i = first; i <= std::min<std::int64_t>(control.found().maximum, first + most);
       ++i) {
    const auto index = static_cast<std::uint32_t>(i);
    if (const std::optional<std::string> text = control.item(index)) {
      choices.emplace_back(unique_name(camel_case(*text), index, taken), index);
    }
  }
  return choices;
}

VideoFeature plain_feature(VideoDevice& device, const VideoControl& control, std::string name) {
  const v4l2_query_ext_ctrl& found = control.found();
  VideoFeature feature{std::move(name),
                       fmt::format("The driver's control '{}'.", driver_text(found.name))};
  if (found.type == V4L2_CTRL_TYPE_BOOLEAN) feature.type = FeatureType::boolean;
  if (found.type == V4L2_CTRL_TYPE_BUTTON) feature.type = FeatureType::command;
  if (found.type == V4L2_CTRL_TYPE_MENU || found.type == V4L2_CTRL_TYPE_INTEGER_MENU) {
    feature.choices = menu_choices(control);
    if (!feature.choices.empty()) feature.type = FeatureType::choice;
  }
  if ((found.flags & V4L2_CTRL_FLAG_WRITE_ONLY) == 0) {
    feature.integer.get = [control] { return control.get(); };
  }
  if ((found.flags & V4L2_CTRL_FLAG_READ_ONLY) == 0) {
    feature.integer.set = [control, &device](std::int64_t value) {
      control.set(value);
      device.settings.list_formats();
    };
  }
  feature.integer.range = [control] {
    const v4l2_query_ext_ctrl now = control.query();
    const auto step = static_cast<std::int64_t>(now.step);
    return SettingRange<std::int64_t>{now.minimum, now.maximum, std::max<std::int64_t>(step, 1)};
  };
  feature.is_locked = [control] {
    return (control.query().flags & (V4L2_CTRL_FLAG_INACTIVE | V4L2_CTRL_FLAG_GRABBED)) != 0;
  };
  return feature;
}

void make_time(VideoFeature& feature, double step_us) {
  const VideoFeature::Access<std::int64_t> steps = std::exchange(feature.integer, {});
  const auto time_of = [step_us](std::int64_t count) {
    return static_cast<double>(count) * step_us;
  };
  feature.type = FeatureType::real;
  feature.unit = "us";
  if (steps.get) feature.real.get = [=] { return time_of(steps.get()); };
  if (steps.set) feature.real.set = [=](double us) { steps.set(std::llround(us / step_us)); };
  feature.real.range = [=] {
    const SettingRange<std::int64_t> range = steps.range();
    return SettingRange<double>{time_of(range.low), time_of(range.high)};
  };
}

/// The standard's automatic modes are enumerations of Off and Continuous.
void make_automatic_mode(VideoFeature& feature, std::uint32_t id) {
  if (feature.type == FeatureType::boolean) {
    feature.type = FeatureType::choice;
    feature.choices = Description::numbered({"Off", "Continuous"});
    return;
  }
  // Most USB cameras have no iris, and call their only automatic mode aperture priority.
  bool has_continuous = false;
  for (auto& [name, index] : feature.choices) {
    if (id != V4L2_CID_EXPOSURE_AUTO || index == V4L2_EXPOSURE_SHUTTER_PRIORITY) continue;
    if (index == V4L2_EXPOSURE_MANUAL) {
      name = "Off";
    } else if (!std::exchange(has_continuous, true)) {
      name = "Continuous";
    }
  }
}

void add_to(std::vector<VideoCategory>& categories, const std::string& name, VideoFeature feature) {
  auto category = std::find_if(categories.begin(), categories.end(),
                               [&](const VideoCategory& known) { return known.name == name; });
  if (category == categories.end()) category = categories.insert(category, {name});
  category->features.push_back(std::move(feature));
}

/// A driver's own name must not pass for a standard feature that cugrab acts on.
std::set<std::string> reserved_names(const std::vector<VideoCategory>& categories) {
  std::set<std::string> names{"Root",
                              "Device",
                              "DeviceControl",
                              "AnalogControl",
                              "TLParamsLocked",
                              "DeviceVendorName",
                              "DeviceModelName",
                              "DeviceSerialNumber",
                              "AcquisitionFrameRate",
                              "AcquisitionMode"};
  for (const VideoCategory& category : categories) {
    names.insert(category.name);
    for (const VideoFeature& feature : category.features) names.insert(feature.name);
  }
  return names;
}

}  // namespace

void add_control_features(VideoDevice& device, std::vector<VideoCategory>& categories) {
  const std::vector<VideoControl> controls = VideoControl::all_of(*device.node);
  const bool is_tegra = device.settings.is_tegra();
  std::set<std::string> taken = reserved_names(categories);
  std::set<std::uint32_t> done;
  if (is_tegra) done = {tegra_bypass_mode, tegra_preferred_stride, tegra_frame_rate};

  for (const StandardControl& standard : standard_controls) {
    if (!is_tegra && (standard.id == tegra_exposure || standard.id == tegra_gain)) continue;
    const auto control = std::find_if(controls.begin(), controls.end(), [&](const auto& known) {
      return known.found().id == standard.id;
    });
    if (control == controls.end() || !taken.insert(standard.name).second) continue;
    VideoFeature feature = plain_feature(device, *control, standard.name);
    if (standard.microseconds > 0) make_time(feature, standard.microseconds);
    if (feature.name.find("Auto") != std::string::npos) make_automatic_mode(feature, standard.id);
    add_to(categories, standard.category, std::move(feature));
    done.insert(standard.id);
  }

  std::string category = unique_name("DriverControls", 0, taken);
  for (const VideoControl& control : controls) {
    const v4l2_query_ext_ctrl& found = control.found();
    if (done.count(found.id) > 0) continue;
    std::string name = camel_case(driver_text(found.name));
    if (name.empty() || name.front() <= '9') name.insert(0, "Control");
    name = unique_name(std::move(name), found.id & 0xFFFFU, taken);
    if (found.type == V4L2_CTRL_TYPE_CTRL_CLASS) {
      category = std::move(name);
    } else {
      add_to(categories, category, plain_feature(device, control, std::move(name)));
    }
  }
}

}  // namespace cugrab::detail
