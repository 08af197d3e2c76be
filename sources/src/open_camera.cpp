#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "aravis_source.hpp"
#include "camera_search.hpp"
#include "cugrab/internal/passwords.hpp"
#include "cugrab/internal/text.hpp"
#include "file_source.hpp"
#include "gentl_source.hpp"
#include "simulators.hpp"
#include "v4l2_source.hpp"
#include "video_sources.hpp"

// These are the functions of cugrab/camera.hpp that must know every kind of source.
namespace cugrab {
namespace detail {
namespace {

/// A kind of source that is known by its name alone. A name that ends in a colon is a prefix.
struct NamedSource {
  std::string_view name;
  OpenedSource (*open)(std::string_view rest);
};

constexpr std::array<NamedSource, 5> named_sources{{
    {"sim", [](std::string_view) { return open_in_process_simulator(); }},
    {"sim-gige", [](std::string_view) { return open_gige_simulator(); }},
    {"file:",
     [](std::string_view path) {
       return is_video_file(path) ? open_video_file(path) : open_file_source(path);
     }},
    {"gst:", open_gstreamer_pipeline},
    {"gentl:", open_gentl},
}};

/// The result is empty for a name that must be searched for.
std::optional<OpenedSource> open_directly(const std::string& name) {
  for (const NamedSource& kind : named_sources) {
    if (ends_with(kind.name, ":") ? starts_with(name, kind.name) : name == kind.name) {
      return kind.open(std::string_view(name).substr(kind.name.size()));
    }
  }
  if (is_rtsp_name(name)) return open_rtsp_stream(name);
  if (name.find("://") != std::string::npos) {
    throw InputError(
        fmt::format("'{}' is no RTSP address. For a stream of another kind, use 'gst:uridecodebin "
                    "uri=ADDRESS'.",
                    without_passwords(name)));
  }
  if (is_v4l2_name(name)) return open_v4l2(name);
  if (const std::optional<Address> address = parse_address(name)) return open_gige(*address);
  return std::nullopt;
}

/// Messages, summaries and recordings all take a camera's name from its id.
std::string shown_name(const std::string& name) {
  return starts_with(name, "file:") ? name : without_passwords(name);
}

void send_reset(Source& source) {
  const Feature& command = source.features().at("DeviceReset");
  source.mark_lost();  // The camera will not be there to be closed.
  try {
    command.set("");
  } catch (const NoAnswer&) {
    return;  // Many cameras restart before they answer.
  }
}

}  // namespace

}  // namespace detail

Camera Camera::open(std::string_view name) {
  const std::string id(name);
  if (std::optional<detail::OpenedSource> opened = detail::open_directly(id)) {
    // Several names may mean one GenTL camera, and its list has the name that means only it.
    const CameraInfo& own = opened->source->info();
    return detail::make_camera(own.transport == "gentl" ? own.id : detail::shown_name(id),
                               std::move(*opened));
  }
  const detail::CameraSearch search(id);
  if (search.is_named_source()) return open(search.id());
  return detail::make_camera(search.id(), search.open());
}

void reset_camera(std::string_view name) {
  if (const std::optional<detail::OpenedSource> source = detail::open_directly(std::string(name))) {
    return detail::send_reset(*source->source);
  }
  const detail::CameraSearch search{std::string(name)};
  if (search.is_named_source()) return reset_camera(search.id());
  if (const detail::UsbCamera* camera = search.usb()) return detail::UsbBus::reset(*camera);
  detail::send_reset(*search.open().source);
}

std::vector<std::string> link_warnings(const std::vector<const Camera*>& cameras) {
  std::vector<detail::LinkUse> uses;
  for (const Camera* camera : cameras) {
    if (camera == nullptr) throw InputError("link_warnings takes cameras, and no null.");
    detail::with_source(*camera, [&](const detail::Source& source) {
      const auto* wired = dynamic_cast<const detail::AravisSource*>(&source);
      if (wired != nullptr) uses.push_back(wired->link_use(camera->info().id));
    });
  }
  return detail::judge_links(uses, detail::KernelLimits::read());
}

}  // namespace cugrab
