#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "cugrab/buffer.hpp"
#include "cugrab/image_view.hpp"

// These types describe a prepared kernel to its launcher and to the pipeline's planner. They are no
// part of the public interface.
namespace cugrab::detail {

struct Job;

/// The part that an operation can play in a fused kernel.
enum class Role {
  none,      ///< The operation cannot be fused.
  copy,      ///< The operation changes nothing.
  map,       ///< The operation is a `PixelMap`.
  correct,   ///< A sampler calls `apply` on each pixel with that pixel's `Entry` from its table.
  formula,   ///< A sampler reads only its own pixel, and is worth compiling even by itself.
  repair,    ///< A sampler reads its own pixel, and reads the neighbours for only a few pixels.
  window,    ///< The operation is a `Window`.
  resample,  ///< The operation is any other sampler.
  crop,
  flip_x,
  flip_y,
};

/// Says whether a map applies one function to every sample. A costly function treats a sample
/// beyond the format's depth as the largest sample, so its results can be looked up in a table.
enum class Curve { none, cheap, costly };

/// What the generator of fused kernels needs to know about an operation.
struct Fusion {
  Role role = Role::none;
  /// Returns the C++ name of the arithmetic's type. The constants start with that arithmetic.
  std::string (*type_name)(const void* constants) = nullptr;
  /// This is how often a map repeats for each pixel, or a window's radius, or a resampler's number
  /// of taps along an axis.
  int reach = 0;
  /// This is the region that a crop keeps, or the region in which a resampler puts the picture.
  Rect part{};
  Curve curve = Curve::none;
};

/// An option's value under its name in the text form, such as "r" for a balance's red gain.
struct NamedOption {
  const char* name = nullptr;
  double number = 0;
  const char* word = nullptr;  ///< Unless this is null, it is the value in place of `number`.
};

using NamedOptions = std::array<NamedOption, 4>;

/// Maps a point of an operation's result to the same point of its input. Coordinates run from the
/// image's top left corner, as a `Box`'s do. The default is the identity.
struct PointMapping {
  std::array<double, 3> x{1, 0, 0};  ///< The input's x is x[0] * x + x[1] * y + x[2].
  std::array<double, 3> y{0, 1, 0};  ///< The input's y is y[0] * x + y[1] * y + y[2].
  std::array<double, 3> w{0, 0, 1};  ///< In a perspective, both are divided by this third sum.

  [[nodiscard]] constexpr std::array<double, 2> operator()(double at_x, double at_y) const {
    const double divisor = w[0] * at_x + w[1] * at_y + w[2];
    return {(x[0] * at_x + x[1] * at_y + x[2]) / divisor,
            (y[0] * at_x + y[1] * at_y + y[2]) / divisor};
  }

  /// Returns the mapping that applies `first`, and then this mapping.
  [[nodiscard]] PointMapping after(const PointMapping& first) const {
    const auto times = [&](const std::array<double, 3>& row) {
      std::array<double, 3> product{};
      for (std::size_t i = 0; i < 3; ++i) {
        product[i] = row[0] * first.x[i] + row[1] * first.y[i] + row[2] * first.w[i];
      }
      return product;
    };
    return {times(x), times(y), times(w)};
  }

  /// Returns whether the operation mirrors or turns the image.
  [[nodiscard]] bool reorients() const { return x[0] <= 0 || y[1] <= 0 || x[1] != 0 || y[0] != 0; }

  friend bool operator==(const PointMapping& a, const PointMapping& b) {
    return a.x == b.x && a.y == b.y && a.w == b.w;
  }
  friend bool operator!=(const PointMapping& a, const PointMapping& b) { return !(a == b); }
};

/// Marks an operation that is right only for images with the geometry of its lens calibration.
struct LensUse {
  /// This is the optical centre, if the calibration does not state its images' size. A pipeline
  /// uses it to tell whether the calibration is for the operation's input or for the whole frame.
  std::optional<std::array<double, 2>> centre;
};

/// Says where the points of a stage's input lie in the camera's frame.
struct FrameTrace {
  PointMapping to_frame;
  Size frame;
};

/// A kernel with its constants.
struct Prepared {
  using Constants = std::array<std::byte, 272>;

  void (*enqueue)(const void* constants, const Job& job) = nullptr;
  alignas(8) Constants constants{};
  std::shared_ptr<Buffer> table;  ///< Holds constants that are too large for a kernel's arguments.
  bool reads_once = true;
  Fusion fusion;
  /// An operation lists its options here if several of them can change in a pipeline. Changing one
  /// option by text then keeps the other options, also in a stage that was made in C++.
  NamedOptions options{};
  /// A pipeline maps detected boxes back through this. If it is empty, the pipeline warns.
  std::optional<PointMapping> to_input{};
  std::optional<LensUse> lens{};
  /// The result's rows down to any row need the input's rows down to where `to_input` maps that
  /// row, and this many more. If this is empty, the kernel needs the whole input.
  std::optional<int> halo_rows{};
  /// This is set if the kernel is right only where the sensor's 2x2 blocks are unmoved.
  bool needs_sensor_blocks = false;
  /// A run enqueues this many passes. A CUDA graph can change a pass, but not add or remove one.
  int passes = 1;
  /// Each run needs this much scratch memory, for the results between its passes.
  std::size_t workspace_bytes = 0;
  /// A kernel that reports positions has this function, through which a pipeline makes it report
  /// them in the camera's frame.
  void (*set_trace)(void* constants, const FrameTrace& trace) = nullptr;
};

/// The size and format of an operation's result, and the kernel that computes the result.
struct Plan {
  ImageSpec output;
  Prepared kernel;
};

}  // namespace cugrab::detail
