#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "aravis_source.hpp"
#include "camera_search.hpp"
#include "cugrab/internal/text.hpp"
#include "file_source.hpp"
#include "simulators.hpp"
#include "v4l2_source.hpp"

// These are the functions of cugrab/camera.hpp that must know every kind of source.
namespace cugrab {
namespace detail {
namespace {

/// A kind of source that is known by its name alone. A name that ends in a colon is a prefix.
struct NamedSource {
  std::string_view name;
  OpenedSource (*open)(std::string_view rest);
};

constexpr std::array<NamedSource, 3> named_sources{{
    {"sim", [](std::string_view) { return open_in_process_simulator(); }},
    {"sim-gige", [](std::string_view) { return open_gige_simulator(); }},
    {"file:", [](std::string_view path) { return open_file_source(path); }},
}};

/// The result is empty for a name that must be searched for.
std::optional<OpenedSource> open_directly(const std::string& name) {
  for (const NamedSource& kind : named_sources) {
    if (ends_with(kind.name, ":") ? starts_with(name, kind.name) : name == kind.name) {
      return kind.open(std::string_view(name).substr(kind.name.size()));
    }
  }
  if (is_v4l2_name(name)) return open_v4l2(name);
  if (const std::optional<Address> address = parse_address(name)) return open_gige(*address);
  return std::nullopt;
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
    return detail::make_camera(id, std::move(*opened));
  }
  const detail::CameraSearch search(id);
  return detail::make_camera(search.id(), search.open());
}

std::vector<CameraInfo> list_cameras(std::string_view transport) {
  if (!transport.empty() && transport != "gige" && transport != "usb3") {
    throw InputError(fmt::format("there is no transport '{}'. Choose gige or usb3.", transport));
  }
  std::vector<CameraInfo> cameras;
  if (transport != "usb3") {
    for (const detail::GigeCamera& camera : detail::discover_gige_cameras()) {
      cameras.push_back(camera.info);
    }
  }
  if (transport != "gige") {
    for (const detail::UsbCamera& camera : detail::UsbBus().cameras()) {
      cameras.push_back(camera.info);
    }
  }
  std::sort(cameras.begin(), cameras.end(),
            [](const auto& a, const auto& b) { return a.id < b.id; });
  return cameras;
}

void reset_camera(std::string_view name) {
  if (const std::optional<detail::OpenedSource> source = detail::open_directly(std::string(name))) {
    return detail::send_reset(*source->source);
  }
  const detail::CameraSearch search{std::string(name)};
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
