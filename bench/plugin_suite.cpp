#include <fmt/format.h>
#include <sys/resource.h>

#include <array>

#include "cugrab/error.hpp"
#include "outside.hpp"
#include "suites.hpp"

namespace cugrab::app::benchmarks {
namespace {

namespace fs = std::filesystem;

struct PluginCase {
  const char* name;
  const char* camera;
  const char* scene;
  int rate_hz;
};

// With no scene the simulator writes no pixels, so only the cost of handling a frame is left.
constexpr std::array<PluginCase, 3> plugin_cases{{{"sim", "sim", "Conveyor", 200},
                                                  {"sim-gige", "sim-gige", "FrameId", 50},
                                                  {"no pixels", "sim", "None", 1000}}};

double children_cpu_us() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  const auto us = [](timeval time) {
    return static_cast<double>(time.tv_sec * 1'000'000 + time.tv_usec);
  };
  return us(usage.ru_utime) + us(usage.ru_stime);
}

Sample cpu_of_run(const std::vector<std::string>& words, int frames) {
  const double before = children_cpu_us();
  std::ignore = run_us(words);
  return {(children_cpu_us() - before) / frames};
}

std::vector<Figure> compare_with_grab(const PluginCase& test, const Device& device, Size size,
                                      int rounds, const fs::path& registry) {
  constexpr int seconds = 2;
  const int frames = seconds * test.rate_hz;
  const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
  const std::vector<std::string> features{
      fmt::format("Width={}", size.width), fmt::format("Height={}", size.height),
      fmt::format("Scene={}", test.scene), fmt::format("AcquisitionFrameRate={}", test.rate_hz)};
  std::vector<std::string> grab{"env",
                                programs / "cugrab",
                                "grab",
                                "--pipeline=none",
                                fmt::format("--camera={}", test.camera),
                                fmt::format("--frames={}", frames),
                                "--device=" + device.info().id};
  for (const std::string& feature : features) grab.push_back("--set=" + feature);
  // An installed plugin is found without the path.
  const std::vector<std::string> launch{
      "env",
      "GST_REGISTRY=" + registry.string(),
      "gst-launch-1.0",
      "--quiet",
      "--gst-plugin-path=" + (programs.parent_path() / "lib/gstreamer-1.0").string(),
      "cugrabsrc",
      fmt::format("camera={}", test.camera),
      fmt::format("num-buffers={}", frames),
      "device=" + device.info().id,
      fmt::format("features={}", fmt::join(features, " ")),
      "!",
      "fakesink"};

  std::ignore = run_us(launch);  // GStreamer's first run scans its plugins.
  std::vector<Sample> own;
  std::vector<Sample> baseline;
  for (int round = 0; round < (rounds + 2) / 3; ++round) {
    own.push_back(cpu_of_run(launch, frames));
    baseline.push_back(cpu_of_run(grab, frames));
  }
  return {summarize(fmt::format("{}, cugrabsrc", test.name), own),
          summarize(fmt::format("{}, grab", test.name), baseline)};
}

}  // namespace

Table measure_plugin(const Device& device, Size size, int rounds) {
  Table table{"plugin", "A whole process's CPU time, for each frame", size, {}};
  // Other programs may rewrite the user's registry of plugins, and a run would then scan again.
  const auto folder = temporary_folder();
  for (const PluginCase& test : plugin_cases) {
    measure_part(test.name, table, [&] {
      const std::vector<Figure> figures =
          compare_with_grab(test, device, size, rounds, *folder / "registry");
      table.goals.push_back({fmt::format("plugin: cugrabsrc ! fakesink / grab, {}", test.name),
                             figures[0].median_us / figures[1].median_us, 1.1});
      return figures;
    });
  }
  return table;
}

}  // namespace cugrab::app::benchmarks
