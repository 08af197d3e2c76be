#include <algorithm>
#include <cmath>

#include "command.hpp"

namespace cugrab::test {
namespace {

using BenchGrid = CommandTest;

TEST_F(BenchGrid, JudgesTheGridByItsWorstCellAndItsMean) {
  const auto report = run_json(
      "CUGRAB_BENCH_CELLS='^flip.*Mono8' cugrab bench --device cpu --table cpu-grid --quick");
  const auto& figures = report.at("tables").at(0).at("figures");
  ASSERT_EQ(figures.size(), 4U);
  EXPECT_EQ(figures[3]["name"], "flip axis=y, Mono8, OpenCV");
  const auto median = [&](int i) { return figures[i]["median_us"].get<double>(); };
  const double x = median(0) / median(1);
  const double y = median(2) / median(3);
  EXPECT_DOUBLE_EQ(report.at("goals").at(0)["ratio"], std::max(x, y));
  EXPECT_NEAR(report.at("goals").at(1)["ratio"], std::sqrt(x * y), 1e-9 * (x + y));
}

TEST_F(BenchGrid, RefusesASelectionWithoutCells) {
  expect_bad_input("CUGRAB_BENCH_CELLS=nothing cugrab bench --device cpu --table cpu-grid",
                   {"CUGRAB_BENCH_CELLS", "no cell"});
}

}  // namespace
}  // namespace cugrab::test
