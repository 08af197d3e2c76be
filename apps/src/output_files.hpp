#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "camera_pipelines.hpp"
#include "commands.hpp"
#include "cugrab/internal/output_name.hpp"

namespace cugrab::app {

/// Says which of the pipeline's outputs one `-o` saves, and where.
struct SavedOutput {
  std::string output;  ///< It is empty for a table of all measurements.
  detail::OutputName name;
  SaveOptions options{};
};

/// Reads the `-o` options for one camera. `%c` becomes the camera's number, and among several
/// cameras a name without `%c` gets "-cam" and the number before its extension. Throws `InputError`
/// if an output is unknown, or if standard output is not free for it.
[[nodiscard]] std::vector<SavedOutput> output_files(const GrabOptions& options,
                                                    const std::vector<CameraPipeline>& pipelines,
                                                    std::size_t camera);

}  // namespace cugrab::app
