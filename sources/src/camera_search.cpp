#include "camera_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

using Cameras = std::vector<CameraInfo>;

std::string choices(const Cameras& cameras) {
  std::string text;
  for (const CameraInfo& camera : cameras) text.append(text.empty() ? "" : ", ").append(camera.id);
  return text;
}

constexpr const char* nothing_connected =
    "Check the camera's power and cable, and for GigE its subnet; or use 'sim', 'sim-gige' or "
    "'file:PATH'.";

/// FLIR's USB cameras report in hexadecimal the serial number that their label has in decimal.
bool is_same_number(const std::string& decimal, const std::string& hexadecimal) {
  const std::optional<std::int64_t> number = parse_integer("0x" + hexadecimal);
  return number && std::to_string(*number) == decimal;
}

template <class Listed>
const Listed* with_id(const std::vector<Listed>& cameras, const std::string& id) {
  const auto found = std::find_if(cameras.begin(), cameras.end(),
                                  [&](const Listed& camera) { return camera.info.id == id; });
  return found == cameras.end() ? nullptr : &*found;
}

}  // namespace

CameraSearch::CameraSearch(const std::string& name) : usb_(bus_.cameras()), name_(name) {
  for (const UsbCamera& camera : usb_) all_.push_back(camera.info);
  const auto is_exact = [&](const CameraInfo& camera) {
    return !name.empty() && (name == camera.id || name == camera.serial);
  };
  // A USB camera that is named exactly needs no broadcast.
  if (std::none_of(all_.begin(), all_.end(), is_exact)) gige_ = discover_gige_cameras();
  for (const GigeCamera& camera : gige_) all_.push_back(camera.info);

  Cameras matches;
  const auto is_match = [&](const CameraInfo& camera) {
    return name.empty() || is_exact(camera) || name == camera.model;
  };
  std::copy_if(all_.begin(), all_.end(), std::back_inserter(matches), is_match);
  if (matches.empty() && !name.empty()) matches = matches_by_other_names();
  // A producer may list the same cameras again, and most laptops have a webcam, so neither is asked
  // while a GigE Vision or USB3 Vision camera matches.
  for (const char* transport : {"gentl", "v4l2"}) {
    if (!matches.empty()) break;
    const Cameras others = list_cameras(transport);
    all_.insert(all_.end(), others.begin(), others.end());
    std::copy_if(others.begin(), others.end(), std::back_inserter(matches), is_match);
    is_named_source_ = !matches.empty();
  }
  if (matches.size() > 1) {
    throw InputError(fmt::format("{} cameras {}. Name one of: {}.", matches.size(),
                                 name.empty() ? "are connected" : "match '" + name + "'",
                                 choices(matches)));
  }
  if (!matches.empty()) name_ = matches.front().id;
}

const UsbCamera* CameraSearch::usb() const { return with_id(usb_, name_); }

OpenedSource CameraSearch::open() const {
  if (const UsbCamera* camera = usb()) return open_usb(*camera);
  if (const GigeCamera* camera = with_id(gige_, name_)) return open_gige(*camera);
  if (!name_.empty() && !gige_.empty()) {
    if (std::optional<OpenedSource> source = open_gige(name_)) return std::move(*source);
  }
  throw InputError(why_not_open());
}

Cameras CameraSearch::matches_by_other_names() {
  Cameras matches;
  for (const UsbCamera& camera : usb_) {
    const std::string& serial = camera.info.serial;
    if (is_same_number(name_, serial) || is_same_number(serial, name_)) {
      matches.push_back(camera.info);
    }
  }
  for (const GigeCamera& camera : gige_) {
    if (name_ == camera.user_name || equal_ignoring_case(name_, camera.mac_address)) {
      matches.push_back(camera.info);
      alias_ = name_;
    }
  }
  return matches;
}

std::string CameraSearch::why_not_open() const {
  if (name_.empty()) return fmt::format("no camera is connected. {}", nothing_connected);
  std::error_code ignored;
  if (std::filesystem::exists(name_, ignored)) {
    return fmt::format("there is no camera '{0}'. For the file, use 'file:{0}'.", name_);
  }
  // The names of a USB camera that cannot be opened are not known, so it may be the camera that is
  // meant.
  for (const UsbCamera& camera : usb_) {
    if (camera.info.problem.empty()) continue;
    return fmt::format("camera '{}' was not found, but {}", name_, camera.info.problem);
  }
  return fmt::format("there is no camera '{}'. {}", name_,
                     all_.empty() ? nothing_connected : "Choose from: " + choices(all_) + ".");
}

}  // namespace cugrab::detail
