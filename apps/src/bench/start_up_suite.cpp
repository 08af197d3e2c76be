#include <fmt/format.h>
#include <glib.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "cugrab/error.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {
namespace {

namespace fs = std::filesystem;

/// An empty folder, which goes with the last copy.
std::shared_ptr<const fs::path> temporary_folder() {
  std::string name = fs::temp_directory_path() / "cugrab-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw FileError("cannot make the folder " + name + ".");
  return {new fs::path(name), [](const fs::path* folder) {
            std::error_code ignored;
            fs::remove_all(*folder, ignored);
            delete folder;
          }};
}

/// CUDA's own cache is off, since it would keep what NVRTC has compiled.
double grab_us(const Device& device, Size size, const fs::path& cache, bool fuses) {
  std::vector<std::string> words{"env",
                                 "CUDA_CACHE_DISABLE=1",
                                 "CUGRAB_CACHE=" + cache.string(),
                                 fs::read_symlink("/proc/self/exe"),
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
  std::vector<char*> command(words.size() + 1);
  std::transform(words.begin(), words.end(), command.begin(),
                 [](std::string& word) { return word.data(); });
  return time_us([&] {
    int status = -1;
    const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL);
    g_spawn_sync(nullptr, command.data(), nullptr, flags, nullptr, nullptr, nullptr, nullptr,
                 &status, nullptr);
    if (status != 0) throw Error("the benchmark's cugrab grab failed.");
  });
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
