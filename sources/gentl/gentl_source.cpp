#include "gentl_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/text.hpp"
#include "description_url.hpp"
#include "genicam_source.hpp"
#include "gentl_receiver.hpp"
#include "gentl_search.hpp"

namespace cugrab::detail {
namespace gentl {
namespace {

class GentlSource final : public GenicamSource {
 public:
  GentlSource(const ListedDevice& listed, const std::shared_ptr<DeviceConnection>& camera)
      : GenicamSource("gentl", read_description(*camera), camera), camera_(*camera) {
    // The list's names are those that find the camera again, so they win over its features.
    for (const auto name :
         {&CameraInfo::id, &CameraInfo::vendor, &CameraInfo::model, &CameraInfo::serial}) {
      if (!(listed.info.*name).empty()) info_.*name = listed.info.*name;
    }
    // A program that has crashed leaves the size and format locked.
    lock_parameters(false);
  }

  /// A frame grabber gathers a line-scan camera's lines into buffers of its own height.
  [[nodiscard]] Size size() const override {
    const bool is_line_scan = starts_with(features().text_of("DeviceScanType"), "Line");
    const auto payload =
        is_line_scan || !features().has("Height") ? stream().payload_size() : std::nullopt;
    if (!payload) return GenicamSource::size();
    const std::int64_t width = integer("Width");
    require_valid_size("the camera's line", width, 1);
    const auto pitch = std::max<std::size_t>(
        {row_bytes(static_cast<int>(width), format()), number_of("LinePitch"), 1});
    const auto height = static_cast<std::int64_t>(*payload / pitch);
    require_valid_size("the frame grabber's image", width, height);
    return {static_cast<int>(width), static_cast<int>(height)};
  }

  [[nodiscard]] PixelFormat format() const override { return format_by_name(); }

  [[nodiscard]] FlowSetInfo flow_set_info() const override {
    return room_for(segment_sizes(), stream().alignment());
  }

  [[nodiscard]] bool may_end_frames_early() const override {
    return starts_with(features().text_of("DeviceScanType"), "Line");
  }

  void start() override {
    stream().start();
    GenicamSource::start();
  }

  void stop() override {
    GenicamSource::stop();
    stream().stop();
  }

  bool probe() override {
    if (!is_lost() && !camera_.answers()) mark_lost();
    return !is_lost();
  }

  /// A stream also fails when its camera vanishes, and that camera is waited for.
  void throw_if_failed() const override {
    const std::exception_ptr failure = stream_ ? stream_->failure() : nullptr;
    if (failure && camera_.answers()) std::rethrow_exception(failure);
  }

  [[nodiscard]] std::vector<std::string> take_warnings() override {
    const PixelFormat sent = first_format_.exchange({});
    const PixelFormat stated = stated_format_;
    if (sent == PixelFormat{} || plain_format(sent) == plain_format(stated)) return {};
    return {fmt::format("camera '{}' sends {} frames, though its PixelFormat is {}.", info_.id,
                        to_string(sent), to_string(stated))};
  }

  [[nodiscard]] std::string silence_causes() const override {
    return " Check its cables, and that it streams in its maker's viewer.";
  }

  [[nodiscard]] std::uint64_t ticks_a_second() const override {
    const auto stated =
        ask_number(camera_.api().device_info, camera_.device(), DeviceInfo::tick_rate);
    if (stated.value_or(0) != 0) return *stated;
    // USB3 Vision's timestamps are in nanoseconds.
    return camera_.link() == "U3V" ? std::nano::den : number_of("GevTimestampTickFrequency");
  }

 protected:
  std::unique_ptr<Receiver> make_receiver(const ReceiverRequest& request) override {
    warn_of_watermark(request);
    CameraFacts known = facts();
    stated_format_ = known.image.format;
    first_format_ = PixelFormat{};
    return make_gentl_receiver(stream(), segment_sizes(), std::move(known), request, first_format_);
  }

 private:
  /// The stream is opened on first use, so that a device without one still shows its features.
  [[nodiscard]] DataStream& stream() const { return stream_ ? *stream_ : stream_.emplace(camera_); }

  /// Returns 0 if the camera lacks the feature.
  [[nodiscard]] std::uint64_t number_of(const char* feature) const {
    return std::max<std::int64_t>(parse_integer(features().text_of(feature)).value_or(0), 0);
  }

  [[nodiscard]] std::vector<std::size_t> segment_sizes() const {
    if (std::vector<std::size_t> flows = stream().flow_sizes(); !flows.empty()) return flows;
    if (const std::optional<std::size_t> size = stream().payload_size()) return {*size};
    return {GenicamSource::flow_set_info().flows.front().size_bytes};
  }

  [[nodiscard]] CameraFacts facts() const {
    CameraFacts facts;
    facts.image = {size(), format()};
    const std::uint64_t row = row_bytes(facts.image.size.width, facts.image.format);
    facts.row_padding_bytes =
        static_cast<std::int64_t>(std::max(number_of("LinePitch"), row) - row);
    facts.pixel_codes = pixel_codes_of(features());
    facts.may_end_early = may_end_frames_early();
    facts.sends_chunks = parse_boolean(features().text_of("ChunkModeActive")).value_or(false);
    const std::string link = camera_.link();
    if (link == "GEV") facts.tag_order = ByteOrder::big;
    if (link == "U3V") facts.tag_order = ByteOrder::little;
    facts.ticks_a_second = ticks_a_second();
    return facts;
  }

  void warn_of_watermark(const ReceiverRequest& request) const {
    const auto is_balluff = [](const std::string& vendor) {
      return starts_with(vendor, "Balluff") || starts_with(vendor, "MATRIX VISION");
    };
    if (is_balluff(camera_.producer().text(SystemInfo::vendor)) && !is_balluff(info_.vendor)) {
      request.warn(
          "without a licence, Balluff's producer draws a watermark on other makers' frames. Use "
          "the "
          "camera maker's producer, or open a GigE or USB3 Vision camera without 'gentl:'.");
    }
  }

  DeviceConnection& camera_;  ///< The base class owns it, as its port.
  mutable std::optional<DataStream> stream_;
  std::atomic<PixelFormat> stated_format_{};
  std::atomic<PixelFormat> first_format_{};
};

std::shared_ptr<Source> connect(const ListedDevice& listed) {
  return std::make_shared<GentlSource>(listed, std::make_shared<DeviceConnection>(listed));
}

/// A camera may return under another id, or on another interface.
std::shared_ptr<Source> connect_again(const ListedDevice& before) {
  std::vector<std::string> ignored;
  std::optional<ListedDevice> best;
  for (const ListedDevice& now :
       before.producer->devices(std::chrono::milliseconds(300), ignored)) {
    if (now.info.serial != before.info.serial || now.info.model != before.info.model) continue;
    const bool is_in_place =
        now.device_id == before.device_id && now.interface_id == before.interface_id;
    if (is_in_place || (!best && !now.info.serial.empty())) best = now;
  }
  if (!best) return nullptr;
  best->info.id = before.info.id;
  return connect(*best);
}

}  // namespace
}  // namespace gentl

std::vector<CameraInfo> list_gentl_cameras() {
  std::vector<CameraInfo> cameras;
  for (const gentl::ListedDevice& device : gentl::list_devices()) cameras.push_back(device.info);
  return cameras;
}

OpenedSource open_gentl(std::string_view name) {
  const gentl::ListedDevice listed = gentl::find_device(name);
  return {gentl::connect(listed), [listed] { return gentl::connect_again(listed); }};
}

}  // namespace cugrab::detail
