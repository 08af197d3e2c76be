#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/image_view.hpp"

namespace cugrab::app::benchmarks {

struct Sample {
  double us = 0;
  /// The time that the CPU took to write the frame beforehand, in suites that measure it.
  double fill_us = 0;
};

/// One implementation of the work that a table compares.
struct Contender {
  std::string name;
  /// Does the work `count` times, and returns a sample for each time.
  std::function<std::vector<Sample>(int count)> run;
  /// Returns whether the last run left the right result. It is empty if the result is not checked,
  /// as for a baseline that is not a Sobel.
  std::function<bool()> verify{};
};

struct Figure {
  std::string name;
  double median_us = 0;
  double p10_us = 0;
  double p90_us = 0;
  double fill_us = 0;
  double with_fill_us = 0;
  bool is_sobel = false;
  double p99_us = 0;
};

/// The ratio of cugrab's time to a baseline's time from the same table, and the ratio's upper
/// limit.
struct Goal {
  std::string name;
  double ratio = 0;
  double limit = 0;

  [[nodiscard]] bool is_met() const { return ratio <= limit; }
};

struct Table {
  std::string id;
  std::string title;
  Size size;
  std::vector<Figure> figures;
  bool shows_tail = false;    ///< There are enough samples for a 99th percentile.
  std::vector<Goal> goals{};  ///< A suite may judge itself.
  /// Each entry names a row that could not be measured, or whose result was wrong, and says why.
  std::vector<std::string> failures{};
  std::string listing{};  ///< If this is set, it is printed in place of a line for each figure.

  [[nodiscard]] const Figure* find(std::string_view name) const;
};

[[nodiscard]] Figure summarize(std::string name, const std::vector<Sample>& samples);

/// Returns the CPU time that all threads of this process have used.
[[nodiscard]] double process_cpu_us();

/// Runs the contenders in turn for `rounds` rounds, so that drift in the machine's speed affects
/// them equally. Each turn starts with warm-up runs that are not counted. Throws if a contender's
/// result is wrong.
[[nodiscard]] std::vector<Figure> compete(const std::vector<Contender>& contenders, int rounds,
                                          int samples_a_turn);

/// Does the work, and returns the message of the exception that it throws, if any.
[[nodiscard]] std::string failure_of(const std::function<void()>& work);

/// Adds the figures that `measure` returns to a table, or else its failure under the given name.
void measure_part(const std::string& name, Table& table,
                  const std::function<std::vector<Figure>()>& measure);

template <class Work>
double time_us(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

/// Makes a `Contender::run` that calls `once` the given number of times. `once` returns a `Sample`.
template <class Once>
auto repeat(Once once) {
  return [once = std::move(once)](int count) mutable {
    std::vector<Sample> samples(static_cast<std::size_t>(count));
    for (Sample& sample : samples) sample = once();
    return samples;
  };
}

/// A seeded random Mono8 frame without padding, and the CPU device's Sobel of that frame.
struct TestFrame {
  explicit TestFrame(Size frame_size);

  [[nodiscard]] bool matches(const ImageView& result) const;

  Size size;
  std::vector<std::uint8_t> pixels;
  std::vector<std::uint8_t> edges;
};

}  // namespace cugrab::app::benchmarks
