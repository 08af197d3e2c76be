#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "cugrab/error.hpp"
#include "exit_status.hpp"
#include "goals.hpp"
#include "modules.hpp"
#include "paced_camera.hpp"
#include "suites.hpp"

namespace cugrab::app {
namespace {

using benchmarks::Figure;
using benchmarks::Goal;
using benchmarks::Table;

std::string as_text(const Table& table) {
  const std::string heading =
      table.title + (table.size.width > 0 ? ", " + to_string(table.size) : "");
  if (!table.listing.empty()) return fmt::format("{}\n{}\n", heading, table.listing);
  const bool has_fill = !table.figures.empty() && table.figures.front().fill_us > 0;
  std::size_t width = 28;
  for (const Figure& figure : table.figures) width = std::max(width, figure.name.size());
  std::string text =
      fmt::format("{}\n  {:<{}}{:>10}{:>10}{:>10}{}{}\n", heading, "microseconds", width, "median",
                  "p10", "p90", table.shows_tail ? "       p99" : "", has_fill ? "      fill" : "");
  for (const Figure& figure : table.figures) {
    text += fmt::format("  {:<{}}{:>10.1f}{:>10.1f}{:>10.1f}{}{}\n", figure.name, width,
                        figure.median_us, figure.p10_us, figure.p90_us,
                        table.shows_tail ? fmt::format("{:>10.1f}", figure.p99_us) : "",
                        has_fill ? fmt::format("{:>10.0f}", figure.fill_us) : "");
  }
  return text + "\n";
}

std::string as_text(const std::vector<Goal>& goals) {
  std::size_t width = 66;
  for (const Goal& goal : goals) width = std::max(width, goal.name.size() + 1);
  std::string text =
      goals.empty() ? ""
                    : fmt::format("{:<{}}{:>7}{:>9}\n", "Goals", width + 2, "ratio", "at most");
  for (const Goal& goal : goals) {
    text += fmt::format("  {:<{}}{:>7.3f}{:>9.3f}  {}\n", goal.name, width, goal.ratio, goal.limit,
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
      if (table.shows_tail) figures.back()["p99_us"] = figure.p99_us;
    }
    report["tables"].push_back({{"id", table.id},
                                {"width", table.size.width},
                                {"height", table.size.height},
                                {"figures", figures},
                                {"failures", table.failures}});
  }
  for (const Goal& goal : goals) {
    report["goals"].push_back({{"name", goal.name},
                               {"ratio", goal.ratio},
                               {"limit", goal.limit},
                               {"met", goal.is_met()}});
  }
  return report;
}

constexpr Size large{4096, 3000};

struct Suite {
  std::string_view id;
  std::vector<Size> sizes;
  std::function<Table(const Device& device, Size size, int rounds)> measure;
  bool only_by_name = false;
};

template <auto measure>
Table on_test_frame(const Device& device, Size size, int rounds) {
  return measure(device, benchmarks::TestFrame(size), rounds);
}

/// Returns the device's suites in the order in which they must run.
std::vector<Suite> suites_for(const Device& device, const std::string& model) {
  std::vector<Suite> suites;
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    const std::vector<Size> sizes{{640, 480}, {1920, 1080}, large, {5328, 4608}};
    if (device.is_gpu()) {
      if (benchmarks::load_npp_sobel() == nullptr) note("NPP is not installed; leaving it out.\n");
      suites = {{"paths", sizes, on_test_frame<benchmarks::measure_paths>},
                {"kernels", {large}, on_test_frame<benchmarks::measure_kernels>},
                {"operations", {large}, benchmarks::measure_operations},
                {"pipelines", {large}, benchmarks::measure_pipelines},
                {"inspection", {large}, benchmarks::measure_inspection},
                {"grid", {large}, benchmarks::measure_grid},
                {"replay", {sizes[0]}, benchmarks::measure_replay},
                {"start-up", {large}, benchmarks::measure_start_up},
                {"beads", {{2048, 2048}}, benchmarks::measure_beads},
                {"loop", {sizes[0]}, benchmarks::measure_loop},
                {"cameras", {sizes[1]}, benchmarks::measure_cameras},
                {"wire", {large}, benchmarks::measure_wire},
                {"wire-load", {large}, benchmarks::measure_wire_load, true},
                {"managed", sizes, on_test_frame<benchmarks::measure_managed>}};
    }
  }
  if (!device.is_gpu()) {
    suites = {{"wire", {large}, benchmarks::measure_wire, true},
              {"wire-load", {large}, benchmarks::measure_wire_load, true}};
  }
  if (benchmarks::load_opencv_sobel() == nullptr)
    note("OpenCV is not installed; leaving it out.\n");
  suites.push_back({"cpu", {large}, [](const Device& /*device*/, Size size, int rounds) {
                      return benchmarks::measure_cpu(benchmarks::TestFrame(size), rounds);
                    }});
  const auto batches = [model](const Device& chosen, Size size, int rounds) {
    return benchmarks::measure_batches(chosen, model, size, rounds);
  };
  suites.push_back({"batches", {{640, 480}}, batches, model.empty()});
  suites.push_back({"cpu-grid", {large}, benchmarks::measure_cpu_grid, true});
  suites.push_back({"beads-cpu", {{1280, 640}}, benchmarks::measure_beads_on_cpu});
  suites.push_back({"record", {large}, benchmarks::measure_recording, true});
  suites.push_back({"plugin", {{1920, 1080}}, benchmarks::measure_plugin, true});
  suites.push_back({"gentl", {Size{}}, benchmarks::measure_gentl, true});
  suites.push_back({"video", {{1280, 720}}, benchmarks::measure_video, true});
  suites.push_back({"rtsp", {{320, 240}}, benchmarks::measure_rtsp, true});
  return suites;
}

std::vector<Suite> chosen_suites(const Device& device, const BenchOptions& options) {
  const std::vector<std::string>& names = options.tables;
  std::vector<Suite> chosen;
  std::vector<std::string_view> ids;
  for (const Suite& suite : suites_for(device, options.model)) {
    ids.push_back(suite.id);
    const bool is_named = std::count(names.begin(), names.end(), suite.id) > 0;
    if (names.empty() ? !suite.only_by_name : is_named) chosen.push_back(suite);
  }
  for (const std::string& name : names) {
    if (std::count(ids.begin(), ids.end(), name) > 0) continue;
    throw InputError(fmt::format("there is no table '{}' for {}. Choose from: {}.", name,
                                 device.info().id, fmt::join(ids, ", ")));
  }
  return chosen;
}

Exit run_benchmarks(const BenchOptions& options) {
  const Device device = open_and_announce(options.device);
  device.make_current();

  std::vector<Table> tables;
  for (const Suite& suite : chosen_suites(device, options)) {
    for (const Size size : suite.sizes) {
      tables.push_back(suite.measure(device, size, options.quick ? 1 : 15));
      if (!options.json) print_result(as_text(tables.back()));
    }
  }

  const std::vector<Goal> goals = benchmarks::judge(tables);
  options.json ? print_json(as_json(device, tables, goals)) : print_result(as_text(goals));
  std::size_t failures = 0;
  for (const Table& table : tables) {
    for (const std::string& failure : table.failures) {
      note(fmt::format("{}: {}\n", table.id, failure));
      ++failures;
    }
  }
  if (failures > 0) throw Error(fmt::format("{} of the benchmarks failed.", failures));
  return Exit::done;
}

}  // namespace
}  // namespace cugrab::app

// 'cugrab bench' has checked the options, and passes them in a fixed order.
int main(int argc, char** argv) {
  using namespace cugrab::app;
  return report_failures([&] {
    const std::vector<std::string> words(argv, argv + argc);
    if (words.size() == 3 && words[1] == benchmarks::PacedCamera::argument) {
      benchmarks::PacedCamera::serve(words[2]);
      return Exit::done;
    }
    if (words.size() < 5) throw cugrab::InputError("run this program as 'cugrab bench'.");
    return run_benchmarks({words[1],
                           {words.begin() + 5, words.end()},
                           words[2] == "quick",
                           words[3] == "json",
                           words[4]});
  });
}
