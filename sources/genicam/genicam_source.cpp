#include "genicam_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cugrab/internal/limits.hpp"
#include "genicam_chunk_decoder.hpp"
#include "genicam_feature_map.hpp"
#include "pixel_codes.hpp"

namespace cugrab::detail {
namespace {

/// A 3D camera has a PixelFormat for each component. The result is the format of its intensity
/// image, and is empty unless that is sent while ComponentSelector stands on another component.
std::optional<std::int64_t> format_of_intensity(const FeatureMap& features) {
  const Feature* format = features.find("PixelFormat");
  if (format == nullptr) return std::nullopt;
  const std::vector<std::string> selectors = features.selectors_of(*format);
  if (std::count(selectors.begin(), selectors.end(), "ComponentSelector") == 0) return std::nullopt;

  const std::string selected = features.text_of("ComponentSelector");
  const auto select = [&](std::string_view component) {
    return unless_refused([&] { features.at("ComponentSelector").set(component); });
  };
  if (selected == "Intensity" || !select("Intensity")) return std::nullopt;
  std::optional<std::int64_t> code;
  if (features.text_of("ComponentEnable") != "false") {
    unless_refused([&] { code = format->number(); });
  }
  select(selected);
  return code;
}

}  // namespace

GenicamSource::GenicamSource(std::string transport, std::string xml,
                             const std::shared_ptr<Port>& port)
    : xml_(std::move(xml)),
      port_(port),
      features_(std::make_unique<GenicamFeatureMap>(xml_, *port)) {
  info_.transport = std::move(transport);
  read_names();
}

GenicamSource::GenicamSource(std::string transport, std::string xml, std::shared_ptr<Port> port,
                             std::unique_ptr<FeatureMap> features)
    : xml_(std::move(xml)), port_(std::move(port)), features_(std::move(features)) {
  info_.transport = std::move(transport);
  read_names();
}

void GenicamSource::read_names() {
  const RegisterCache::Scope scope(features_->cache());
  info_.vendor = features_->text_of("DeviceVendorName");
  info_.model = features_->text_of("DeviceModelName");
  info_.serial = features_->text_of("DeviceSerialNumber");
  if (info_.serial.empty()) info_.serial = features_->text_of("DeviceID");
}

Size GenicamSource::size() const {
  const std::int64_t width = integer("Width");
  const std::int64_t height = integer("Height");
  require_valid_size("the camera's image", width, height);
  return {static_cast<int>(width), static_cast<int>(height)};
}

PixelFormat GenicamSource::format() const {
  return static_cast<PixelFormat>(integer("PixelFormat"));
}

PixelFormat GenicamSource::format_by_name() const {
  const auto code =
      static_cast<std::uint32_t>(format_of_intensity(features()).value_or(integer("PixelFormat")));
  return (PixelCodes::is_standard(code) ? PixelCodes() : pixel_codes_of(features()))
      .format_of(code);
}

FlowSetInfo GenicamSource::flow_set_info() const {
  // The alignment lets a kernel use its widest loads. The transports themselves need none.
  constexpr std::size_t alignment_bytes = 16;
  const std::int64_t payload = integer("PayloadSize");
  if (payload > 0) return {{{static_cast<std::size_t>(payload), alignment_bytes}}};
  throw InputError(fmt::format(
      "the camera reports a PayloadSize of {}. Check its image size and its components.", payload));
}

std::optional<std::uint64_t> GenicamSource::first_frame_id() const {
  const Feature* first = features_->find("SimFirstId");
  if (first == nullptr) return std::nullopt;
  return first->number();
}

std::shared_ptr<ChunkDecoder> GenicamSource::make_chunk_decoder(
    RegisterReader read_register) const {
  return make_genicam_chunk_decoder(xml_, std::move(read_register), ticks_a_second());
}

std::unique_ptr<Receiver> GenicamSource::open_receiver(const ReceiverRequest& request) {
  if (simulator_) simulator_->prepare();
  // Another program may have left the camera in single-frame mode. Some have no such feature.
  if (!request.was_chosen("AcquisitionMode")) {
    unless_refused([&] { features_->at("AcquisitionMode").set("Continuous"); });
  }
  return make_receiver(request);
}

void GenicamSource::lock_parameters(bool locked) noexcept {
  try {
    if (!is_lost()) features_->at("TLParamsLocked").set_number(locked ? 1 : 0);
  } catch (const std::exception&) {
    return;  // A camera that has gone is noticed at its next use, and one that refuses still runs.
  }
}

void GenicamSource::start() { run_command("AcquisitionStart", "start"); }

void GenicamSource::stop() { run_command("AcquisitionStop", "stop"); }

std::exception_ptr GenicamSource::take_refusal() {
  return simulator_ ? simulator_->take_refusal() : nullptr;
}

void GenicamSource::throw_if_failed() const {
  if (simulator_) simulator_->throw_if_failed();
}

std::vector<std::string> GenicamSource::take_warnings() {
  return simulator_ ? simulator_->take_warnings() : std::vector<std::string>();
}

std::int64_t GenicamSource::integer(const char* feature) const {
  try {
    return features_->at(feature).number();
  } catch (const InputError& refusal) {
    throw CameraError(fmt::format("the camera did not report its {}: {}", feature, refusal.what()));
  }
}

void GenicamSource::run_command(const char* command, const char* action) const {
  try {
    features_->at(command).execute();
  } catch (const InputError& refusal) {
    throw CameraError(fmt::format("the camera did not {}: {} Check its settings, or restart it.",
                                  action, refusal.what()));
  }
}

}  // namespace cugrab::detail
