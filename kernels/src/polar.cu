#include "cugrab/polar.hpp"

#include "launch.hpp"
#include "pixel/angle.hpp"

#ifdef __CUDACC__
#include "sample_runs.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

/// The samples of one block, behind the polarisers at 0, 45, 90 and 135 degrees.
struct PolarBlock {
  int at[4];

  template <class Sample, class Row>
  static CUGRAB_HOST_DEVICE PolarBlock of(const Row& upper, const Row& lower, int x) {
    return {{lower.template get<Sample>(2 * x + 1), upper.template get<Sample>(2 * x + 1),
             upper.template get<Sample>(2 * x), lower.template get<Sample>(2 * x)}};
  }

  [[nodiscard]] CUGRAB_HOST_DEVICE int sum() const { return at[0] + at[1] + at[2] + at[3]; }
  [[nodiscard]] CUGRAB_HOST_DEVICE float s1() const { return static_cast<float>(at[0] - at[2]); }
  [[nodiscard]] CUGRAB_HOST_DEVICE float s2() const { return static_cast<float>(at[1] - at[3]); }
};

/// Calls `write(quarter, result)` for each picture of the output, where `result` computes one pixel
/// of that picture from its block.
template <class Sample, class Write>
CUGRAB_HOST_DEVICE void each_polar_picture(PolarOutput output, const Write& write) {
  if (output == PolarOutput::dolp) {
    write(0, [](const PolarBlock& b) {
      return 2 * sqrtf(b.s1() * b.s1() + b.s2() * b.s2()) / static_cast<float>(larger(b.sum(), 1));
    });
  } else if (output == PolarOutput::aolp) {
    write(0, [](const PolarBlock& b) { return angle_of(b.s1(), b.s2()) / 2; });
  } else if (output == PolarOutput::intensity) {
    write(0, [](const PolarBlock& b) { return static_cast<Sample>((b.sum() + 2) >> 2); });
  } else {
    CUGRAB_UNROLL
    for (int i = 0; i < 4; ++i) {
      write(i, [i](const PolarBlock& b) { return static_cast<Sample>(b.at[i]); });
    }
  }
}

CUGRAB_HOST_DEVICE Plane quarter_of(const Planes& planes, int quarter, int sample_bytes) {
  const int width = planes.in.width / 2;
  return {
      planes.out.row(quarter / 2 * (planes.out.height / 2)) + quarter % 2 * width * sample_bytes,
      planes.out.pitch, width, planes.in.height / 2};
}

#ifdef __CUDACC__

constexpr int polar_threads = 256;

/// A thread reads four blocks.
template <class Sample>
__global__ void polar_kernel(const Planes planes, PolarOutput output) {
  const Plane& in = planes.in;
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * 4;
  const int y = planes.band_top + static_cast<int>(blockIdx.y);
  if (x >= in.width / 2) return;
  const bool is_whole = is_whole_run<Sample, 8>(in, 2 * x, in.width);
  const auto upper = load_samples<Sample, 8>(in.row(2 * y), 2 * x, in.width, is_whole);
  const auto lower = load_samples<Sample, 8>(in.row(2 * y + 1), 2 * x, in.width, is_whole);
  each_polar_picture<Sample>(output, [&](int quarter, const auto& result) {
    using Result = decltype(result(PolarBlock{}));
    SampleRun<Result, 4> run{};
#pragma unroll
    for (int i = 0; i < 4; ++i) run.put(i, result(PolarBlock::of<Sample>(upper, lower, i)));
    const Plane out = quarter_of(planes, quarter, sizeof(Result));
    store_samples<Result, 4>(out.row(y), x, out.width, is_whole_run<Result, 4>(out, x, out.width),
                             run);
  });
}

#endif

template <class Sample>
struct PolarKernel {
  static constexpr bool reads_once = true;

  PolarOutput output;

  void run_on_cpu(const Planes& planes) const {
    for (int y = planes.band_top; y < end_row(planes); ++y) {
      const RowBytes upper{planes.in.row(2 * y)};
      const RowBytes lower{planes.in.row(2 * y + 1)};
      each_polar_picture<Sample>(output, [&](int quarter, const auto& result) {
        const Plane picture = quarter_of(planes, quarter, sizeof result(PolarBlock{}));
        std::uint8_t* __restrict out = picture.row(y);
        for (int x = 0; x < picture.width; ++x) {
          store_sample(out, x, result(PolarBlock::of<Sample>(upper, lower, x)));
        }
      });
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    const dim3 grid(divide_up(job.in.width / 2, 4 * polar_threads), end_row(job) - job.band_top);
    launch(polar_kernel<Sample>, job, grid, polar_threads, static_cast<const Planes&>(job), output);
  }
#endif

 private:
  static int end_row(const Planes& planes) {
    return smaller(planes.band_limit, planes.in.height / 2);
  }
};

Plan plan_polar(const ImageSpec& in, PolarOutput output) {
  // The usual advice, to demosaic or convert first, would mix the angles.
  const Family family = traits(in.format).family;
  if (family != Family::mono && family != Family::unknown && family != Family::real) {
    throw InputError("polar takes a polarised sensor's raw samples as Mono, not " +
                     to_string(in.format) + ". Choose the camera's polarised pixel format.");
  }
  require_format("polar", in, {Family::mono});
  if (in.size.width < 2 || in.size.height < 2) {
    throw InputError("polar needs 2x2 pixels to see every angle, not " + to_string(in.size) + ".");
  }
  Prepared kernel = by_sample(
      in.format, [&](auto sample) { return prepare(PolarKernel<decltype(sample)>{output}); });
  kernel.needs_sensor_blocks = true;
  const Size half{in.size.width / 2, in.size.height / 2};
  if (output == PolarOutput::angles)
    return {{{2 * half.width, 2 * half.height}, in.format}, kernel};
  return {{half, output == PolarOutput::intensity ? in.format : PixelFormat::mono32f},
          with_halo(with_mapping(kernel, {{2, 0, 0}, {0, 2, 0}}), 0)};
}

}  // namespace
}  // namespace detail

Polar::Polar(const Device& device, const ImageSpec& in, PolarOutput output)
    : Operation("polar", device, in, detail::plan_polar(in, output)) {}

detail::StageDef detail::polar_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Polar>(values.choice<PolarOutput>("output"));
  };
  return {
      "polar",
      "Reads a polarised sensor, and gives one pixel for each 2x2 block of angles.",
      "Mono",
      Polar::takes,
      {choice_option(
          "output", {"dolp", "aolp", "intensity", "angles"},
          "The degree of linear polarisation, dolp, and its angle in radians, aolp, are floats. "
          "The intensity is the block's mean. With angles, the pictures at 0 and 45 degrees "
          "lie above those at 90 and 135 degrees in one image.")},
      bind};
}

}  // namespace cugrab
