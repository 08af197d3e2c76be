#include "planned_stage.hpp"

#include <algorithm>

#include "cugrab/image_file.hpp"
#include "cugrab/internal/array_file.hpp"
#include "cugrab/internal/planned_operation.hpp"
#include "cugrab/internal/stage_list.hpp"

namespace cugrab::app::benchmarks {
namespace {

/// Splits a stage's text at the spaces that are not between single quotes.
detail::StageText split_stage(const std::string& text) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (const char character : text) {
    if (character == '\'') {
      is_quoted = !is_quoted;
    } else if (character == ' ' && !is_quoted) {
      words.emplace_back();
    } else {
      words.back() += character;
    }
  }
  detail::StageText stage(words[0], 1);
  for (std::size_t i = 1; i < words.size(); ++i) stage.add_option(words[i]);
  return stage;
}

}  // namespace

std::optional<Operation> plan_stage(const Device& device, const ImageSpec& in,
                                    const std::string& text) {
  const detail::StageText given = split_stage(text);
  const std::vector<detail::StageDef>& stages = detail::operation_stages();
  const auto stage = std::find_if(stages.begin(), stages.end(), [&](const detail::StageDef& known) {
    return known.name == given.name();
  });
  if (stage == stages.end() || stage->gives != detail::Gives::image || stage->bind == nullptr) {
    return {};
  }
  const detail::BoundStage bound =
      stage->bind({stage->options, given, [](const std::string& path) { return read_image(path); },
                   detail::read_positions});
  const auto* planner = std::get_if<detail::Planner>(&bound.action);
  if (planner == nullptr) return {};
  return detail::PlannedOperation(device, in, (*planner)(device, in));
}

}  // namespace cugrab::app::benchmarks
