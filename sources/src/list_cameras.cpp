#include <fmt/format.h>

#include <algorithm>

#include "cugrab/camera.hpp"
#include "gentl_source.hpp"
#include "gige.hpp"
#include "usb.hpp"
#include "v4l2_source.hpp"

namespace cugrab {

std::vector<CameraInfo> list_cameras(std::string_view transport) {
  const auto wants = [&](std::string_view kind) { return transport.empty() || transport == kind; };
  if (!wants("gige") && !wants("usb3") && !wants("gentl") && !wants("v4l2")) {
    throw InputError(
        fmt::format("there is no transport '{}'. Choose gige, usb3, gentl or v4l2.", transport));
  }
  std::vector<CameraInfo> cameras;
  if (wants("gige")) {
    for (const auto& camera : detail::discover_gige_cameras()) cameras.push_back(camera.info);
  }
  if (wants("usb3")) {
    for (const auto& camera : detail::UsbBus().cameras()) cameras.push_back(camera.info);
  }
  std::sort(cameras.begin(), cameras.end(),
            [](const auto& a, const auto& b) { return a.id < b.id; });

  const auto append = [&](const std::vector<CameraInfo>& more) {
    cameras.insert(cameras.end(), more.begin(), more.end());
  };
  if (wants("gentl")) append(detail::list_gentl_cameras());
  if (wants("v4l2")) append(detail::list_v4l2_cameras());
  return cameras;
}

}  // namespace cugrab
