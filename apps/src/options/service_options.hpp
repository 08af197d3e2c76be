#pragma once

#include <CLI/CLI.hpp>

#include "../commands.hpp"

namespace cugrab::app {

/// Adds `--timeout` and `--status-interval`.
void add_watching(CLI::App& command, ServiceOptions& options);

/// Adds `--config` to each command that sets up a camera. Call it when they have all been added.
void add_config_files(CLI::App& app);

}  // namespace cugrab::app
