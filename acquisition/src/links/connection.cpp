#include "connection.hpp"

#include <fmt/format.h>

#include <utility>

#include "cugrab/internal/limits.hpp"

namespace cugrab::detail {
namespace {

/// What lets a kernel use its widest loads. The transports themselves need none.
constexpr std::size_t flow_alignment_bytes = 16;

}  // namespace

Connection::Connection(Ref<ArvDevice> device, std::string transport)
    : device_(std::move(device)), features_(arv_device_get_genicam(device_.get())) {
  const auto text = [&](const char* name) {
    return to_string(try_get(name).value_or(FeatureValue()));
  };
  info_.vendor = text("DeviceVendorName");
  info_.model = text("DeviceModelName");
  info_.serial = text(features_.find("DeviceSerialNumber") ? "DeviceSerialNumber" : "DeviceID");
  info_.transport = std::move(transport);
}

std::string Connection::xml() const {
  std::size_t size = 0;
  const char* text = arv_device_get_genicam_xml(device(), &size);
  return {text, strnlen(text, size)};
}

Size Connection::size() const {
  const std::int64_t width = integer("Width");
  const std::int64_t height = integer("Height");
  if (info_.transport == "file" && (width == 0 || height == 0)) {
    throw InputError(
        "a raw dump has no header. Set its Width, Height and PixelFormat, as in --set Width=1920.");
  }
  require_valid_size("the camera's image", width, height);
  return {static_cast<int>(width), static_cast<int>(height)};
}

PixelFormat Connection::format() const { return static_cast<PixelFormat>(integer("PixelFormat")); }

FlowSetInfo Connection::flow_set_info() const {
  const std::int64_t payload = integer("PayloadSize");
  if (payload > 0) return {{{static_cast<std::size_t>(payload), flow_alignment_bytes}}};
  throw InputError(fmt::format(
      "the camera reports a PayloadSize of {}. Check its image size and its components.", payload));
}

std::optional<FeatureValue> Connection::try_get(std::string_view feature) const {
  std::optional<FeatureValue> value;
  unless_refused([&] {
    if (const std::optional<Feature> found = features_.find(feature)) value = found->value();
  });
  return value;
}

Ref<ArvStream> Connection::create_stream(ArvDevice* device) {
  Failure failure;
  Ref<ArvStream> stream(arv_device_create_stream(device, nullptr, nullptr, failure.out()));
  check(failure, "open a stream");
  if (!stream) throw CameraError("the camera has no stream.");
  return stream;
}

std::int64_t Connection::integer(const char* feature) const {
  Failure failure;
  const std::int64_t value = arv_device_get_integer_feature_value(device(), feature, failure.out());
  check(failure, fmt::format("report its {}", feature));
  return value;
}

}  // namespace cugrab::detail
