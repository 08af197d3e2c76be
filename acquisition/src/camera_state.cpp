#include "camera_state.hpp"

#include <fmt/format.h>

#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/limits.hpp"
#include "features.hpp"
#include "text.hpp"

namespace cugrab::detail {
namespace {

/// What lets a kernel use its widest loads. The transports themselves need none.
constexpr std::size_t flow_alignment_bytes = 16;

std::string address_of(ArvGvDevice* device) {
  GInetAddress* address = g_inet_socket_address_get_address(
      G_INET_SOCKET_ADDRESS(arv_gv_device_get_device_address(device)));
  const std::unique_ptr<char, void (*)(gpointer)> text(g_inet_address_to_string(address), g_free);
  return text.get();
}

}  // namespace

CameraState::CameraState(std::string id, Ref<ArvDevice> device, std::unique_ptr<Emulator> emulator)
    : emulator_(std::move(emulator)) {
  const Ref<ArvDevice> owned = std::move(device);  // So that it, too, goes before the emulator.
  Failure failure;
  camera_.reset(arv_camera_new_with_device(owned.get(), failure.out()));
  if (!camera_) {
    throw CameraError(fmt::format("cannot read the description of camera '{}': {}. Restart it.", id,
                                  failure.message()));
  }
  info_.id = std::move(id);
  info_.vendor = text_or_empty(arv_camera_get_vendor_name(camera_.get(), nullptr));
  info_.model = text_or_empty(arv_camera_get_model_name(camera_.get(), nullptr));
  info_.serial = text_or_empty(arv_camera_get_device_serial_number(camera_.get(), nullptr));
  if (ARV_IS_GV_DEVICE(owned.get()) != FALSE) {
    info_.transport = "gige";
    info_.address = address_of(ARV_GV_DEVICE(owned.get()));
    // As root Aravis would take a packet socket, which holds small frames back for milliseconds.
    arv_camera_gv_set_stream_options(camera_.get(), ARV_GV_STREAM_OPTION_PACKET_SOCKET_DISABLED);
  } else if (emulator_) {
    info_.transport = is_live() ? "sim" : "file";
  } else {
    info_.transport = "usb3";
  }
  g_signal_connect(owned.get(), "control-lost", G_CALLBACK(control_lost), this);
}

void CameraState::control_lost(ArvDevice* /*device*/, gpointer self) {
  auto& camera = *static_cast<CameraState*>(self);
  const std::lock_guard lock(camera.lost_mutex_);
  camera.lost_ = true;
  if (camera.lost_listener_) camera.lost_listener_();
}

void CameraState::on_lost(std::function<void()> listener) {
  const std::lock_guard lock(lost_mutex_);
  lost_listener_ = std::move(listener);
  if (lost_ && lost_listener_) lost_listener_();
}

bool CameraState::is_lost() {
  const std::lock_guard lock(lost_mutex_);
  return lost_;
}

void CameraState::Control::set(std::string_view feature, std::string_view value) {
  set_feature(device(), feature, value);
  if (trim(feature) == "AcquisitionMode") camera_.mode_chosen_ = true;
}

std::string CameraState::Control::get(std::string_view feature) const {
  return get_feature(device(), feature);
}

Size CameraState::Control::size() const {
  const std::int64_t width = integer("Width");
  const std::int64_t height = integer("Height");
  require_valid_size("the camera's image", width, height);
  return {static_cast<int>(width), static_cast<int>(height)};
}

PixelFormat CameraState::Control::format() const {
  return static_cast<PixelFormat>(integer("PixelFormat"));
}

FlowSetInfo CameraState::Control::flow_set_info() const {
  const std::int64_t payload = integer("PayloadSize");
  if (payload <= 0) {
    throw CameraError(fmt::format("camera '{}' reports a PayloadSize of {}. Check its image size.",
                                  camera_.info_.id, payload));
  }
  return {{{static_cast<std::size_t>(payload), flow_alignment_bytes}}};
}

Ref<ArvStream> CameraState::Control::open_stream() {
  if (camera_.streaming_) {
    throw InputError(fmt::format(
        "camera '{}' is in use by another Acquisition. Destroy that first.", camera_.info_.id));
  }
  Failure failure;
  Ref<ArvStream> stream(arv_camera_create_stream(aravis(), nullptr, nullptr, failure.out()));
  check(failure, "open a stream");
  if (!stream) throw CameraError(fmt::format("camera '{}' has no stream.", camera_.info_.id));
  if (camera_.emulator_) camera_.emulator_->start(stream.get());
  camera_.streaming_ = true;
  return stream;
}

void CameraState::Control::close_stream(Ref<ArvStream> stream) noexcept {
  stream.reset();
  camera_.streaming_ = false;
}

void CameraState::Control::start() {
  // Another program may have left the camera in single-frame mode. Some have no such feature.
  if (!camera_.mode_chosen_) {
    arv_camera_set_acquisition_mode(aravis(), ARV_ACQUISITION_MODE_CONTINUOUS, nullptr);
  }
  Failure failure;
  arv_camera_start_acquisition(aravis(), failure.out());
  check(failure, "start");
}

void CameraState::Control::stop() noexcept {
  if (camera_.emulator_) camera_.emulator_->stop();
  if (!camera_.is_lost()) arv_camera_stop_acquisition(aravis(), nullptr);
}

std::int64_t CameraState::Control::integer(const char* feature) const {
  Failure failure;
  const std::int64_t value = arv_device_get_integer_feature_value(device(), feature, failure.out());
  check(failure, fmt::format("report its {}", feature));
  return value;
}

void CameraState::Control::check(const Failure& failure, std::string_view action) const {
  if (!failure) return;
  throw CameraError(fmt::format("camera '{}' did not {}: {}. Check its cable and power.",
                                camera_.info_.id, action, failure.message()));
}

}  // namespace cugrab::detail
