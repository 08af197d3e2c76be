#pragma once

#include <string>
#include <vector>

#include "commands.hpp"

namespace cugrab::app {

struct IpOptions {
  std::string camera;
  std::string address;
  bool persistent = false;
  bool json = false;
};

struct SimulateOptions {
  std::string address = "127.0.0.1";
  std::vector<std::string> settings;
  bool json = false;
};

Exit set_address(const IpOptions& options);
Exit simulate(const SimulateOptions& options);

}  // namespace cugrab::app
