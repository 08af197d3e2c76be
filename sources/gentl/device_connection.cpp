#include "device_connection.hpp"

#include <fmt/format.h>

#include <array>

namespace cugrab::detail::gentl {
namespace {

constexpr std::size_t max_probe_bytes = 1024;

}  // namespace

DeviceConnection::DeviceConnection(const ListedDevice& listed)
    : producer_(listed.producer), id_(listed.info.id) {
  // Producers differ in which of the two kinds of access they offer.
  const char* id = listed.device_id.c_str();
  Status status = api().open_device(listed.interface, id, Access::exclusive, &device_);
  if (status != Status::ok && status != Status::in_use) {
    status = api().open_device(listed.interface, id, Access::control, &device_);
  }
  if (status == Status::in_use || status == Status::denied) {
    throw InputError(
        fmt::format("camera '{}' is in use, or access to it is denied: {}. Close the "
                    "program that has it open.",
                    id_, producer_->explain(status)));
  }
  require(status, "open the camera");
  try {
    require(api().camera_port(device_, &port_), "reach the camera's registers");
  } catch (const CameraError&) {
    api().close_device(device_);
    throw;
  }
}

DeviceConnection::~DeviceConnection() { api().close_device(device_); }

std::string DeviceConnection::link() const {
  return ask_text(api().device_info, device_, DeviceInfo::transport);
}

void DeviceConnection::require(Status status, const char* action) const {
  if (status == Status::ok) return;
  throw CameraError(fmt::format("camera '{}': the GenTL producer {} did not {}: {}.", id_,
                                producer_->file().filename().string(), action,
                                producer_->explain(status)));
}

Reply DeviceConnection::read(std::uint64_t address, std::size_t size, void* out) {
  std::size_t done = size;
  const Status status = api().read_port(port_, address, out, &done);
  if (status == Status::ok && probe_size_ == 0 && size <= max_probe_bytes) {
    probe_address_ = address;
    probe_size_ = size;
  }
  return reply_to(status);
}

Reply DeviceConnection::write(std::uint64_t address, std::size_t size, const void* data) {
  return reply_to(api().write_port(port_, address, data, &size));
}

bool DeviceConnection::answers() const {
  std::array<char, max_probe_bytes> bytes{};
  std::size_t size = probe_size_;
  return size == 0 || api().read_port(port_, probe_address_, bytes.data(), &size) == Status::ok;
}

/// Producers give the same errors for a value that is refused and for a camera that has gone.
Reply DeviceConnection::reply_to(Status status) {
  if (status == Status::ok) return Reply::done;
  last_failure_ = producer_->explain(status);
  return answers() ? Reply::refused : Reply::gone;
}

}  // namespace cugrab::detail::gentl
