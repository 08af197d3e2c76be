#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "bench/goals.hpp"
#include "bench/modules.hpp"
#include "bench/suites.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "cugrab/error.hpp"

namespace cugrab::app {
namespace {

using benchmarks::Figure;
using benchmarks::Goal;
using benchmarks::Table;

std::string as_text(const Table& table) {
  const bool has_fill = table.figures.front().fill_us > 0;
  std::string text =
      fmt::format("{}, {}\n  {:<28}{:>10}{:>10}{:>10}{}\n", table.title, to_string(table.size),
                  "microseconds", "median", "p10", "p90", has_fill ? "      fill" : "");
  for (const Figure& figure : table.figures) {
    text += fmt::format("  {:<28}{:>10.1f}{:>10.1f}{:>10.1f}{}\n", figure.name, figure.median_us,
                        figure.p10_us, figure.p90_us,
                        has_fill ? fmt::format("{:>10.0f}", figure.fill_us) : "");
  }
  return text + "\n";
}

std::string as_text(const std::vector<Goal>& goals) {
  std::string text =
      goals.empty() ? "" : fmt::format("{:<68}{:>7}{:>9}\n", "Goals", "ratio", "at most");
  for (const Goal& goal : goals) {
    text += fmt::format("  {:<66}{:>7.3f}{:>9.3f}  {}\n", goal.name, goal.ratio, goal.limit,
                        goal.is_met() ? "met" : "missed");
  }
  return text;
}

nlohmann::ordered_json as_json(const Device& device, const std::vector<Table>& tables,
                               const std::vector<Goal>& goals) {
  using Json = nlohmann::ordered_json;
  Json report{{"device", device.info().id},
              {"device_name", device.info().name},
              {"tables", Json::array()},
              {"goals", Json::array()}};
  for (const Table& table : tables) {
    Json figures = Json::array();
    for (const Figure& figure : table.figures) {
      figures.push_back({{"name", figure.name},
                         {"median_us", figure.median_us},
                         {"p10_us", figure.p10_us},
                         {"p90_us", figure.p90_us},
                         {"fill_us", figure.fill_us}});
    }
    report["tables"].push_back({{"id", table.id},
                                {"width", table.size.width},
                                {"height", table.size.height},
                                {"figures", figures}});
  }
  for (const Goal& goal : goals) {
    report["goals"].push_back({{"name", goal.name},
                               {"ratio", goal.ratio},
                               {"limit", goal.limit},
                               {"met", goal.is_met()}});
  }
  return report;
}

}  // namespace

Exit bench(const BenchOptions& options) {
  constexpr Size small{640, 480};
  constexpr Size large{4096, 3000};
  constexpr std::array<Size, 4> sizes{{small, {1920, 1080}, large, {5328, 4608}}};
  const int rounds = options.quick ? 1 : 15;
  const Device device = open_and_announce(options.device);
  device.make_current();
  if (!device.is_gpu() && !options.table.empty() && options.table != "cpu") {
    throw InputError(
        fmt::format("the table '{}' needs a GPU. Without one there is only 'cpu'.", options.table));
  }

  std::vector<Table> tables;
  const auto add = [&](const Table& table) {
    if (!options.json) print_result(as_text(table));
    tables.push_back(table);
  };
  const auto wants = [&](std::string_view id) {
    return options.table.empty() || options.table == id;
  };
  const benchmarks::TestFrame large_frame(large);
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    if (device.is_gpu()) {
      if (benchmarks::load_npp_sobel() == nullptr) note("NPP is not installed; leaving it out.\n");
      for (const Size size : sizes) {
        if (wants("paths")) add(measure_paths(device, benchmarks::TestFrame(size), rounds));
      }
      if (wants("kernels")) add(benchmarks::measure_kernels(device, large_frame, rounds));
      if (wants("operations")) add(benchmarks::measure_operations(device, large, rounds));
      if (wants("loop")) add(benchmarks::measure_loop(device, small, rounds));
      if (wants("cameras")) add(benchmarks::measure_cameras(device, sizes[1], rounds));
      for (const Size size : sizes) {
        if (wants("managed")) add(measure_managed(device, benchmarks::TestFrame(size), rounds));
      }
    }
  }
  if (benchmarks::load_opencv_sobel() == nullptr)
    note("OpenCV is not installed; leaving it out.\n");
  if (wants("cpu")) add(benchmarks::measure_cpu(large_frame, rounds));

  const std::vector<Goal> goals = benchmarks::judge(tables);
  options.json ? print_json(as_json(device, tables, goals)) : print_result(as_text(goals));
  return Exit::done;
}

}  // namespace cugrab::app
