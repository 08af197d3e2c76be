#include "cugrab/defects.hpp"

#include <algorithm>

#include "launch.hpp"
#include "pixel/correction.hpp"

#ifdef __CUDACC__
#include "sample_runs.cuh"
#endif

namespace cugrab {
namespace detail {
namespace {

#ifdef __CUDACC__

constexpr int repair_threads = 128;

/// A warp takes a stretch of a row, in which each thread looks after one chunk of the table.
template <class Pixel>
__global__ void repair_kernel(const Planes planes, const DefectRepair<Pixel> repair) {
  constexpr int pixel_bytes = Pixel::bits / 8;
  const int width = planes.out.width;
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) * chunk_bytes;
  const int y = planes.band_top + static_cast<int>(blockIdx.y);
  const auto at = [&](int i) {
    return (x - lane() * chunk_bytes) * pixel_bytes + (i * warp_lanes + lane()) * chunk_bytes;
  };
  const Chunk marks = load_chunk_at(
      static_cast<const std::uint8_t*>(planes.table) + std::ptrdiff_t{y} * width, x, width);
  Chunk chunks[pixel_bytes];
#pragma unroll
  for (int i = 0; i < pixel_bytes; ++i)
    chunks[i] = load_chunk_at(planes.in.row(y), at(i), width * pixel_bytes);
  RowBytes out{planes.out.row(y)};
#pragma unroll
  for (int i = 0; i < pixel_bytes; ++i)
    store_chunk_at(out.data, at(i), width * pixel_bytes, chunks[i]);
  __syncwarp();
  unsigned bad = 0;
#pragma unroll
  for (int i = 0; i < chunk_bytes; ++i) bad |= marks.get<std::uint8_t>(i) != 0 ? 1U << i : 0;
  for (; bad != 0; bad &= bad - 1) {
    const int column = x + __ffs(static_cast<int>(bad)) - 1;
    if (column < width) gather_pixel(repair, planes, column, y, out, column);
  }
}

#endif

/// Copies each row and then repairs its few bad pixels.
template <class Pixel>
struct RepairKernel {
  static constexpr bool reads_once = false;

  DefectRepair<Pixel> repair;

  void run_on_cpu(const Planes& planes) const {
    const int width = planes.out.width;
    for (int y = planes.band_top; y < planes.band_end(); ++y) {
      RowBytes out{planes.out.row(y)};
      std::memcpy(out.data, planes.in.row(y), static_cast<std::size_t>(width) * Pixel::bits / 8);
      const auto* marks =
          static_cast<const std::uint8_t*>(planes.table) + std::ptrdiff_t{y} * width;
      constexpr int step = sizeof(std::uint64_t);
      for (int left = 0; left < width; left += step) {
        if (left + step <= width && load_sample<std::uint64_t>(marks + left, 0) == 0) continue;
        for (int x = left; x < smaller(left + step, width); ++x) {
          gather_pixel(repair, planes, x, y, out, x);
        }
      }
    }
  }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const {
    launch(repair_kernel<Pixel>, job,
           dim3(divide_up(job.out.width, repair_threads * chunk_bytes), job.band_rows()),
           repair_threads, static_cast<const Planes&>(job), repair);
  }
#endif
};

void tabulate(const ImageView& map, int reach, std::uint8_t* table) {
  const std::size_t pixel_bytes = row_bytes(1, map.format());
  const auto is_sound = [&](int x, int y) {
    if (x < 0 || y < 0 || x >= map.width() || y >= map.height()) return false;
    const std::uint8_t* pixel = map.row(y) + x * pixel_bytes;
    return std::all_of(pixel, pixel + pixel_bytes, [](std::uint8_t byte) { return byte == 0; });
  };
  for (int y = 0; y < map.height(); ++y) {
    for (int x = 0; x < map.width(); ++x) {
      unsigned sound = 0;
      for (int n = 0; n < neighbours && !is_sound(x, y); ++n) {
        sound |= is_sound(x + reach * step_x(n), y + reach * step_y(n)) ? 1U << n : 0;
      }
      *table++ = static_cast<std::uint8_t>(sound);
    }
  }
}

Plan plan_defects(const Device& device, const ImageSpec& in, const ImageView& map) {
  require_format("defects", in, {Family::mono, Family::bayer, Family::rgb});
  require_reference("defects", "map", map, in);
  const int reach = traits(in.format).family == Family::bayer ? 2 : 1;
  Prepared kernel = by_pixel(in.format, [&](auto pixel) {
    using Pixel = decltype(pixel);
    return prepare(RepairKernel<Pixel>{{{}, reach}}, {Role::repair, name_of<DefectRepair<Pixel>>});
  });
  kernel.table =
      std::make_shared<Buffer>(device, dense_bytes({in.size, PixelFormat::mono8}), Memory::device);
  tabulate(map, reach, static_cast<std::uint8_t*>(kernel.table->host(Access::write)));
  return {in, with_halo(kernel, reach)};
}

}  // namespace
}  // namespace detail

Defects::Defects(const Device& device, const ImageSpec& in, const ImageView& map)
    : Operation("defects", device, in, detail::plan_defects(device, in, map)) {}

detail::StageDef detail::defects_stage() {
  const auto bind = [](const OptionValues& values) {
    return bind_operation<Defects>(values.image("map"));
  };
  return {"defects",
          "Repairs hot and dead pixels. Each is replaced by the mean of the good pixels among its "
          "eight nearest neighbours of the same colour.",
          "Mono, Bayer, RGB",
          Defects::takes,
          {image_option("map", "Names an image in which the bad pixels are non-zero.")},
          bind};
}

}  // namespace cugrab
