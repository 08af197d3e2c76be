#pragma once

#include <string>

#include "aravis.hpp"
#include "cugrab/camera.hpp"

namespace cugrab::detail {

struct OpenDevice {
  Ref<ArvDevice> device;
  std::string id;
};

/// Takes control of a GigE Vision or USB3 Vision camera; with an empty name, of the only one.
/// An IPv4 address is contacted directly, and any other name by discovery.
[[nodiscard]] OpenDevice open_device(const std::string& name);

}  // namespace cugrab::detail
