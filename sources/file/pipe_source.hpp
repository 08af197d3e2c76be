#pragma once

#include <filesystem>

#include "cugrab/internal/source.hpp"

namespace cugrab::detail {

/// Opens a pipe of frames without a header, whose size and format the user sets. `path` is as for
/// `InputPipe`. Throws `InputError`.
[[nodiscard]] OpenedSource open_pipe_source(const std::filesystem::path& path);

}  // namespace cugrab::detail
