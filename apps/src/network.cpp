#include "network.hpp"

#include <fmt/format.h>

#include <thread>

#include "camera_json.hpp"
#include "camera_setup.hpp"
#include "console.hpp"
#include "cugrab/camera_address.hpp"
#include "cugrab/simulator_server.hpp"
#include "interrupt.hpp"

namespace cugrab::app {

Exit set_address(const IpOptions& options) {
  const CameraInfo camera = set_camera_address(
      options.camera, options.address,
      options.persistent ? AddressLifetime::persistent : AddressLifetime::temporary);
  if (options.json) {
    print_json(listed_json(camera));
  } else {
    print_result(fmt::format("Camera '{}' is at {}{}\n", printable(camera.id), options.address,
                             options.persistent ? ", and will start with that address."
                                                : " until it restarts. To keep that address, add "
                                                  "--persistent."));
  }
  if (!camera.problem.empty()) complain("warning: " + camera.problem);
  return Exit::done;
}

Exit simulate(const SimulateOptions& options) {
  SimulatorServerOptions served{options.address};
  for (const std::string& setting : options.settings) {
    served.features.emplace_back(split_setting(setting));
  }
  const Interrupt interrupt;
  const SimulatorServer server(served);
  const CameraInfo& camera = server.info();
  if (options.json) {
    print_json(listed_json(camera));
  } else {
    print_result(
        fmt::format("Serving camera '{}' at {}. Ctrl-C stops it.\n", camera.id, camera.address));
  }
  while (!interrupt.requested()) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return Exit::done;
}

}  // namespace cugrab::app
