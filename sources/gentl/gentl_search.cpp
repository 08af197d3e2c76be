#include "gentl_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "cugrab/error.hpp"
#include "cugrab/internal/gentl_producers.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/internal/write_log.hpp"

namespace cugrab::detail {
namespace gentl {
namespace {

namespace fs = std::filesystem;
using Devices = std::vector<ListedDevice>;

/// Installers append to the variable again and again, so it often has empty, missing and repeated
/// folders. People also name a producer's file in place of its folder.
std::vector<fs::path> producer_files() {
  const char* variable = std::getenv(gentl_path_variable);
  std::istringstream folders(variable != nullptr ? variable : "");
  std::vector<fs::path> files;
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code ignored;
    std::vector<fs::path> entries(fs::directory_iterator(folder, ignored), {});
    if (fs::is_regular_file(folder, ignored)) entries.emplace_back(folder);
    std::sort(entries.begin(), entries.end());
    for (const fs::path& entry : entries) {
      if (!equal_ignoring_case(entry.extension().string(), ".cti")) continue;
      const fs::path file = fs::weakly_canonical(fs::absolute(entry), ignored);
      if (std::count(files.begin(), files.end(), file) == 0) files.push_back(file);
    }
  }
  return files;
}

bool is_from_own_maker(const ListedDevice& device) {
  const auto first_word = [](const std::string& name) { return name.substr(0, name.find(' ')); };
  return equal_ignoring_case(first_word(device.info.vendor),
                             first_word(device.producer->text(SystemInfo::vendor)));
}

/// Several producers may see one GigE or USB camera. Its own maker's producer is preferred, because
/// others may refuse the camera or draw a watermark on its frames.
void add_unless_listed(ListedDevice device, Devices& devices) {
  const auto same = std::find_if(devices.begin(), devices.end(), [&](const ListedDevice& other) {
    return other.producer != device.producer && !device.info.serial.empty() &&
           other.info.serial == device.info.serial && other.info.model == device.info.model;
  });
  if (same == devices.end()) {
    devices.push_back(std::move(device));
  } else if (is_from_own_maker(device) && !is_from_own_maker(*same)) {
    *same = std::move(device);
  }
}

/// Returns the names that could serve as the camera's id, with the shortest first.
std::array<std::string, 4> possible_ids(const ListedDevice& device) {
  const std::string on_interface = device.interface_id + "/" + device.device_id;
  return {device.device_id, device.info.serial, on_interface,
          device.producer->file().string() + "/" + on_interface};
}

bool is_called(const ListedDevice& device, std::string_view name) {
  const auto ids = possible_ids(device);
  return std::count(ids.begin(), ids.end(), name) > 0;
}

void assign_ids(Devices& devices) {
  for (ListedDevice& device : devices) {
    for (const std::string& id : possible_ids(device)) {
      device.info.id = "gentl:" + id;
      const auto shares_id = [&](const ListedDevice& other) { return is_called(other, id); };
      if (!id.empty() && std::count_if(devices.begin(), devices.end(), shares_id) == 1) break;
    }
  }
}

std::string ids_of(const Devices& devices) {
  std::vector<std::string> ids;
  for (const ListedDevice& device : devices) ids.push_back(device.info.id);
  return fmt::format("{}", fmt::join(ids, ", "));
}

std::string why_none_is_listed() {
  if (!producer_files().empty()) {
    return "no GenTL producer has found a camera. Check its power and cable, and run: cugrab "
           "doctor";
  }
  return fmt::format(
      "there is no GenTL producer. Set {} to the folder that holds the maker's .cti file.",
      gentl_path_variable);
}

}  // namespace

std::vector<ListedDevice> list_devices() {
  Devices devices;
  std::vector<std::string> warnings;
  for (const fs::path& file : producer_files()) {
    try {
      for (ListedDevice& device :
           Producer::load(file)->devices(std::chrono::seconds(1), warnings)) {
        add_unless_listed(std::move(device), devices);
      }
    } catch (const InputError& failure) {
      warnings.push_back(fmt::format("the GenTL producer '{}' cannot be loaded: {}.", file.string(),
                                     failure.what()));
    }
  }
  for (const std::string& warning : warnings) write_log(LogLevel::warning, warning);
  assign_ids(devices);
  return devices;
}

ListedDevice find_device(std::string_view name) {
  const Devices devices = list_devices();
  if (devices.empty()) throw InputError(why_none_is_listed());
  if (name.empty()) return devices.front();

  Devices matches;
  const auto collect = [&](const auto& test) {
    std::copy_if(devices.begin(), devices.end(), std::back_inserter(matches), test);
  };
  collect([&](const ListedDevice& device) { return is_called(device, name); });
  if (matches.empty()) {
    collect(
        [&](const auto& device) { return name == device.info.model || name == device.user_name; });
  }
  if (matches.size() == 1) return matches.front();
  if (matches.empty()) {
    throw InputError(
        fmt::format("there is no camera 'gentl:{}'. Choose from: {}.", name, ids_of(devices)));
  }
  throw InputError(fmt::format("{} cameras match 'gentl:{}'. Name one of: {}.", matches.size(),
                               name, ids_of(matches)));
}

}  // namespace gentl

std::vector<GentlProducerInfo> examine_gentl_producers() {
  using gentl::SystemInfo;
  std::vector<GentlProducerInfo> producers;
  for (const std::filesystem::path& file : gentl::producer_files()) {
    try {
      const auto producer = gentl::Producer::load(file);
      const std::string name =
          fmt::format("{} {} {}", producer->text(SystemInfo::vendor),
                      producer->text(SystemInfo::model), producer->text(SystemInfo::version));
      producers.push_back({file, std::string(trim(name)), {}});
    } catch (const InputError& failure) {
      producers.push_back({file, {}, failure.what()});
    }
  }
  return producers;
}

}  // namespace cugrab::detail
