#include "gpu.hpp"
#include "sobel_gpu_math.cuh"

namespace cugrab::detail::gpu {

void sobel(const Job& job, int depth, Norm norm) {
  const int maximum = (1 << depth) - 1;
  const auto run = [&](auto math) { launch_strips(job, math, "sobel"); };
  if (depth == 8 && norm == Norm::l1) return run(PairedSobel{});
  if (depth == 8) return run(PixelwiseSobel<std::uint8_t, L2Norm>{maximum});
  if (norm == Norm::l1) return run(PixelwiseSobel<std::uint16_t, L1Norm>{maximum});
  return run(PixelwiseSobel<std::uint16_t, L2Norm>{maximum});
}

}  // namespace cugrab::detail::gpu
