#include "cugrab/simulator_server.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cugrab/internal/process_mark.hpp"
#include "cugrab/internal/text.hpp"
#include "genicam_feature_map.hpp"
#include "gige_server.hpp"
#include "gvsp_sender.hpp"
#include "subnet.hpp"

namespace cugrab {
namespace detail {
namespace {

NetworkInterface interface_to_serve(const std::string& text) {
  const std::optional<Address> address = parse_address(text);
  const std::optional<NetworkInterface> network = interface_with(address.value_or(0));
  if (network && !why_unassignable(network->address, network->netmask)) return *network;
  std::vector<std::string> choices;
  for (const NetworkInterface& own : network_interfaces()) {
    if (own.address != 0) {
      choices.push_back(fmt::format("{} ({})", address_text(own.address), own.name));
    }
  }
  throw InputError(
      fmt::format("the simulator needs one of this machine's IPv4 addresses, and '{}' is none. {}",
                  abridged(text),
                  choices.empty() ? "Bring an interface up."
                                  : fmt::format("Choose from: {}.", fmt::join(choices, ", "))));
}

void apply_start_settings(const SimulatorServerOptions& options, VirtualCamera& camera,
                          Port& registers) {
  const GenicamFeatureMap features(camera.xml(), registers);
  for (const auto& [name, value] : options.features) {
    const Feature& feature = features.at(name);
    if (feature.type() == FeatureType::command) {
      throw InputError(fmt::format(
          "{} is a command, and no setting to start with. A client can run it.", feature.name()));
    }
    try {
      feature.set(value);
    } catch (const InputError&) {
      if (const std::exception_ptr reason = camera.take_refusal()) std::rethrow_exception(reason);
      throw;
    }
  }
  camera.prepare();
}

}  // namespace
}  // namespace detail

SimulatorServer::SimulatorServer(const SimulatorServerOptions& options) {
  using detail::GigeServer;
  using detail::VirtualCamera;
  GigeServer::Publication publication{detail::interface_to_serve(options.address),
                                      [options](VirtualCamera& camera, detail::Port& registers) {
                                        detail::apply_start_settings(options, camera, registers);
                                      }};
  const auto make_sender = [](VirtualCamera& camera, detail::Address own) {
    return std::make_unique<detail::GvspSender>(camera, own);
  };
  const std::shared_ptr<const GigeServer> server(
      new GigeServer(make_sender, std::move(publication)), detail::DeleteUnlessInherited());
  info_.vendor = "cugrab";
  info_.model = "Simulator";
  info_.serial = server->serial();
  info_.id = fmt::format("{}-{}-{}", info_.vendor, info_.model, info_.serial);
  info_.transport = "gige";
  info_.address = detail::address_text(server->address());
  server_ = server;
}

}  // namespace cugrab
