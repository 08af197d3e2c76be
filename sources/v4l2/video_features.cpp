#include "video_features.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "cugrab/internal/wire.hpp"
#include "video_receiver.hpp"

namespace cugrab::detail {
namespace {

using Field = Description::Live::Field;
using Whole = std::int64_t;

constexpr auto before_start = Description::Settable::before_start;
/// Each feature has this much of the address space.
constexpr std::uint64_t feature_bytes = 0x10000;

VideoFeature side_feature(VideoSettings& settings, VideoSettings::Side side) {
  return {side == VideoSettings::width ? "Width" : "Height",
          "Unless the other side is set too, it follows to a size that the camera has.",
          FeatureType::integer,
          {[&settings, side] { return settings.side(side); },
           [&settings, side](Whole pixels) { settings.set_side(side, pixels); },
           [&settings, side] { return settings.side_range(side); }},
          "px",
          before_start};
}

VideoFeature format_feature(VideoSettings& settings) {
  std::vector<std::string> names;
  for (const FourccFormat& format : video_formats()) {
    if (names.empty() || names.back() != format.name()) names.push_back(format.name());
  }
  const auto get = [&settings, names] {
    const FourccFormat* format = find_video_format(settings.current().fourcc);
    return std::find(names.begin(), names.end(), format != nullptr ? format->name() : "") -
           names.begin();
  };
  const auto set = [&settings, names](Whole index) {
    settings.set_format(settings.offered(names.at(index)));
  };
  VideoFeature feature{"PixelFormat",
                       "MJPEG gives RGB8 frames, and planar YUV gives Mono8 planes.",
                       FeatureType::choice,
                       {get, set},
                       {},
                       before_start};
  feature.choices = Description::numbered(names);
  feature.offers = [&settings](const std::string& name) { return settings.offered(name) != 0; };
  return feature;
}

VideoCategory image_features(VideoSettings& settings) {
  return {"ImageFormatControl",
          {format_feature(settings),
           side_feature(settings, VideoSettings::width),
           side_feature(settings, VideoSettings::height),
           {"RowAlignment",
            "The driver is asked to start each row at a multiple of this many bytes.",
            FeatureType::integer,
            {[&] { return settings.row_alignment(); },
             [&](Whole bytes) { settings.set_row_alignment(bytes); },
             [] {
               return SettingRange<Whole>{1, 4096};
             }},
            "B",
            before_start},
           {"LinePitch",
            "The distance between rows in the driver's buffers.",
            FeatureType::integer,
            {[&] { return Whole{settings.current().planes[0].pitch_bytes}; }},
            "B"},
           {"SampleShift",
            "How far left the driver puts samples of 10 to 14 bits. At -1, the board decides.",
            FeatureType::integer,
            {[&] { return Whole{settings.sample_shift}; },
             [&](Whole bits) { settings.sample_shift = static_cast<int>(bits); },
             [] {
               return SettingRange<Whole>{-1, 6};
             }},
            "bit",
            before_start}}};
}

VideoCategory acquisition_features(VideoDevice& device) {
  const auto command = [&](const char* name, void (*action)(VideoReceiver&)) {
    const auto run = [&device, action](Whole /*value*/) {
      if (device.receiver == nullptr) throw InputError("no acquisition is running");
      action(*device.receiver);
    };
    return VideoFeature{name, "An acquisition runs this.", FeatureType::command, {nullptr, run}};
  };
  VideoCategory category{"AcquisitionControl",
                         {command("AcquisitionStart", [](VideoReceiver& own) { own.start(); }),
                          command("AcquisitionStop", [](VideoReceiver& own) { own.stop(); })}};
  VideoSettings& settings = device.settings;
  if (!settings.rate_hz()) return category;
  VideoFeature rate{"AcquisitionFrameRate",
                    "The rates on offer depend on the size and the format.",
                    FeatureType::real,
                    {},
                    "Hz"};
  rate.real = {[&] { return settings.rate_hz().value_or(0); },
               [&](double hz) { settings.set_rate(hz); }, [&] { return settings.rate_range(); }};
  category.features.push_back(std::move(rate));
  return category;
}

VideoCategory transport_features(VideoDevice& device) {
  const auto payload_bytes = [&] {
    Whole bytes = 0;
    for (const FlowInfo& flow : device.settings.layout().needs().flows) {
      bytes += static_cast<Whole>(flow.size_bytes);
    }
    return bytes;
  };
  VideoFeature method{
      "CaptureMethod",
      "Auto tries user pointers, then the driver's buffers, and then copies. The "
      "other choices start further down that list.",
      FeatureType::choice,
      {[&] { return static_cast<Whole>(device.first_method); },
       [&](Whole index) { device.first_method = static_cast<CaptureMethod>(index); }},
      {},
      before_start};
  method.choices = Description::numbered({"Auto", "DriverBuffers", "Copy"});
  return {"TransportLayerControl",
          {{"PayloadSize", "What a frame needs.", FeatureType::integer, {payload_bytes}, "B"},
           std::move(method)}};
}

template <class Number>
Number read_field(const VideoFeature::Access<Number>& access, Field field) {
  if (field == Field::value) return access.get ? access.get() : 0;
  using Limits = std::numeric_limits<Number>;
  const auto range =
      access.range ? access.range() : SettingRange<Number>{Limits::lowest(), Limits::max()};
  if (field == Field::step) return range.step;
  return field == Field::minimum ? range.low : range.high;
}

template <class To, class From>
To same_bits(From value) {
  To result{};
  std::memcpy(&result, &value, sizeof result);
  return result;
}

}  // namespace

VideoFeatures::VideoFeatures(std::shared_ptr<VideoDevice> device, const CameraInfo& info)
    : device_(std::move(device)) {
  description_.begin_category("DeviceControl");
  description_.add_constant({"DeviceVendorName", "The maker, or else the driver."},
                            Description::escaped(info.vendor));
  description_.add_constant({"DeviceModelName", "The model."}, Description::escaped(info.model));
  if (!info.serial.empty()) {
    description_.add_constant({"DeviceSerialNumber", "The serial number."},
                              Description::escaped(info.serial));
  }

  std::vector<VideoCategory> categories{image_features(device_->settings),
                                        acquisition_features(*device_),
                                        transport_features(*device_)};
  add_control_features(*device_, categories);
  for (VideoCategory& category : categories) {
    description_.begin_category(category.name);
    for (VideoFeature& feature : category.features) {
      description_.add_live(
          {feature.name, Description::escaped(feature.tooltip), feature.settable},
          {feature.type, features_.size() * feature_bytes, feature.integer.get || feature.real.get,
           feature.integer.set || feature.real.set, feature.unit, feature.choices});
      features_.push_back(std::move(feature));
    }
  }
}

template <class Action>
Reply VideoFeatures::serve(std::uint64_t address, std::size_t size, const Action& action) {
  last_failure_.clear();
  if (size != Registers::cell_bytes || address / feature_bytes >= features_.size()) {
    return Reply::refused;
  }
  try {
    const std::lock_guard lock(device_->mutex);
    action(features_[address / feature_bytes], static_cast<Field>(address % feature_bytes / size));
    return Reply::done;
  } catch (const NoAnswer&) {
    return Reply::gone;
  } catch (const std::exception& error) {
    last_failure_ = error.what();
    if (!last_failure_.empty() && last_failure_.back() == '.') last_failure_.pop_back();
    return Reply::refused;
  }
}

Reply VideoFeatures::read(std::uint64_t address, std::size_t size, void* out) {
  return serve(address, size, [&](const VideoFeature& feature, Field field) {
    Writer result(static_cast<std::uint8_t*>(out));
    if (field >= Field::first_choice) {
      const auto index =
          static_cast<std::size_t>(field) - static_cast<std::size_t>(Field::first_choice);
      result.put(!feature.offers || feature.offers(feature.choices.at(index).first), size);
    } else if (field == Field::is_locked) {
      result.put(feature.is_locked && feature.is_locked(), size);
    } else if (feature.type == FeatureType::real) {
      result.put(same_bits<std::uint64_t>(read_field(feature.real, field)), size);
    } else {
      result.put(read_field(feature.integer, field), size);
    }
  });
}

Reply VideoFeatures::write(std::uint64_t address, std::size_t size, const void* data) {
  return serve(address, size, [&](const VideoFeature& feature, Field field) {
    if (field != Field::value) throw InputError("it is read-only");
    const auto bits = load<std::uint64_t>(static_cast<const std::uint8_t*>(data));
    feature.type == FeatureType::real ? feature.real.set(same_bits<double>(bits))
                                      : feature.integer.set(static_cast<Whole>(bits));
  });
}

}  // namespace cugrab::detail
