#include "exposure.hpp"

#include <algorithm>
#include <cmath>

#include "cugrab/internal/format_table.hpp"
#include "shutter.hpp"

namespace cugrab::detail {

double gain_factor(const Registers& registers) {
  return std::pow(10.0, registers.real(Register::gain_db) / 20);
}

float brightness(const Registers& registers) {
  return static_cast<float>(registers.real(Register::exposure_us) / normal_exposure_us *
                            gain_factor(registers));
}

double meter(const ImageView& frame) {
  constexpr int step = 5;  // This step meets every colour of a mosaic and of RGB.
  const bool wide = sample_bytes(frame.format()) > 1;
  const int samples = frame.width() * channels(frame.format());
  double sum = 0;
  double count = 0;
  for (int y = 0; y < frame.height(); y += step) {
    const std::uint8_t* row = frame.row(y);
    for (int at = 0; at < samples; at += step) {
      sum += wide ? row[2 * at] + 256 * row[2 * at + 1] : row[at];
      ++count;
    }
  }
  return sum / count / max_sample(frame.format());
}

void adjust_exposure(Registers& registers, double exposure_us, std::optional<double> level) {
  constexpr double target = 0.4;
  constexpr double tolerance = 0.02;
  constexpr double largest_step = 4;
  constexpr double longest_us = 100'000;
  const auto mode = registers.get<ExposureAuto>(Register::exposure_auto);
  if (mode == ExposureAuto::off) return;

  const double step = level ? std::min(target / std::max(*level, 1e-6), largest_step) : 1;
  const double next_us = std::clamp(exposure_us * step, 1.0, longest_us);
  if (level && std::abs(next_us / exposure_us - 1) > tolerance) {
    registers.set_real(Register::exposure_us, next_us);
  } else if (mode == ExposureAuto::once) {
    registers.set(Register::exposure_auto, ExposureAuto::off);
  }
}

}  // namespace cugrab::detail
