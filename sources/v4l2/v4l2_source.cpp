#include "v4l2_source.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <utility>

#include "genicam_source.hpp"
#include "video_discovery.hpp"
#include "video_features.hpp"
#include "video_receiver.hpp"

namespace cugrab::detail {
namespace {

class V4l2Source final : public GenicamSource {
 public:
  V4l2Source(const CameraInfo& info, std::shared_ptr<VideoDevice> device,
             const std::shared_ptr<VideoFeatures>& features)
      : GenicamSource(info.transport, features->xml(), features), device_(std::move(device)) {
    info_ = info;
  }

  [[nodiscard]] Size size() const override { return layout().image.size; }
  [[nodiscard]] PixelFormat format() const override { return layout().image.format; }

  [[nodiscard]] FlowSetInfo flow_set_info() const override {
    FlowSetInfo needs = layout().needs();
    needs.source_memory = device_;
    return needs;
  }

  [[nodiscard]] std::string silence_causes() const override {
    return " Check the sensor's cable and the kernel's log, with 'sudo dmesg'. A driver may also "
           "wait for more buffers than are free.";
  }

  bool probe() override {
    v4l2_capability unused{};
    if (device_->has_failed || device_->node->call(VIDIOC_QUERYCAP, &unused) == ENODEV) mark_lost();
    return !is_lost();
  }

  void throw_if_failed() const override {
    const std::lock_guard lock(device_->mutex);
    if (device_->receiver != nullptr) device_->receiver->throw_if_failed();
  }

  std::vector<std::string> take_warnings() override {
    if (!device_->has_unreported_gap.exchange(false) || Clock::now() < quiet_until_.load())
      return {};
    quiet_until_ = from_now(std::chrono::minutes(1));
    return {fmt::format(
        "frames from camera '{}' may have been lost, and went uncounted, because its timestamps "
        "show a pause that its driver's numbers do not, or those numbers have restarted. Release "
        "frames sooner, use more buffers, or check its cable.",
        info_.id)};
  }

 protected:
  std::unique_ptr<Receiver> make_receiver(const ReceiverRequest& request) override {
    const std::lock_guard lock(device_->mutex);
    for (const std::string& warning : device_->settings.prepare_run()) request.warn(warning);
    quiet_until_ = Clock::time_point();
    return std::make_unique<VideoReceiver>(*device_, request);
  }

 private:
  [[nodiscard]] VideoLayout layout() const {
    const std::lock_guard lock(device_->mutex);
    return device_->settings.layout();
  }

  std::shared_ptr<VideoDevice> device_;
  std::atomic<Clock::time_point> quiet_until_{Clock::time_point()};
};

std::shared_ptr<Source> make_v4l2_source(FoundVideoDevice found, const VideoSystem& system) {
  const auto device =
      std::make_shared<VideoDevice>(std::move(found.node), found.buffer_type, system);
  return std::make_shared<V4l2Source>(found.info, device,
                                      std::make_shared<VideoFeatures>(device, found.info));
}

}  // namespace

OpenedSource open_v4l2(const std::string& path, const std::shared_ptr<VideoSystem>& system) {
  FoundVideoDevice found(*system, path);
  if (!found.node) {
    throw InputError(fmt::format("cannot open camera '{}': {}", path, found.info.problem));
  }
  auto find = [path, system, identity = found.identity]() -> std::shared_ptr<Source> {
    std::vector<std::string> paths = system->paths();
    paths.insert(paths.begin(), path);
    for (const std::string& candidate : paths) {
      FoundVideoDevice again(*system, candidate);
      again.info.id = path;
      if (again.node && again.identity == identity)
        return make_v4l2_source(std::move(again), *system);
    }
    return nullptr;
  };
  return {make_v4l2_source(std::move(found), *system), std::move(find)};
}

OpenedSource open_v4l2(const std::string& path) { return open_v4l2(path, linux_video_system()); }

}  // namespace cugrab::detail
