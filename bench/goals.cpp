#include "goals.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "workloads.hpp"

namespace cugrab::app::benchmarks {
namespace {

// This empty name stands for the fastest Sobel in the table that is not cugrab's.
constexpr std::string_view best_sobel;

struct Rule {
  std::string_view table;
  int width;
  std::string_view subject;
  std::string_view baseline;
  double limit;
  bool with_fill = false;
};

constexpr std::array<Rule, 26> rules{{
    {"paths", 4096, "cugrab mapped", "mapped read", 1.10},
    {"paths", 4096, "cugrab auto", "bus", 1.08},
    {"paths", 4096, "cugrab auto", "upload, NPP", 1},
    {"managed", 4096, "cugrab managed", "managed, textbook", 1, true},
    {"paths", 640, "cugrab auto", best_sobel, 1},
    {"paths", 1920, "cugrab auto", best_sobel, 1},
    {"kernels", 4096, "cugrab", "device copy", 1.5},
    {"kernels", 4096, "cugrab", "NPP", 1.0 / 3},
    {"pipelines", 4096, "tensor", "tensor, NPP", 1.0 / 7},
    {"pipelines", 4096, "tensor, from the pool", "tensor, upload alone", 1},
    {"pipelines", 4096, "tensor 12p, from the pool", "tensor 12p, upload alone", 1},
    {"pipelines", 4096, "develop", "develop, unfused", 0.5},
    {"pipelines", 4096, "colour", "colour, unfused", 1},
    {"pipelines", 4096, "edges", "edges, unfused", 1},
    {"pipelines", 4096, "levels", "levels, unfused", 1},
    {"pipelines", 4096, "branches", "branches, unfused", 1},
    {"inspection", 4096, "blobs, conveyor", "blobs, conveyor, NPP", 0.5},
    {"inspection", 4096, "inspection, from the pool", "inspection, upload alone", 1.5},
    {"replay", 640, "graph, CPU", "launches, CPU", 0.5},
    {"replay", 640, "graph, to the result", "launches, to the result", 0.8},
    {"loop", 640, "cugrab mapped", "bare, mapped", 1 / 0.95},
    {"loop", 640, "cugrab staged", "bare, upload", 1 / 0.95},
    {"cameras", 1920, "eight cameras", "one camera", 1.2},
    {"record", 4096, "cugrab", "dd", 1 / 0.9},
    {"cpu", 4096, "cugrab", best_sobel, 1},
    {"beads-cpu", 1280, "one core", "plain", 1.0 / 3},
}};

const Figure* fastest_other_sobel(const Table& table) {
  const Figure* best = nullptr;
  for (const Figure& figure : table.figures) {
    const bool eligible = figure.is_sobel && figure.name.rfind("cugrab", 0) != 0;
    if (eligible && (best == nullptr || figure.median_us < best->median_us)) best = &figure;
  }
  return best;
}

void judge_operations(const Table& table, std::vector<Goal>& goals) {
  double npp_product = 1;
  int npp_count = 0;
  Goal scaling{"", 0, 1.2};
  for (const Workload& work : workloads()) {
    const auto time = [&](std::string_view suffix) {
      const Figure* figure = table.find(work.name + std::string(suffix));
      return figure != nullptr ? figure->median_us : 0;
    };
    const auto add = [&](std::string_view subject, std::string_view baseline, double limit) {
      if (time(baseline) == 0) return;
      goals.push_back({fmt::format("operations: {}{} / {}", work.name, subject, baseline.substr(2)),
                       time(subject) / time(baseline), limit});
    };
    const double npp_limit = work.npp == NppCall::demosaic ? 1 / 1.5 : 1;
    add("", row::npp, work.npp == NppCall::gaussian ? 0.25 : npp_limit);
    if (time(row::npp) > 0) {
      npp_product *= goals.back().ratio;
      ++npp_count;
    }
    add("", row::copy, 1 / 0.75);
    add(row::mapped, row::mapped_read, 1.25);
    if (const double ratio = time(row::huge) / time(""); ratio > scaling.ratio) {
      scaling.name = "operations: a pixel at 120 MP / at 12, at worst (" + work.name + ")";
      scaling.ratio = ratio;
    }
  }
  if (npp_count > 0) {
    goals.push_back(
        {"operations: cugrab / NPP, geometric mean", std::pow(npp_product, 1.0 / npp_count), 0.5});
  }
  goals.push_back(scaling);
}

void judge_start_up(const Table& table, std::vector<Goal>& goals) {
  const auto seconds = [&](std::string_view name) { return table.find(name)->median_us / 1e6; };
  goals.push_back({"start-up: seconds more than unfused, with a warm cache",
                   seconds("warm cache") - seconds("unfused"), 0.1});
  goals.push_back({"start-up: seconds in all, with a cold cache", seconds("cold cache"), 3});
}

void judge_beads(const Table& table, std::vector<Goal>& goals) {
  const auto milliseconds = [&](std::string_view name) {
    return table.find(name)->median_us / 1e3;
  };
  goals.push_back({"beads: milliseconds a frame of 1000", milliseconds("1000 beads"), 0.2});
  goals.push_back({"beads: milliseconds to the results of 200",
                   milliseconds("200 beads, start to result"), 0.3});
}

void judge_rule(const Rule& rule, const Table& table, std::vector<Goal>& goals) {
  if (table.id != rule.table || table.size.width != rule.width) return;
  const Figure* subject = table.find(rule.subject);
  const Figure* baseline =
      rule.baseline == best_sobel ? fastest_other_sobel(table) : table.find(rule.baseline);
  if (subject == nullptr || baseline == nullptr) return;
  const auto time = rule.with_fill ? &Figure::with_fill_us : &Figure::median_us;
  goals.push_back({fmt::format("{} {}: {} / {}{}", table.id, to_string(table.size), subject->name,
                               baseline->name, rule.with_fill ? ", with fill" : ""),
                   subject->*time / baseline->*time, rule.limit});
}

}  // namespace

std::vector<Goal> judge(const std::vector<Table>& tables) {
  std::vector<Goal> goals;
  for (const Rule& rule : rules) {
    for (const Table& table : tables) judge_rule(rule, table, goals);
  }
  for (const Table& table : tables) {
    goals.insert(goals.end(), table.goals.begin(), table.goals.end());
    if (table.id == "operations") judge_operations(table, goals);
    if (table.id == "beads") judge_beads(table, goals);
    if (table.id == "start-up") judge_start_up(table, goals);
  }
  return goals;
}

}  // namespace cugrab::app::benchmarks
