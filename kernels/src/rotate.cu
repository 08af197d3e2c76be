#include "cugrab/rotate.hpp"

#include <algorithm>
#include <string>

#include "cugrab/flip.hpp"
#include "passes.hpp"
#include "transpose_kernel.hpp"

namespace cugrab {
namespace detail {
namespace {

/// Describes a rotation as a mirroring of the input, which may be followed by a transposition.
struct Rotation {
  bool mirrors_x;
  bool mirrors_y;
  bool transposes;
};

/// A quarter turn transposes the image, with either the input or the output upside down.
template <int pixel_bytes>
struct QuarterTurn {
  bool is_clockwise;

  void enqueue(const Job& job) const {
    enqueue_pass(TransposeKernel<pixel_bytes>{}, job, is_clockwise ? upside_down(job.in) : job.in,
                 is_clockwise ? job.out : upside_down(job.out));
  }
};

/// A half turn mirrors the rows of the input, which it reads upside down.
struct HalfTurn {
  decltype(Prepared::enqueue) mirror;
  alignas(8) std::array<std::byte, 32> constants;

  void enqueue(Job job) const {
    job.in = upside_down(job.in);
    mirror(constants.data(), job);
  }
};

Prepared prepare_half_turn(const Device& device, const ImageSpec& in) {
  const Prepared flip = plan_of(Flip(device, in, Axis::x)).kernel;
  HalfTurn turn{flip.enqueue, {}};
  std::copy_n(flip.constants.begin(), turn.constants.size(), turn.constants.begin());
  Prepared kernel = prepare_passes(turn, 1);
  kernel.reads_once = flip.reads_once;
  return kernel;
}

ImageSpec rotated_spec(const ImageSpec& in, const Rotation& rotation) {
  const PixelFormat mirrored = shifted_phase(in.format, rotation.mirrors_x ? in.size.width - 1 : 0,
                                             rotation.mirrors_y ? in.size.height - 1 : 0);
  if (!rotation.transposes) return {in.size, mirrored};
  const Size size{in.size.height, in.size.width};
  const FormatTraits format = traits(mirrored);
  if (format.family != Family::bayer) return {size, mirrored};
  const std::string pattern{format.colour_at(0, 0), format.colour_at(0, 1), format.colour_at(1, 0),
                            format.colour_at(1, 1)};
  return {size, format_holding(Family::bayer, format.depth, pattern)};
}

PointMapping rotated_back(Size in, const Rotation& rotation) {
  PointMapping to_input{{}, {}};
  to_input.x[rotation.transposes ? 1 : 0] = rotation.mirrors_x ? -1 : 1;
  to_input.y[rotation.transposes ? 0 : 1] = rotation.mirrors_y ? -1 : 1;
  to_input.x[2] = rotation.mirrors_x ? in.width : 0;
  to_input.y[2] = rotation.mirrors_y ? in.height : 0;
  return to_input;
}

Plan plan_rotate(const Device& device, const ImageSpec& in, int degrees) {
  require_format("rotate", in, {Family::mono, Family::bayer, Family::rgb});
  if (degrees != 90 && degrees != 180 && degrees != 270) {
    throw InputError("rotate takes 90, 180 or 270 degrees, not " + std::to_string(degrees) + ".");
  }
  const Rotation rotation{degrees != 90, degrees != 270, degrees != 180};
  const auto quarter_turn = [&](auto pixel) {
    return prepare_passes(QuarterTurn<decltype(pixel)::bits / 8>{degrees == 90}, 1);
  };
  const Prepared kernel =
      degrees == 180 ? prepare_half_turn(device, in) : by_pixel(in.format, quarter_turn);
  return {rotated_spec(in, rotation), with_mapping(kernel, rotated_back(in.size, rotation))};
}

}  // namespace
}  // namespace detail

Rotate::Rotate(const Device& device, const ImageSpec& in, int degrees)
    : Operation("rotate", device, in, detail::plan_rotate(device, in, degrees)) {}

detail::StageDef detail::rotate_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Rotate>(values.integer("angle"));
  };
  return {"rotate",
          "Turns an image clockwise. Rotating a Bayer image changes its pattern, and the result's "
          "format says so.",
          "Mono, Bayer, RGB",
          Rotate::takes,
          {choice_option("angle", {"90", "180", "270"}, "Sets the angle in degrees.")},
          bind};
}

}  // namespace cugrab
