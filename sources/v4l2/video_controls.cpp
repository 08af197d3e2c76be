#include "video_controls.hpp"

namespace cugrab::detail {
namespace {

bool is_usable(const v4l2_query_ext_ctrl& control) {
  return (control.flags & (V4L2_CTRL_FLAG_DISABLED | V4L2_CTRL_FLAG_HAS_PAYLOAD)) == 0 &&
         control.type != V4L2_CTRL_TYPE_STRING;
}

}  // namespace

std::vector<VideoControl> VideoControl::all_of(VideoNode& node) {
  std::vector<VideoControl> controls;
  for (std::uint32_t last = 0; true;) {
    v4l2_query_ext_ctrl next{};
    next.id = last | V4L2_CTRL_FLAG_NEXT_CTRL;
    const int error = node.call(VIDIOC_QUERY_EXT_CTRL, &next);
    // uvcvideo names a control that its camera fails to describe, so the rest can still be found.
    if (next.id <= last || (next.id & V4L2_CTRL_FLAG_NEXT_CTRL) != 0) return controls;
    last = next.id;
    if (error == 0 && is_usable(next)) controls.emplace_back(node, next);
  }
}

std::optional<VideoControl> VideoControl::find(VideoNode& node, std::uint32_t id) {
  v4l2_query_ext_ctrl control{};
  control.id = id;
  if (node.call(VIDIOC_QUERY_EXT_CTRL, &control) != 0 || !is_usable(control)) return std::nullopt;
  return VideoControl(node, control);
}

v4l2_query_ext_ctrl VideoControl::query() const {
  v4l2_query_ext_ctrl control{};
  control.id = found_.id;
  check_driver(node_->call(VIDIOC_QUERY_EXT_CTRL, &control), "describe the control");
  return control;
}

std::optional<std::string> VideoControl::item(std::uint32_t index) const {
  v4l2_querymenu menu{};
  menu.id = found_.id;
  menu.index = index;
  if (node_->call(VIDIOC_QUERYMENU, &menu) != 0) return std::nullopt;
  return found_.type == V4L2_CTRL_TYPE_MENU ? driver_text(menu.name) : std::to_string(menu.value);
}

std::int64_t VideoControl::get() const {
  return exchange(VIDIOC_G_EXT_CTRLS, 0, "read the control");
}

void VideoControl::set(std::int64_t value) const {
  exchange(VIDIOC_S_EXT_CTRLS, value, "set the control");
}

std::int64_t VideoControl::exchange(unsigned long request, std::int64_t value,
                                    const char* action) const {
  const bool is_wide = found_.type == V4L2_CTRL_TYPE_INTEGER64;
  v4l2_ext_control control{};
  control.id = found_.id;
  if (is_wide) {
    control.value64 = value;
  } else {
    control.value = static_cast<std::int32_t>(value);
  }
  v4l2_ext_controls list{};
  list.count = 1;
  list.controls = &control;
  check_driver(node_->call(request, &list), action);
  if (found_.type == V4L2_CTRL_TYPE_BITMASK) return static_cast<std::uint32_t>(control.value);
  return is_wide ? control.value64 : control.value;
}

}  // namespace cugrab::detail
