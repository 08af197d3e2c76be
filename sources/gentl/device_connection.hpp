#pragma once

#include <atomic>
#include <memory>
#include <string>

#include "cugrab/internal/port.hpp"
#include "producer.hpp"

namespace cugrab::detail::gentl {

/// Holds a producer's camera open, and reads and writes the camera's registers.
class DeviceConnection final : public Port {
 public:
  /// Throws `InputError` if the camera is in use, and `CameraError` for any other failure.
  explicit DeviceConnection(const ListedDevice& listed);
  ~DeviceConnection() override;

  [[nodiscard]] const Producer& producer() const noexcept { return *producer_; }
  [[nodiscard]] const Api& api() const noexcept { return producer_->api(); }
  [[nodiscard]] Handle device() const noexcept { return device_; }
  [[nodiscard]] Handle port() const noexcept { return port_; }
  /// Returns GenTL's name for the camera's link, such as "GEV", "U3V" or "CXP".
  [[nodiscard]] std::string link() const;

  /// Throws a `CameraError` that says what the producer has failed to do, unless the status is ok.
  void require(Status status, const char* action) const;

  [[nodiscard]] Reply read(std::uint64_t address, std::size_t size, void* out) override;
  [[nodiscard]] Reply write(std::uint64_t address, std::size_t size, const void* data) override;
  [[nodiscard]] std::string last_failure() const override { return last_failure_; }

  /// Reads again the first register that was read. It is safe from any thread.
  [[nodiscard]] bool answers() const;

 private:
  [[nodiscard]] Reply reply_to(Status status);

  std::shared_ptr<Producer> producer_;
  std::string id_;
  Handle device_ = nullptr;
  Handle port_ = nullptr;
  std::string last_failure_;
  std::uint64_t probe_address_ = 0;
  std::atomic<std::size_t> probe_size_{0};
};

}  // namespace cugrab::detail::gentl
