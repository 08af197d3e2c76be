#include "aravis_source.hpp"

#include <cstring>
#include <utility>

#include "cugrab/internal/text.hpp"
#include "device_port.hpp"
#include "genicam_feature_map.hpp"

namespace cugrab::detail {
namespace {

std::string description_of(ArvDevice* device) {
  std::size_t size = 0;
  const char* text = arv_device_get_genicam_xml(device, &size);
  return {text, strnlen(text, size)};
}

double free_running_rate_hz(const FeatureMap& features) {
  if (features.try_get("TriggerMode") == FeatureValue(std::string("On"))) return 0;
  for (const char* name :
       {"ResultingFrameRate", "AcquisitionResultingFrameRate", "AcquisitionFrameRate"}) {
    if (const std::optional<FeatureValue> rate = features.try_get(name)) {
      return parse_real(to_string(*rate)).value_or(0);
    }
  }
  return 0;
}

}  // namespace

AravisSource::AravisSource(std::string transport, Ref<ArvDevice> device)
    : AravisSource(std::move(transport), device, description_of(device.get()),
                   std::make_shared<DevicePort>(device.get())) {}

AravisSource::AravisSource(std::string transport, Ref<ArvDevice>& device, const std::string& xml,
                           const std::shared_ptr<Port>& port)
    : GenicamSource(
          std::move(transport), xml, port,
          std::make_unique<GenicamFeatureMap>(xml, *port, arv_device_get_genicam(device.get()))),
      device_(std::move(device)) {}

bool AravisSource::may_end_frames_early() const {
  return !starts_with(features().text_of("DeviceScanType"), "Area");
}

LinkUse AravisSource::link_use(const std::string& id) const {
  LinkUse use{info_, shared_link_, flow_set_info().flows.front().size_bytes,
              free_running_rate_hz(features())};
  use.camera.id = id;
  use.camera.link_speed_mbps = link_speed_mbps();
  return use;
}

void AravisSource::stop_abandoned_acquisition() {
  const RegisterCache::Scope scope(features().cache());
  // A camera that is not acquiring may refuse.
  unless_refused([&] { features().at("AcquisitionStop").execute(); });
  lock_parameters(false);
}

std::unique_ptr<Receiver> AravisSource::make_receiver(const ReceiverRequest& request) {
  for (std::string& warning : judge_links({link_use(request.camera_id)}, KernelLimits::read())) {
    request.warnings.push_back(std::move(warning));
  }
  return open_stream_receiver(request);
}

}  // namespace cugrab::detail
