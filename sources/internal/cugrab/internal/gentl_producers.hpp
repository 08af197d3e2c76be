#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cugrab::detail {

/// The environment variable that lists the folders of GenTL producers, separated by colons.
constexpr const char* gentl_path_variable = "GENICAM_GENTL64_PATH";

struct GentlProducerInfo {
  std::filesystem::path file;
  std::string name;     ///< This has the producer's maker, model and version.
  std::string failure;  ///< This says why the producer cannot be loaded, and is otherwise empty.
};

/// Tries to load each producer. It searches for no cameras.
[[nodiscard]] std::vector<GentlProducerInfo> examine_gentl_producers();

}  // namespace cugrab::detail
