#pragma once

#include <string>
#include <vector>

#include "connection.hpp"
#include "udp_socket.hpp"

// GigE Vision cameras. Opening throws `InputError` if the camera is absent or in use.
namespace cugrab::detail {

/// Broadcasts on every interface, and takes about a second.
[[nodiscard]] std::vector<CameraInfo> list_gige_cameras();

/// Where a camera that has vanished is looked for.
enum class Search { same_address, every_network };

[[nodiscard]] Source open_gige(Address address, Search search = Search::every_network);

/// By a name that the last listing has seen: an id, a user-defined name or a MAC address. Empty if
/// there is no such camera.
[[nodiscard]] std::optional<Source> open_gige(const std::string& name);

}  // namespace cugrab::detail
