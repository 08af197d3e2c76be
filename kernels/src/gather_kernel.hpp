#pragma once

#include "corner_batch.hpp"
#include "launch.hpp"

#ifdef __CUDACC__
#include "gather_kernel.cuh"
#endif

// This kernel runs a sampler over an image in memory.
namespace cugrab::detail {

template <class Sampler>
struct GatherKernel {
  static constexpr bool reads_once = false;

  Sampler sampler;

  void run_on_cpu(const Planes& planes) const {
    // The compiler knows that no store to the image can change these local copies.
    const Sampler local = sampler;
    const Planes images = planes;
    for (int y = images.band_top; y < images.band_end(); ++y) {
      if constexpr (reads_corners<Sampler>) {
        interpolate_row(local, images, y, images.out.row(y));
      } else {
        const auto row = local.row(y);
        RowBytes out{images.out.row(y)};
        for (int x = 0; x < images.out.width; ++x) {
          gather_pixel(local, images, local.column(x), row, out, x);
        }
      }
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const { launch_gather(job, sampler); }
#endif
};

template <class Sampler>
Prepared prepare_gather(const Sampler& sampler, Role role = Role::none, int reach = 0,
                        const Rect& part = {}) {
  return prepare(GatherKernel<Sampler>{sampler}, {role, name_of<Sampler>, reach, part});
}

}  // namespace cugrab::detail
