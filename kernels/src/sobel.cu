#include <algorithm>

#include "cugrab/sobel.hpp"
#include "prepare.hpp"
#include "sobel_math.hpp"

#ifdef __CUDACC__
#include "sobel_gpu_math.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

template <class Sample, class NormType>
void sobel_row(const std::uint8_t* __restrict above, const std::uint8_t* __restrict here,
               const std::uint8_t* __restrict below, std::uint8_t* __restrict out, int width,
               int maximum) {
  const auto column = [&](int x) {
    return Column{load_sample<Sample>(above, x), load_sample<Sample>(here, x),
                  load_sample<Sample>(below, x)};
  };
  const auto filter = [&](int left, int x, int right) {
    store_sample(out, x,
                 sobel_pixel<Sample, NormType>(column(left), column(x), column(right), maximum));
  };
  const int last = width - 1;
  filter(0, 0, std::min(1, last));
  // With the borders out of the way, the compiler vectorizes this loop.
  for (int x = 1; x < last; ++x) filter(x - 1, x, x + 1);
  if (last > 0) filter(last - 1, last, last);
}

template <class Sample>
void sobel_on_cpu(const Plane& in, const Plane& out, int maximum, Norm norm) {
  const auto row = norm == Norm::l1 ? sobel_row<Sample, L1Norm> : sobel_row<Sample, L2Norm>;
  for (int y = 0; y < in.height; ++y) {
    row(in.nearest_row(y - 1), in.row(y), in.nearest_row(y + 1), out.row(y), in.width, maximum);
  }
}

struct SobelKernel {
  static constexpr bool reads_once = true;

  int maximum;
  Norm norm;

  void run_on_cpu(const Planes& planes) const {
    const auto run = maximum == 255 ? sobel_on_cpu<std::uint8_t> : sobel_on_cpu<std::uint16_t>;
    run(planes.in, planes.out, maximum, norm);
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    if (maximum == 255 && norm == Norm::l1) return launch_strips(job, PairedSobel{});
    if (maximum == 255) return launch_strips(job, PixelwiseSobel<std::uint8_t, L2Norm>{maximum});
    if (norm == Norm::l1) return launch_strips(job, PixelwiseSobel<std::uint16_t, L1Norm>{maximum});
    launch_strips(job, PixelwiseSobel<std::uint16_t, L2Norm>{maximum});
  }
#endif
};

Plan plan_sobel(const ImageSpec& in, Norm norm) {
  require_format("sobel", in, {Family::mono});
  return {in, prepare(SobelKernel{max_sample(in.format), norm})};
}

}  // namespace
}  // namespace detail

Sobel::Sobel(const Device& device, const ImageSpec& in, const SobelOptions& options)
    : Operation("sobel", device, in, detail::plan_sobel(in, options.norm)) {}

}  // namespace cugrab
