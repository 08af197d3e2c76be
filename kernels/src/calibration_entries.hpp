#pragma once

#include <string>

#include "cugrab/internal/lens_reading.hpp"

namespace cugrab::detail {

[[nodiscard]] std::string plain_entry_name(const std::string& name);

/// Reads YAML, JSON, XML or ROS's ost.txt. Throws an `InputError` that gives only the cause, so
/// that the caller can name the file.
[[nodiscard]] CalibrationEntries parse_calibration(std::string text);

}  // namespace cugrab::detail
