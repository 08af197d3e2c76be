#include "cugrab/copy.hpp"

#include "copy_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

Plan plan_crop(const ImageSpec& in, const Rect& part) {
  const ImageSpec out = cropped_spec(in, part);
  if (out == in) return plan_copy(in);
  // In a format without a name, a pixel's position is known only if each pixel is one word.
  const int bits = bits_per_pixel(in.format);
  if (bit_depth(in.format) == 0 && bits != 8 && bits != 16 && bits != 32) {
    throw InputError("cannot crop a " + to_string(in) +
                     " image: cugrab does not know that format. Set another PixelFormat.");
  }
  if (dense_pitch(in) == 0 || dense_pitch(out) == 0) {
    throw InputError("cannot crop " + to_string(out.size) + " from a " + to_string(in) +
                     " image: rows would end inside a byte. Unpack it first.");
  }
  const CopyKernel kernel{out, row_bytes(part.x, in.format), part.y};
  const PointMapping to_input{{1, 0, static_cast<double>(part.x)},
                              {0, 1, static_cast<double>(part.y)}};
  return {out,
          with_halo(with_mapping(prepare(kernel, {Role::crop, nullptr, 0, part}), to_input), 0)};
}

}  // namespace

Plan plan_copy(const ImageSpec& in) {
  require_valid_size("the image", in.size.width, in.size.height);
  return {in, prepare(CopyKernel{in}, {Role::copy})};
}

}  // namespace detail

Copy::Copy(const Device& device, const ImageSpec& in)
    : Operation("copy", device, in, detail::plan_copy(in)) {}

Crop::Crop(const Device& device, const ImageSpec& in, const Rect& part)
    : Operation("crop", device, in, detail::plan_crop(in, part)) {}

detail::StageDef detail::crop_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Crop>(Rect{values.integer("x"), values.integer("y"),
                                     values.integer("width"), values.integer("height")});
  };
  StageDef stage{"crop",
                 "Keeps a region of interest. Cropping a Bayer image can change its pattern, and "
                 "the result's format says so.",
                 "Any",
                 Crop::takes,
                 {integer_option("x", "Sets the region's left edge.").by_default("0"),
                  integer_option("y", "Sets the region's top edge.").by_default("0"),
                  integer_option("width", "Sets the region's width.").such_as("640"),
                  integer_option("height", "Sets the region's height.").such_as("480")},
                 bind};
  stage.needs_keywords = true;
  return stage;
}

}  // namespace cugrab
