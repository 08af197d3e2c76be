#include "cugrab/camera.hpp"

#include <fmt/format.h>

#include <utility>

#include "camera_state.hpp"
#include "discovery.hpp"
#include "emulation/emulator.hpp"

namespace cugrab {
namespace {

using Control = detail::CameraState::Control;

std::unique_ptr<detail::Emulator> emulator_for(std::string_view name) {
  constexpr std::string_view file_prefix = "file:";
  if (name == "sim") return detail::emulate_in_process(detail::make_simulation());
  if (name == "sim-gige") return detail::emulate_over_loopback(detail::make_simulation());
  if (name.substr(0, file_prefix.size()) == file_prefix) {
    return detail::emulate_in_process(detail::make_slide_show(name.substr(file_prefix.size())));
  }
  return nullptr;
}

}  // namespace

Camera Camera::open(std::string_view name) {
  std::unique_ptr<detail::Emulator> emulator = emulator_for(name);
  detail::OpenDevice opened = emulator ? detail::OpenDevice{emulator->connect(), std::string(name)}
                                       : detail::open_device(std::string(name));
  return Camera(std::make_shared<detail::CameraState>(
      std::move(opened.id), std::move(opened.device), std::move(emulator)));
}

const CameraInfo& Camera::info() const noexcept { return state_->info(); }

bool Camera::is_live() const noexcept { return state_->is_live(); }

Size Camera::size() const { return Control(*state_).size(); }

PixelFormat Camera::format() const { return Control(*state_).format(); }

FlowSetInfo Camera::flow_set_info() const { return Control(*state_).flow_set_info(); }

void Camera::set(std::string_view feature, std::string_view value) {
  Control(*state_).set(feature, value);
}

void Camera::set_real(std::string_view feature, double value) {
  set(feature, fmt::format("{}", value));
}

std::string Camera::get(std::string_view feature) const { return Control(*state_).get(feature); }

}  // namespace cugrab
