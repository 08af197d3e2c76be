#pragma once

#include <string>

namespace cugrab::app {

/// Returns the text of `--help-stages`. Only a stage's first line starts in the first column, which
/// bash completion relies on.
std::string stages_help();

/// Returns the help of `--pipeline`.
std::string pipeline_help();

}  // namespace cugrab::app
