#include "h264_encoder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gst/app/gstappsink.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <vector>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/write_log.hpp"

namespace cugrab::detail {
namespace {

constexpr const char* usual_encoders = "nvv4l2h264enc,nvh264enc,x264enc,openh264enc";

bool is_hardware_encoder(const std::string& name) {
  const GstOwner<GstElementFactory> factory(GST(gst_element_factory_find)(name.c_str()));
  const char* kind = GST(gst_element_factory_get_metadata)(factory.get(), "klass");
  return starts_with(name, "nv") ||
         (kind != nullptr && std::string_view(kind).find("Hardware") != std::string_view::npos);
}

void try_encoder(const std::string& name, const VideoOptions& options, YuvPictures& pictures) {
  ElementChain chain;
  append_encoder(chain, name, options, pictures.format());
  GstElement* sink = chain.append("appsink", {{"sync", "false"}, {"async", "false"}});
  chain.start(pictures.caps());
  const Size size = pictures.format().size;
  std::vector<std::uint8_t> black(dense_bytes({size, PixelFormat::mono8}));
  GstMiniOwner<GstBuffer> picture = pictures.convert({black.data(), size, PixelFormat::mono8});
  BufferTimes().stamp(picture.get(), {}, pictures.format());
  chain.push(std::move(picture));
  // The sink ends its stream only when its sample has been taken.
  g_object_set(sink, "wait-on-eos", FALSE, nullptr);
  chain.finish(std::chrono::seconds(20));
  if (!GstMiniOwner<GstSample>(GST(gst_app_sink_try_pull_sample)(GST_APP_SINK(sink), 0))) {
    throw ChainError("it encodes nothing");
  }
}

}  // namespace

EncoderChoice choose_encoder(const VideoOptions& options, YuvPictures& pictures) {
  const bool is_named = !options.encoder.empty();
  std::istringstream names(is_named ? options.encoder : usual_encoders);
  std::vector<std::string> reasons;
  for (std::string name; std::getline(names, name, ',');) {
    name = std::string(trim(name));
    if (!has_element(name.c_str())) {
      if (is_named) reasons.push_back(fmt::format("GStreamer has no '{}'", abridged(name)));
      continue;
    }
    try {
      try_encoder(name, options, pictures);
    } catch (const ChainError& error) {
      reasons.push_back(fmt::format("{}: {}", name, error.what()));
      continue;
    }
    if (!reasons.empty()) {
      write_log(LogLevel::info,
                fmt::format("encoding with {} ({}).", name, fmt::join(reasons, "; ")));
    }
    return {name, is_hardware_encoder(name)};
  }
  throw InputError(fmt::format(
      "no H.264 encoder works for {} ({}). For x264enc or openh264enc, run: sudo apt-get install "
      "gstreamer1.0-plugins-ugly gstreamer1.0-plugins-bad",
      to_string(pictures.format().size),
      reasons.empty() ? "none is installed" : fmt::format("{}", fmt::join(reasons, "; "))));
}

void append_encoder(ElementChain& chain, const std::string& name, const VideoOptions& options,
                    const VideoFormat& format) {
  const double usual_kbps = 0.15e-3 * format.size.width * format.size.height * format.rate_hz;
  const int kbps =
      options.bitrate_kbps.value_or(static_cast<int>(std::clamp(usual_kbps, 5e2, 1e5)));
  const std::string kilobits = std::to_string(kbps);
  const std::string bits = kilobits + "000";
  const std::string group = std::to_string(std::lround(std::clamp(format.rate_hz, 10.0, 250.0)));

  // No encoder may look ahead: the frames that it holds would be late in a stream, and would be
  // missing from the file after a crash.
  if (name == "nvv4l2h264enc") {
    // A Jetson has the first converter, and DeepStream on a desktop has the second.
    const char* converter = has_element("nvvidconv") ? "nvvidconv" : "nvvideoconvert";
    if (!has_element(converter)) throw ChainError("it needs nvvidconv");
    chain.append(converter);
    chain.append("capsfilter", {{"caps", "video/x-raw(memory:NVMM),format=NV12"}});
    chain.append("nvv4l2h264enc", {{"bitrate", bits},
                                   {"iframeinterval", group},
                                   {"idrinterval", group},
                                   {"insert-sps-pps", "true"},
                                   {"insert-vui", "true"}});
  } else if (name == "x264enc") {
    chain.append("x264enc", {{"speed-preset", "superfast"},
                             {"tune", "zerolatency"},
                             {"key-int-max", group},
                             {"pass", options.bitrate_kbps ? "cbr" : "qual"},
                             {"quantizer", "21"},
                             {"bitrate", kilobits},
                             {"vbv-buf-capacity", options.bitrate_kbps ? "600" : "0"}});
  } else if (name == "openh264enc") {
    chain.append("openh264enc", {{"bitrate", bits}, {"gop-size", group}});
  } else {
    chain.append("videoconvert");
    if (name == "nvh264enc") {
      chain.append("nvh264enc",
                   {{"bitrate", kilobits}, {"gop-size", group}, {"zerolatency", "true"}});
    } else if (options.bitrate_kbps) {
      throw ChainError("the unit of its bit rate is not known, so leave the bit rate out");
    } else {
      chain.append(name.c_str());
    }
  }
  chain.append("h264parse", {{"config-interval", "-1"}});
}

void BufferTimes::stamp(GstBuffer* buffer, std::chrono::nanoseconds time,
                        const VideoFormat& format) {
  constexpr std::chrono::microseconds least_step(25);
  std::chrono::nanoseconds duration = from_seconds(1 / format.rate_hz);
  if (last_) {
    time = std::max(time, *last_ + least_step);
    duration = std::min(duration, time - *last_);
  }
  last_ = time;
  buffer->pts = time.count();
  buffer->duration = duration.count();
}

}  // namespace cugrab::detail
