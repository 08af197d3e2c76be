#include "cell_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace cugrab::app::benchmarks {
namespace {

/// Lists a baseline's time, and the cell's time over it, with a mark if that exceeds a limit.
std::string baseline_columns(const CellResult& result, const std::optional<Figure>& baseline,
                             double limit) {
  if (!result.own || !baseline) return std::string(19, ' ');
  const double ratio = result.own->median_us / baseline->median_us;
  return fmt::format("{:>11.1f}{:>7.2f}{}", baseline->median_us, ratio,
                     limit > 0 && ratio > limit ? '!' : ' ');
}

std::string list_cells(const std::vector<CellResult>& results, const LibraryGoal& goal) {
  const bool has_copies = std::any_of(results.begin(), results.end(),
                                      [](const CellResult& result) { return result.copy; });
  std::string text =
      fmt::format("  {:<52}{:>10}{:>11}  ratio{}\n", "median microseconds; ! marks a missed goal",
                  "cugrab", goal.library, has_copies ? "        copy  ratio" : "");
  for (const CellResult& result : results) {
    text += fmt::format("  {:<52}{:>10}{}{}{}", result.cell.name,
                        result.own ? fmt::format("{:.1f}", result.own->median_us) : "",
                        baseline_columns(result, result.library, goal.worst),
                        baseline_columns(result, result.copy, result.cell.copy_goal.limit),
                        result.failure.empty() ? "" : " failed");
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

std::vector<Goal> judge_cells(const std::vector<CellResult>& results, const LibraryGoal& goal,
                              const std::string& id) {
  std::map<std::string, Goal> worst;
  double logarithms = 0;
  int count = 0;
  for (const CellResult& result : results) {
    if (!result.own || !result.failure.empty()) continue;
    const auto consider = [&](const std::string& row, const Figure& baseline, double limit) {
      const double ratio = result.own->median_us / baseline.median_us;
      if (ratio <= worst[row].ratio) return;
      worst[row] = {fmt::format("{}: {}, at worst ({})", id, row, result.cell.name), ratio, limit};
    };
    if (result.library) {
      consider(fmt::format("cugrab / {}", goal.library), *result.library, goal.worst);
      logarithms += std::log(result.own->median_us / result.library->median_us);
      ++count;
    }
    if (const CopyGoal& row = result.cell.copy_goal; result.copy && row.name != nullptr) {
      consider(fmt::format("{} / copy", row.name), *result.copy, row.limit);
    }
  }
  std::vector<Goal> goals;
  goals.reserve(worst.size() + 1);
  for (const auto& [row, cell] : worst) goals.push_back(cell);
  if (count > 0) {
    goals.push_back(
        {fmt::format("{}: cugrab / {}, geometric mean of {} cells", id, goal.library, count),
         std::exp(logarithms / count), goal.geometric_mean});
  }
  return goals;
}

}  // namespace

void report_cells(const std::vector<CellResult>& results, const LibraryGoal& goal, Table& table) {
  for (const CellResult& result : results) {
    for (const std::optional<Figure>& figure : {result.own, result.library, result.copy}) {
      if (figure) table.figures.push_back(*figure);
    }
    if (!result.failure.empty()) table.failures.push_back(result.cell.name + ": " + result.failure);
  }
  table.listing = list_cells(results, goal);
  table.goals = judge_cells(results, goal, table.id);
}

}  // namespace cugrab::app::benchmarks
