#include "cugrab/flatfield.hpp"

#include <optional>

#include "checks.hpp"
#include "gather_kernel.hpp"
#include "pixel/correction.hpp"

namespace cugrab {
namespace detail {
namespace {

void tabulate(const ImageSpec& in, const std::optional<ImageView>& dark, const ImageView& flat,
              Correction* table) {
  const int count = channels(in.format);
  const bool is_mosaic = traits(in.format).family == Family::bayer;
  const auto each_sample = [&](const auto& work) {
    Correction* entry = table;
    for (int y = 0; y < in.size.height; ++y) {
      for (int at = 0; at < in.size.width * count; ++at) {
        work(*entry++, at, y, is_mosaic ? y % 2 * 2 + at % 2 : at % count);
      }
    }
  };
  std::array<double, 4> sums{};
  std::array<double, 4> lit{};
  each_sample([&](Correction& entry, int at, int y, int colour) {
    entry.dark = dark ? static_cast<float>(reference_sample(*dark, at, y)) : 0;
    entry.gain = static_cast<float>(reference_sample(flat, at, y)) - entry.dark;
    sums[colour] += entry.gain > 0 ? entry.gain : 0;
    lit[colour] += entry.gain > 0 ? 1 : 0;
  });
  if (lit == std::array<double, 4>{}) {
    throw InputError(
        dark ? "flatfield's flat is nowhere brighter than its dark. Are the two swapped?"
             : "flatfield's flat is black. Take it of an evenly lit surface.");
  }
  each_sample([&](Correction& entry, int /*at*/, int /*y*/, int colour) {
    entry.gain = entry.gain > 0 ? static_cast<float>(sums[colour] / lit[colour] / entry.gain) : 1;
  });
}

Plan plan_flatfield(const Device& device, const ImageSpec& in, const std::optional<ImageView>& dark,
                    const ImageView& flat) {
  require_format("flatfield", in, {Family::mono, Family::bayer, Family::rgb});
  if (dark) require_comparable("flatfield", "dark", *dark, in);
  require_comparable("flatfield", "flat", flat, in);
  const int rows = larger(flat.height(), dark ? dark->height() : 1);
  Prepared kernel = by_pixel(in.format, [&](auto pixel) {
    return prepare_gather(Corrector<decltype(pixel)>{{}, max_sample(in.format), rows - 1},
                          Role::correct);
  });
  const auto samples = static_cast<std::size_t>(in.size.width) * rows * channels(in.format);
  kernel.table = std::make_shared<Buffer>(device, samples * sizeof(Correction), Memory::device);
  tabulate({{in.size.width, rows}, in.format}, dark, flat,
           static_cast<Correction*>(kernel.table->host(Access::write)));
  return {in, kernel};
}

}  // namespace
}  // namespace detail

Flatfield::Flatfield(const Device& device, const ImageSpec& in, const ImageView& dark,
                     const ImageView& flat)
    : Operation("flatfield", device, in, detail::plan_flatfield(device, in, dark, flat)) {}

Flatfield::Flatfield(const Device& device, const ImageSpec& in, const ImageView& flat)
    : Operation("flatfield", device, in, detail::plan_flatfield(device, in, {}, flat)) {}

detail::StageDef detail::flatfield_stage() {
  const auto bind = [](const OptionValues& values) {
    return values.has("dark")
               ? bind_operation<Flatfield>(values.image("dark"), values.image("flat"))
               : bind_operation<Flatfield>(values.image("flat"));
  };
  StageDef stage{
      "flatfield",
      "Corrects uneven light and sensor response. The result is (v - dark) * mean / (flat - dark). "
      "The mean is taken of flat - dark in each colour, so the white balance stays. An "
      "image of one row serves every row, for line-scan cameras.",
      "Mono, Bayer, RGB",
      Flatfield::takes,
      {image_option("dark", "Names an image that was taken without light.").optional(),
       image_option("flat", "Names an image of an evenly lit surface.")},
      bind};
  stage.needs_keywords = true;
  return stage;
}

}  // namespace cugrab
