#include "discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <vector>

#include "cugrab/internal/image_probe.hpp"
#include "cugrab/internal/text.hpp"
#include "emulation/emulators.hpp"
#include "links/gige.hpp"
#include "links/usb.hpp"
#include "recording/reader.hpp"

namespace cugrab {
namespace detail {
namespace {

using Cameras = std::vector<CameraInfo>;

constexpr std::string_view file_prefix = "file:";

std::string choices(const Cameras& cameras) {
  std::string text;
  for (const CameraInfo& camera : cameras) text.append(text.empty() ? "" : ", ").append(camera.id);
  return text;
}

constexpr const char* nothing_connected =
    "Check the camera's power and cable, and for GigE its subnet; or use 'sim', 'sim-gige' or "
    "'file:PATH'.";

/// The cameras in reach, and the one that a name means.
class Survey {
 public:
  explicit Survey(const std::string& name) : usb_(bus_.cameras()) {
    for (const UsbCamera& camera : usb_) all_.push_back(camera.info);
    const auto is_exact = [&](const CameraInfo& camera) {
      return !name.empty() && (name == camera.id || name == camera.serial);
    };
    // A USB camera that is named exactly needs no broadcast.
    if (std::none_of(all_.begin(), all_.end(), is_exact)) {
      const Cameras gige = list_gige_cameras();
      all_.insert(all_.end(), gige.begin(), gige.end());
    }
    std::copy_if(all_.begin(), all_.end(), std::back_inserter(matches_), [&](const auto& camera) {
      return name.empty() || is_exact(camera) || name == camera.model;
    });
    if (matches_.size() > 1) {
      throw InputError(fmt::format("{} cameras {}. Name one of: {}.", matches_.size(),
                                   name.empty() ? "are connected" : "match '" + name + "'",
                                   choices(matches_)));
    }
    name_ = matches_.empty() ? name : matches_.front().id;
  }

  /// Null unless the name means a USB camera.
  [[nodiscard]] const UsbCamera* usb() const {
    const auto found = std::find_if(
        usb_.begin(), usb_.end(), [&](const UsbCamera& camera) { return camera.info.id == name_; });
    return found == usb_.end() ? nullptr : &*found;
  }

  [[nodiscard]] Opened open() const {
    if (const UsbCamera* camera = usb()) return {name_, open_usb(*camera)};
    // Aravis also knows user-defined names and MAC addresses.
    if (!name_.empty() && all_.size() > usb_.size()) {
      if (std::optional<Source> source = open_gige(name_)) return {name_, std::move(*source)};
    }
    throw InputError(why_not_open());
  }

 private:
  [[nodiscard]] std::string why_not_open() const {
    if (!matches_.empty()) {
      return fmt::format(
          "cannot open camera '{}' at {}. Give a network interface an address in its subnet.",
          name_, matches_.front().address);
    }
    if (name_.empty()) return fmt::format("no camera is connected. {}", nothing_connected);
    std::error_code ignored;
    if (std::filesystem::exists(name_, ignored)) {
      return fmt::format("there is no camera '{0}'. For the file, use 'file:{0}'.", name_);
    }
    for (const CameraInfo& camera : all_) {
      if (camera.problem.empty()) continue;
      return fmt::format("camera '{}' was not found, but {}", name_, camera.problem);
    }
    return fmt::format("there is no camera '{}'. {}", name_,
                       all_.empty() ? nothing_connected : "Choose from: " + choices(all_) + ".");
  }

  UsbBus bus_;
  std::vector<UsbCamera> usb_;
  Cameras all_;
  Cameras matches_;
  std::string name_;
};

/// Empty for a name that takes a survey.
std::optional<Source> open_directly(const std::string& name) {
  if (name == "sim") return emulate_in_process(make_simulation());
  if (name == "sim-gige") return emulate_over_loopback(make_simulation());
  if (starts_with(name, file_prefix)) {
    const std::filesystem::path path = name.substr(file_prefix.size());
    if (is_recording(path)) return emulate_in_process(make_replay(path));
    std::error_code ignored;
    const bool is_dump = has_raw_extension(path) && !std::filesystem::is_directory(path, ignored);
    return emulate_in_process(is_dump ? make_raw_dump(path) : make_slide_show(path));
  }
  if (const std::optional<Address> address = parse_address(name)) return open_gige(*address);
  return std::nullopt;
}

void send_reset(Connection& connection) {
  const Feature command = connection.features().at("DeviceReset");
  connection.mark_lost();  // It will not be there to say goodbye to.
  try {
    command.set("");
  } catch (const NoAnswer&) {
    return;  // Many cameras restart before they answer.
  }
}

}  // namespace

Opened open_source(const std::string& name) {
  if (std::optional<Source> source = open_directly(name)) return {name, std::move(*source)};
  return Survey(name).open();
}

}  // namespace detail

std::vector<CameraInfo> list_cameras(std::string_view transport) {
  if (!transport.empty() && transport != "gige" && transport != "usb3") {
    throw InputError(fmt::format("there is no transport '{}'. Choose gige or usb3.", transport));
  }
  std::vector<CameraInfo> cameras;
  if (transport != "usb3") cameras = detail::list_gige_cameras();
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
  if (const std::optional<detail::Source> source = detail::open_directly(std::string(name))) {
    return detail::send_reset(*source->connection);
  }
  const detail::Survey survey{std::string(name)};
  if (const detail::UsbCamera* camera = survey.usb()) return detail::UsbBus::reset(*camera);
  detail::send_reset(*survey.open().source.connection);
}

}  // namespace cugrab
