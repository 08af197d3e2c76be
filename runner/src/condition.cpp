#include "cugrab/condition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "condition_state.hpp"
#include "cugrab/internal/write_log.hpp"

namespace cugrab {
namespace detail {
namespace {

using Reading = ConditionState::Reading;
/// The values are in the order of `field_names`.
using FieldValues = std::array<double, 7>;

constexpr std::size_t first_colour_field = 4;
constexpr std::size_t first_area_field = 2;

std::vector<std::string> field_names(OutputKind kind) {
  switch (kind) {
    case OutputKind::stats:
      return {"minimum", "maximum", "mean", "sharpness", "red", "green", "blue"};
    case OutputKind::arrays:
      return {"count", "overflow", "total_area", "largest_area", "smallest_area", "mean_area"};
    case OutputKind::boxes: return {"count", "best_score"};
    default: return {};
  }
}

FieldValues stats_fields(const Reading& reading, const Results& results) {
  const ImageStats stats = results.stats(reading.output.name);
  if (reading.needs_colour && !stats.channels) throw colour_of_gray(reading.output.name);
  const auto [red, green, blue] = stats.channels.value_or(std::array<double, 3>{});
  return {static_cast<double>(stats.minimum),
          static_cast<double>(stats.maximum),
          stats.mean,
          stats.sharpness,
          red,
          green,
          blue};
}

/// Reads the arrays in place, because a `BlobList` would need memory.
FieldValues blob_fields(const Reading& reading, const Results& results,
                        std::atomic<bool>& has_warned) {
  const NamedArrays& arrays = results.arrays(reading.output.name);
  const double count = arrays.host("count")[0];
  const double overflow = arrays.host("overflow")[0];
  const ArrayView areas = arrays.host("area");
  const std::size_t listed = std::min(static_cast<std::size_t>(count), areas.spec.count());
  if (!reading.needs_areas || listed == 0) return {count, overflow};
  if (overflow != 0 && !has_warned.exchange(true)) {
    write_log(LogLevel::warning,
              fmt::format("a frame has {0} blobs, and the condition sees the areas of only the "
                          "first {1}. Raise the stage's limit, or test {2}.overflow too.",
                          count, listed, reading.output.name));
  }
  double total = 0;
  double largest = areas[0];
  double smallest = areas[0];
  for (std::size_t i = 0; i < listed; ++i) {
    total += areas[i];
    largest = std::max(largest, areas[i]);
    smallest = std::min(smallest, areas[i]);
  }
  return {count, overflow, total, largest, smallest, total / static_cast<double>(listed)};
}

FieldValues box_fields(const Reading& reading, const Results& results) {
  const std::vector<Box> boxes = results.boxes(reading.output.name);
  return {static_cast<double>(boxes.size()), boxes.empty() ? 0.0 : boxes.front().score};
}

FieldValues field_values(const Reading& reading, const Results& results,
                         std::atomic<bool>& has_warned) {
  switch (reading.output.kind) {
    case OutputKind::stats: return stats_fields(reading, results);
    case OutputKind::boxes: return box_fields(reading, results);
    default: return blob_fields(reading, results, has_warned);
  }
}

std::shared_ptr<ConditionState> parse_for_graph(std::string_view text, const Graph& graph) {
  std::vector<Reading> readings;
  std::vector<std::string> names;
  std::vector<std::pair<std::size_t, std::size_t>> meanings;  // Each is a reading and a field.
  for (const Graph::Output& output : graph.outputs()) {
    const std::vector<std::string> fields = field_names(output.kind);
    for (std::size_t field = 0; field < fields.size(); ++field) {
      names.push_back(output.name + '.' + fields[field]);
      meanings.emplace_back(readings.size(), field);
    }
    readings.push_back({output});
  }

  auto state = std::make_shared<ConditionState>();
  state->expression = parse_condition(text, names);
  for (std::size_t place = 0; place < state->expression.variables.size(); ++place) {
    const auto [index, field] = meanings[state->expression.variables[place]];
    Reading& reading = readings[index];
    const OutputKind kind = reading.output.kind;
    reading.uses.push_back({field, place});
    reading.needs_colour |= kind == OutputKind::stats && field >= first_colour_field;
    reading.needs_areas |= kind == OutputKind::arrays && field >= first_area_field;
  }
  for (Reading& reading : readings) {
    if (!reading.uses.empty()) state->readings.push_back(std::move(reading));
  }
  return state;
}

}  // namespace

InputError colour_of_gray(const std::string& output) {
  return InputError(
      fmt::format("the condition reads a colour's mean, but '{0}' measures only gray values. "
                  "Use {0}.mean, or for a YUV image put rgb before stats.",
                  output));
}

}  // namespace detail

Condition::Condition(std::string_view text, const Graph& graph)
    : state_(detail::parse_for_graph(text, graph)) {}

bool Condition::operator()(const Results& results) const {
  std::array<double, detail::Program::max_steps> values{};
  for (const detail::ConditionState::Reading& reading : state_->readings) {
    const auto fields = detail::field_values(reading, results, state_->has_warned);
    for (const auto& [field, place] : reading.uses) values.at(place) = fields.at(field);
  }
  return detail::evaluate(state_->expression, values.data()) != 0;
}

}  // namespace cugrab
