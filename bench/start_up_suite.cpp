#include <fmt/format.h>

#include "outside.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {
namespace {

namespace fs = std::filesystem;

/// Times one run of `cugrab grab`. CUDA's own cache is turned off, because it would keep what NVRTC
/// has compiled.
double grab_us(const Device& device, Size size, const fs::path& cache, bool fuses) {
  std::vector<std::string> words{"env",
                                 "CUDA_CACHE_DISABLE=1",
                                 "CUGRAB_CACHE=" + cache.string(),
                                 command_path(),
                                 "grab",
                                 "--camera=sim",
                                 "--frames=1",
                                 "--device=" + device.info().id,
                                 "--set=Scene=None",
                                 "--set=PixelFormat=BayerRG8",
                                 fmt::format("--set=Width={}", size.width),
                                 fmt::format("--set=Height={}", size.height),
                                 fmt::format("--pipeline={}", tensor_pipeline)};
  if (!fuses) words.emplace_back("--no-fuse");
  return run_us(words);
}

}  // namespace

Table measure_start_up(const Device& device, Size size, int rounds) {
  const auto warm = temporary_folder();
  const auto unfused = repeat([&] { return Sample{grab_us(device, size, *warm, false)}; });
  const auto cached = repeat([&] { return Sample{grab_us(device, size, *warm, true)}; });
  const auto cold =
      repeat([&] { return Sample{grab_us(device, size, *temporary_folder(), true)}; });
  return {"start-up", "A whole run of grab for one tensor", size,
          compete({{"unfused", unfused}, {"warm cache", cached}, {"cold cache", cold}},
                  (rounds + 7) / 8, 4)};
}

}  // namespace cugrab::app::benchmarks
