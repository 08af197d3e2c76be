#pragma once

#include <optional>

#include "registers.hpp"

namespace cugrab::detail {

enum class ExposureAuto { off, once, continuous };

/// Returns the factor of Gain.
[[nodiscard]] double gain_factor(const Registers& registers);
/// Returns the factor of ExposureTime and Gain together, which is 1 at their defaults.
[[nodiscard]] float brightness(const Registers& registers);

/// Returns the mean of a grid of samples of a Mono, Bayer or RGB frame, from 0 to 1.
[[nodiscard]] double meter(const ImageView& frame);

/// Takes one step of ExposureAuto after a frame that had this exposure and this mean level. A test
/// pattern has no level, and leaves the exposure as it is.
void adjust_exposure(Registers& registers, double exposure_us, std::optional<double> level);

}  // namespace cugrab::detail
