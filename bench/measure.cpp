#include "measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <random>

#include "cugrab/error.hpp"
#include "cugrab/sobel.hpp"

namespace cugrab::app::benchmarks {
namespace {

constexpr int warm_up_runs = 2;

template <class Value>
double quantile(const std::vector<Sample>& samples, double fraction, Value value) {
  std::vector<double> values(samples.size());
  std::transform(samples.begin(), samples.end(), values.begin(), value);
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size()))];
}

}  // namespace

Figure summarize(std::string name, const std::vector<Sample>& samples) {
  const auto work = [](const Sample& sample) { return sample.us; };
  return {std::move(name),
          quantile(samples, 0.5, work),
          quantile(samples, 0.1, work),
          quantile(samples, 0.9, work),
          quantile(samples, 0.5, [](const Sample& sample) { return sample.fill_us; }),
          quantile(samples, 0.5, [](const Sample& sample) { return sample.us + sample.fill_us; }),
          false,
          quantile(samples, 0.99, work)};
}

double process_cpu_us() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) / 1e3;
}

const Figure* Table::find(std::string_view name) const {
  const auto found = std::find_if(figures.begin(), figures.end(),
                                  [&](const Figure& figure) { return figure.name == name; });
  return found == figures.end() ? nullptr : &*found;
}

std::vector<Figure> compete(const std::vector<Contender>& contenders, int rounds,
                            int samples_a_turn) {
  std::vector<std::vector<Sample>> samples(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < contenders.size(); ++i) {
      const Contender& contender = contenders[i];
      const std::vector<Sample> turn = contender.run(warm_up_runs + samples_a_turn);
      samples[i].insert(samples[i].end(), turn.begin() + warm_up_runs, turn.end());
      if (round == 0 && contender.verify && !contender.verify()) {
        throw Error(fmt::format("the benchmark '{}' computed a wrong result.", contender.name));
      }
    }
  }
  std::vector<Figure> figures;
  figures.reserve(contenders.size());
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    figures.push_back(summarize(contenders[i].name, samples[i]));
    figures.back().is_sobel = static_cast<bool>(contenders[i].verify);
  }
  return figures;
}

std::string failure_of(const std::function<void()>& work) {
  try {
    work();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

void measure_part(const std::string& name, Table& table,
                  const std::function<std::vector<Figure>()>& measure) {
  const std::string failure = failure_of([&] {
    const std::vector<Figure> figures = measure();
    table.figures.insert(table.figures.end(), figures.begin(), figures.end());
  });
  if (!failure.empty()) table.failures.push_back(name + ": " + failure);
}

TestFrame::TestFrame(Size frame_size)
    : size(frame_size),
      pixels(static_cast<std::size_t>(size.width) * size.height),
      edges(pixels.size()) {
  std::minstd_rand random(static_cast<unsigned>(size.width));
  std::generate(pixels.begin(), pixels.end(), [&] { return random() >> 8U; });
  Stream stream(Device::open("cpu"));
  sobel(ImageView(pixels.data(), size, PixelFormat::mono8),
        ImageView(edges.data(), size, PixelFormat::mono8), stream);
  stream.synchronize();
}

bool TestFrame::matches(const ImageView& result) const {
  for (int y = 0; y < size.height; ++y) {
    const auto expected = edges.begin() + std::ptrdiff_t{y} * size.width;
    if (!std::equal(expected, expected + size.width, result.row(y))) return false;
  }
  return true;
}

}  // namespace cugrab::app::benchmarks
