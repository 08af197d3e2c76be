#include "sensor_flaws.hpp"

#include <algorithm>
#include <map>

#include "chance.hpp"
#include "cugrab/internal/format_table.hpp"
#include "exposure.hpp"
#include "sensor.hpp"

namespace cugrab::detail {
namespace {

/// Sums four uniform numbers, which is close to a normal distribution with a deviation of 1.
float bell_shaped(std::uint64_t bits) {
  const auto sum = static_cast<int>((bits & 0xFFFFU) + (bits >> 16U & 0xFFFFU) +
                                    (bits >> 32U & 0xFFFFU) + (bits >> 48U));
  return static_cast<float>(sum - 2 * 0xFFFF) * (1.7320508F / 0x10000);
}

/// Returns the sensitivities of a row's samples, which repeat after a pair of RGB pixels at most.
std::array<float, 6> responses_in_row(const FormatTraits& format, int y, float cast) {
  std::array<float, 6> responses{};
  for (int i = 0; i < 6; ++i) {
    char colour = 'G';
    if (format.family == Family::bayer) colour = format.colour_at(i, y);
    if (format.family == Family::rgb) colour = format.order[i % 3];
    const float change = colour == 'R' ? cast : -cast;
    responses[i] = colour == 'G' ? 1 : 1 + change;
  }
  return responses;
}

}  // namespace

void SensorFlaws::describe(Description& description) {
  constexpr std::int64_t most_bad_pixels = 100'000;
  Description& d = description;
  d.begin_category("SimulatedSensor");
  d.add_real({"SimNoise", "The noise's standard deviation at 0 dB, as a share of full scale."},
             Register::noise, {0, 0, 1});
  d.add_real({"SimBlackLevel", "The share of full scale that is added to every sample."},
             Register::black_level, {0, 0, 1});
  d.add_real({"SimVignetting", "The share of the light that is lost in the corners."},
             Register::vignetting, {0, 0, 1});
  d.add_real({"SimColourCast", "Multiplies red by 1 plus this, and blue by 1 minus this."},
             Register::colour_cast, {0, -1, 1});
  d.add_integer({"SimHotPixels", "How many pixels are too bright, even in the dark."},
                Register::hot_pixels, {0, 0, most_bad_pixels});
  d.add_integer({"SimDeadPixels", "How many pixels see no light."}, Register::dead_pixels,
                {0, 0, most_bad_pixels});
}

bool SensorFlaws::any_in(const Registers& registers) {
  for (const Register flaw :
       {Register::noise, Register::black_level, Register::vignetting, Register::colour_cast}) {
    if (registers.real(flaw) != 0) return true;
  }
  return registers.get(Register::hot_pixels) > 0 || registers.get(Register::dead_pixels) > 0;
}

void SensorFlaws::prepare(const Registers& registers) {
  const std::uint64_t seed = registers.get(Register::seed);
  const std::uint64_t pixels = registers.get(Register::width) * registers.get(Register::height);
  const std::uint64_t hot = registers.get(Register::hot_pixels);
  const std::uint64_t dead = registers.get(Register::dead_pixels);
  const std::array wanted{seed, pixels, hot, dead};
  if (wanted == settings_) return;

  std::map<std::uint64_t, float> leaks;
  const auto place_more = [&](Register kind, std::uint64_t total) {
    const std::uint64_t state = scramble(seed, Registers::address(kind));
    for (std::uint64_t draw = 0; leaks.size() < std::min(total, pixels); ++draw) {
      const double leak = kind == Register::hot_pixels ? 0.2 + 0.6 * chance({state, draw}) : 0;
      leaks.emplace(scramble(state, draw) % pixels, static_cast<float>(leak));
    }
  };
  place_more(Register::hot_pixels, hot);
  place_more(Register::dead_pixels, hot + dead);
  bad_pixels_.clear();
  for (const auto& [place, leak] : leaks) bad_pixels_.push_back({place, leak});
  settings_ = wanted;
}

void SensorFlaws::read_out(const Registers& registers, std::uint64_t frame_index,
                           const ImageView& light, const ImageView& frame) const {
  const auto real = [&](Register at) { return static_cast<float>(registers.real(at)); };
  const FormatTraits format = traits(frame.format());
  const int count = channels(frame.format());
  const float exposure = brightness(registers);
  const float black = real(Register::black_level);
  const float noise = real(Register::noise) * static_cast<float>(gain_factor(registers));
  const float centre_x = static_cast<float>(frame.width() - 1) / 2;
  const float centre_y = static_cast<float>(frame.height() - 1) / 2;
  const float falloff =
      real(Register::vignetting) / std::max(centre_x * centre_x + centre_y * centre_y, 0.25F);
  std::uint64_t noise_key = scramble(scramble(0, registers.get(Register::seed)), frame_index);
  auto bad = bad_pixels_.begin();
  std::uint64_t place = 0;

  for (int y = 0; y < frame.height(); ++y) {
    const std::array responses = responses_in_row(format, y, real(Register::colour_cast));
    const float down = static_cast<float>(y) - centre_y;
    const auto* in = light.row<std::uint16_t>(y);
    std::uint8_t* out = frame.row(y);
    for (int x = 0; x < frame.width(); ++x, ++place) {
      const float across = static_cast<float>(x) - centre_x;
      float share = (1 - falloff * (across * across + down * down)) * (1.0F / UINT16_MAX);
      float leak = 0;
      if (bad != bad_pixels_.end() && bad->place == place) {
        leak = (bad++)->leak;
        if (leak == 0) share = 0;
      }
      for (int channel = 0; channel < count; ++channel) {
        const float seen = static_cast<float>(*in++) * share * responses[x % 2 * count + channel];
        const float error = noise > 0 ? noise * bell_shaped(scramble(noise_key++, 0)) : 0;
        out = put_sample((seen + leak) * exposure + black + error, format.depth, out);
      }
    }
  }
}

}  // namespace cugrab::detail
