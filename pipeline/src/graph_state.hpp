#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cugrab/error.hpp"
#include "cugrab/graph.hpp"
#include "text/stage_text.hpp"

namespace cugrab::detail {

/// A node of a `Graph`: conversions to what it `takes`, and then its action.
struct Stage {
  struct Measure {};
  struct Infer {
    std::filesystem::path model;
    ModelOptions loading;
    std::optional<DetectOptions> detect;
  };
  struct Upload {};
  struct Download {};
  using Action = std::variant<std::monostate, MakeOperation, UserKernel, TensorOptions,
                              TensorLayout, Measure, Infer, Upload, Download>;

  std::size_t source = 0;
  Takes takes = Takes::anything;
  Action action{};
  OutputKind kind = OutputKind::image;
  std::string id{};
  std::optional<StageText> text{};
};

struct GraphState {
  struct Output {
    std::string name;
    std::size_t stage;
  };

  /// The first is the frame, and each comes after its source.
  std::vector<Stage> stages{1};
  std::vector<Output> outputs;
};

/// Calls `work`, and puts `label` before the message of any `InputError`.
template <class Work>
auto about(const std::string& label, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    throw InputError(label + ": " + error.what());
  }
}

}  // namespace cugrab::detail
