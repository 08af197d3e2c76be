#include "cugrab/internal/stage_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "text/graph_stages.hpp"

namespace cugrab::detail {
namespace {

/// Shows the choices with the default first, or else the default alone.
std::string shown_value(const OptionDef& option) {
  if (option.names_file()) return "FILE";
  if (!option.word.empty()) return "N|" + option.word;
  if (option.choices.empty()) return option.default_text;
  std::vector<std::string> choices = option.choices;
  const auto usual = std::find(choices.begin(), choices.end(), option.default_text);
  if (usual != choices.end()) std::rotate(choices.begin(), usual, usual + 1);
  return fmt::format("{}", fmt::join(choices, "|"));
}

}  // namespace

const std::vector<StageDef>& operation_stages() {
#define CUGRAB_CALL_STAGE(name) name##_stage(),
  // The list is never destroyed, because another thread may read a pipeline while the program
  // exits.
  static const auto& stages =
      *new std::vector<StageDef>{CUGRAB_OPERATION_STAGES(CUGRAB_CALL_STAGE)};
#undef CUGRAB_CALL_STAGE
  return stages;
}

std::vector<StageDef> all_stages() {
  std::vector<StageDef> stages = operation_stages();
  for (const GraphStage& stage : graph_stages()) stages.push_back(stage.definition);
  return stages;
}

std::string synopsis(const StageDef& stage) {
  std::string text = stage.name;
  for (const OptionDef& option : stage.options) {
    const std::string word = fmt::format("{}={}", option.name, shown_value(option));
    text += option.is_required ? " " + word : " [" + word + "]";
  }
  return text;
}

}  // namespace cugrab::detail
