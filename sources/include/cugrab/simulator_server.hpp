#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cugrab/camera.hpp"

namespace cugrab {

struct SimulatorServerOptions {
  /// It is one of this machine's IPv4 addresses, or any address from 127.0.0.1 up. The camera
  /// answers only on the interface of this address, and derives its serial number from it.
  std::string address = "127.0.0.1";
  /// These features are set in order, from text as in `Camera::set`. The camera starts with them
  /// again after a simulated power cut.
  std::vector<std::pair<std::string, std::string>> features{};
};

/// Serves the camera "sim-gige" to any GigE Vision client, on threads of its own, until it is
/// destroyed. What goes wrong meanwhile, such as a damaged image file, goes to the log.
class SimulatorServer {
 public:
  /// Clients can connect as soon as this returns. Throws `InputError` if a feature is wrong, or if
  /// the address is not this machine's or already has a simulator.
  explicit SimulatorServer(const SimulatorServerOptions& options = {});

  SimulatorServer(SimulatorServer&&) noexcept = default;
  SimulatorServer& operator=(SimulatorServer&&) noexcept = default;
  SimulatorServer(const SimulatorServer&) = delete;
  SimulatorServer& operator=(const SimulatorServer&) = delete;
  ~SimulatorServer() = default;

  /// Describes the camera as `list_cameras` lists it at the start.
  [[nodiscard]] const CameraInfo& info() const noexcept { return info_; }

 private:
  CameraInfo info_;
  std::shared_ptr<const void> server_;
};

}  // namespace cugrab
