#include "cugrab/copy.hpp"

#include "copy_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

Plan plan_crop(const ImageSpec& in, const Rect& part) {
  const ImageSpec out = cropped_spec(in, part);
  if (out == in) return plan_copy(in);
  if (dense_pitch(in) == 0 || dense_pitch(out) == 0) {
    throw InputError("cannot crop " + to_string(out.size) + " from a " + to_string(in) +
                     " image: rows would end inside a byte. Unpack it first.");
  }
  return {out, prepare(CopyKernel{out, row_bytes(part.x, in.format), part.y},
                       {Role::crop, nullptr, 0, part})};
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

}  // namespace cugrab
