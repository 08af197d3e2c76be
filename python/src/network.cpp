#include "bindings.hpp"
#include "cugrab/camera_address.hpp"
#include "cugrab/simulator_server.hpp"

namespace cugrab::python {

void bind_network(nb::module_& module) {
  using namespace nb::literals;
  using Features = decltype(SimulatorServerOptions::features);
  nb::class_<SimulatorServer>(module, "SimulatorServer")
      .def_static(
          "open",
          [](const std::string& address, const Features& features) {
            return share<SimulatorServer>(SimulatorServerOptions{address, features});
          },
          "address"_a, "features"_a, nb::call_guard<WithoutGil>())
      .def("info", [](const SimulatorServer& server) { return camera_fields(server.info()); });

  module.def(
      "set_camera_address",
      [](const std::string& camera, const std::string& address, bool persistent) {
        return camera_fields(without_gil([&] {
          return set_camera_address(
              camera, address,
              persistent ? AddressLifetime::persistent : AddressLifetime::temporary);
        }));
      },
      "camera"_a, "address"_a, "persistent"_a);
}

}  // namespace cugrab::python
