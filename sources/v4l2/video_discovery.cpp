#include "video_discovery.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <filesystem>
#include <system_error>
#include <utility>

#include "cugrab/internal/text.hpp"
#include "v4l2_source.hpp"

namespace cugrab::detail {
namespace {

std::string open_problem(int error) {
  if (error == EACCES || error == EPERM) {
    return "this user may not open it. Run 'sudo usermod -aG video $USER', and log in again.";
  }
  if (error == ENOENT) return "there is no such device. 'cugrab list' shows the cameras.";
  if (error == ENOTTY) return "it is not a V4L2 video device. 'cugrab list' shows the cameras.";
  return std::generic_category().message(error) + ".";
}

}  // namespace

FoundVideoDevice::FoundVideoDevice(VideoSystem& system, const std::string& path) {
  const auto of_usb = [&](const char* name) {
    return system.attribute(path, std::string("device/../") + name);
  };
  const bool is_usb = !of_usb("idVendor").empty();
  const std::string index = system.attribute(path, "index");
  info = {path, {}, system.attribute(path, "name"), {}, "v4l2", {}};
  if (is_usb) {
    info.vendor = of_usb("manufacturer");
    info.serial = of_usb("serial");
    info.link_speed_mbps = static_cast<int>(parse_integer(of_usb("speed")).value_or(0));
  }

  VideoSystem::Opened opened = system.open(path);
  v4l2_capability found{};
  if (opened.node) opened.error = opened.node->call(VIDIOC_QUERYCAP, &found);
  if (opened.error != 0) {
    info.problem = open_problem(opened.error);
    info.lacks_permission = opened.error == EACCES || opened.error == EPERM;
    // A USB camera's second node carries its metadata.
    may_be_camera = opened.error != ENOTTY && opened.error != ENOENT && (!is_usb || index == "0");
    return;
  }
  info.model = driver_text(found.card);
  if (info.vendor.empty()) info.vendor = driver_text(found.driver);

  const std::uint32_t can =
      (found.capabilities & V4L2_CAP_DEVICE_CAPS) != 0 ? found.device_caps : found.capabilities;
  may_be_camera = (can & (V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_CAPTURE_MPLANE)) != 0;
  if (!may_be_camera) {
    info.problem = "it captures no video, and may carry metadata. 'cugrab list' shows the cameras.";
  } else if ((can & V4L2_CAP_STREAMING) == 0) {
    info.problem = "its driver cannot stream.";
  } else {
    node = std::move(opened.node);
  }
  buffer_type = (can & V4L2_CAP_VIDEO_CAPTURE) != 0 ? V4L2_BUF_TYPE_VIDEO_CAPTURE
                                                    : V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE;
  // Many cameras of one model share a serial number, so the port must be the same too.
  identity =
      fmt::format("{}\n{}\n{}\n{}", info.model, info.serial, driver_text(found.bus_info), index);
}

bool is_v4l2_name(const std::string& name) {
  std::error_code missing;
  return starts_with(name, "/dev/") || std::filesystem::is_character_file(name, missing);
}

std::vector<CameraInfo> list_v4l2_cameras(VideoSystem& system) {
  std::vector<CameraInfo> cameras;
  for (const std::string& path : system.paths()) {
    FoundVideoDevice found(system, path);
    if (found.may_be_camera) cameras.push_back(std::move(found.info));
  }
  return cameras;
}

std::vector<CameraInfo> list_v4l2_cameras() { return list_v4l2_cameras(*linux_video_system()); }

}  // namespace cugrab::detail
