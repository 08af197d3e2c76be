#include "producer.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <type_traits>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/shared_library.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail::gentl {
namespace {

Api find_functions(const std::filesystem::path& file) {
  std::string reason;
  const SharedLibrary library = SharedLibrary::open({file}, &reason);
  if (!library) {
    const std::string own_name = file.string() + ": ";
    throw InputError(starts_with(reason, own_name) ? reason.substr(own_name.size()) : reason);
  }
  const auto find = [&](auto& function) {
    function.address =
        library.find<std::remove_pointer_t<decltype(function.address)>>(function.name);
    return function.address != nullptr;
  };
  const auto find_optional = [&](auto&... functions) { (find(functions), ...); };
  const auto find_required = [&](auto&... functions) {
    ((find(functions) ? void() : throw InputError(fmt::format("it lacks {}", functions.name))),
     ...);
  };

  Api api;
  find_required(api.init, api.open_system, api.find_interfaces, api.count_interfaces,
                api.interface_id, api.open_interface, api.find_devices, api.count_devices,
                api.device_id, api.open_device, api.close_device, api.camera_port, api.read_port,
                api.write_port, api.stream_id, api.open_stream, api.start_stream, api.stop_stream,
                api.flush_stream, api.close_stream, api.announce, api.queue, api.revoke,
                api.register_event, api.wait_for_event);
  find_optional(api.close, api.system_info, api.last_error, api.close_system, api.close_interface,
                api.listed_device_info, api.device_info, api.count_urls, api.url_info,
                api.first_url, api.stream_info, api.count_flows, api.flow_info, api.announce_flows,
                api.buffer_info, api.count_parts, api.part_info, api.segment_info, api.list_chunks,
                api.unregister_event, api.interrupt_wait);
  return api;
}

struct LoadedProducers {
  std::mutex mutex;
  std::condition_variable closed;
  /// An entry whose pointer has expired belongs to a producer that is being closed.
  std::map<std::filesystem::path, std::weak_ptr<Producer>> by_file;
};

bool is_taken(std::optional<std::uint64_t> access) {
  const auto status = static_cast<AccessStatus>(access.value_or(0));
  return status == AccessStatus::read_only || status == AccessStatus::none ||
         status == AccessStatus::busy;
}

}  // namespace

std::shared_ptr<Producer> Producer::load(const std::filesystem::path& file) {
  // Each producer shares this table, so a camera in a static variable can outlive this pointer.
  static const auto loaded = std::make_shared<LoadedProducers>();
  std::unique_lock lock(loaded->mutex);
  while (loaded->by_file.count(file) != 0) {
    if (std::shared_ptr<Producer> open = loaded->by_file[file].lock()) return open;
    loaded->closed.wait(lock);
  }
  const std::shared_ptr<Producer> producer(new Producer(file),
                                           [table = loaded, file](Producer* last) {
                                             const std::lock_guard closing(table->mutex);
                                             std::default_delete<Producer>()(last);
                                             table->by_file.erase(file);
                                             table->closed.notify_all();
                                           });
  loaded->by_file[file] = producer;
  return producer;
}

Producer::Producer(std::filesystem::path file)
    : file_(std::move(file)), api_(find_functions(file_)) {
  const Status status = api_.init();
  if (status == Status::in_use) throw InputError("another library in this program is using it");
  require(status, api_.init.name);
  try {
    require(api_.open_system(&system_), api_.open_system.name);
  } catch (const InputError&) {
    api_.close();
    throw;
  }
}

Producer::~Producer() {
  for (const auto& [id, interface] : interfaces_) api_.close_interface(interface);
  api_.close_system(system_);
  api_.close();
}

std::vector<ListedDevice> Producer::devices(std::chrono::milliseconds patience,
                                            std::vector<std::string>& warnings) {
  const auto attempt = [&](const std::string& subject, const auto& step) {
    try {
      step();
    } catch (const InputError& failure) {
      warnings.push_back(fmt::format("the GenTL producer '{}' cannot search {}: {}.",
                                     file_.string(), subject, failure.what()));
    }
  };

  const std::lock_guard lock(mutex_);
  std::uint32_t count = 0;
  attempt("for interfaces", [&] {
    std::uint8_t has_changed = 0;
    require(api_.find_interfaces(system_, &has_changed, patience.count()),
            api_.find_interfaces.name);
    require(api_.count_interfaces(system_, &count), api_.count_interfaces.name);
  });
  std::vector<ListedDevice> devices;
  for (std::uint32_t index = 0; index < count; ++index) {
    const std::string id = get_text(api_.interface_id, system_, index);
    attempt(fmt::format("its interface '{}'", id), [&] { add_devices(id, patience, devices); });
  }
  return devices;
}

void Producer::add_devices(const std::string& interface_id, std::chrono::milliseconds patience,
                           std::vector<ListedDevice>& devices) {
  if (interfaces_.count(interface_id) == 0) {
    Handle opened = nullptr;
    const Status status = api_.open_interface(system_, interface_id.c_str(), &opened);
    if (status == Status::in_use) throw InputError("another program is using it");
    require(status, api_.open_interface.name);
    interfaces_[interface_id] = opened;
  }
  Handle interface = interfaces_[interface_id];
  std::uint8_t has_changed = 0;
  // A search that has used up its time has still found the cameras that answered.
  const Status searched = api_.find_devices(interface, &has_changed, patience.count());
  if (searched != Status::timeout) require(searched, api_.find_devices.name);
  std::uint32_t count = 0;
  require(api_.count_devices(interface, &count), api_.count_devices.name);

  for (std::uint32_t index = 0; index < count; ++index) {
    const std::string id = get_text(api_.device_id, interface, index);
    const auto ask = [&](DeviceInfo what) {
      return ask_text(api_.listed_device_info, interface, id.c_str(), what);
    };
    CameraInfo info{
        {}, ask(DeviceInfo::vendor), ask(DeviceInfo::model), ask(DeviceInfo::serial), "gentl", {}};
    if (is_taken(ask_number<std::int32_t>(api_.listed_device_info, interface, id.c_str(),
                                          DeviceInfo::access_status))) {
      info.problem = fmt::format(
          "the GenTL camera '{}' is in use by another program, or cannot be reached.", id);
    }
    devices.push_back(
        {shared_from_this(), interface, interface_id, id, ask(DeviceInfo::user_name), info});
  }
}

std::string Producer::explain(Status status) const {
  Status last = Status::ok;
  const std::string text = get_text(api_.last_error, &last);
  const std::string code = fmt::format("GenTL error {}", static_cast<int>(status));
  return last == status && !trim(text).empty() ? fmt::format("{} ({})", trim(text), code) : code;
}

void Producer::require(Status status, const char* function) const {
  if (status != Status::ok) throw InputError(fmt::format("{} gave {}", function, explain(status)));
}

}  // namespace cugrab::detail::gentl
