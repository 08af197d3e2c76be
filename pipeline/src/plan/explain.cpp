#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cugrab/internal/model_client.hpp"
#include "plan/bands.hpp"
#include "plan/plan.hpp"

namespace cugrab::detail {
namespace {

std::size_t pixel_bytes(const Spec& spec) {
  const auto* image = std::get_if<ImageSpec>(&spec);
  return image != nullptr ? dense_bytes(*image) : stored_bytes(spec);
}

/// Whole rows count as read wherever a resampler takes any of their pixels.
std::size_t bytes_moved(const ResolvedGraph& resolved, const Step& step) {
  const std::size_t written = pixel_bytes(resolved.values[step.to()].spec);
  if (step.kind == Step::Kind::upload || step.kind == Step::Kind::download) return written;
  double cropped = 1;
  double bands_a_row = 1;
  int band_rows = 1;
  const auto share = [&] { return cropped * std::min(1.0, bands_a_row * band_rows); };
  double read = 0;
  for (auto link = step.chain.rbegin(); link != step.chain.rend(); ++link) {
    const Value& value = resolved.values[*link];
    const Fusion& fusion = value.kernel.fusion;
    if (value.kernel.table) read += share() * static_cast<double>(value.kernel.table->size_bytes());
    if (fusion.role == Role::window) band_rows += 2 * fusion.reach;
    if (fusion.role == Role::crop) {
      cropped *= pixels(value.image().size) / pixels(resolved.input_of(*link).size);
    } else if (fusion.role == Role::resample) {
      bands_a_row = static_cast<double>(fusion.part.height) / resolved.input_of(*link).size.height;
      band_rows = fusion.reach;
    }
  }
  const Spec& in = resolved.values[resolved.values[step.chain.front()].source].spec;
  return written + static_cast<std::size_t>(read + share() * static_cast<double>(pixel_bytes(in)));
}

std::string amount(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  return size < 1e6 ? fmt::format("{:.0f} kB", size / 1e3) : fmt::format("{:.1f} MB", size / 1e6);
}

std::string describe_result(const ResolvedGraph& resolved, const Step& step) {
  const ResolvedGraph::Output* output = resolved.output_of(step.to());
  if (output != nullptr && output->kind == OutputKind::stats) return "statistics";
  return describe(resolved.values[step.to()].spec);
}

std::string place_of(const ResolvedGraph& resolved, const Step& step) {
  if (step.kind == Step::Kind::download) return "the host";
  const ResolvedGraph::Output* output = resolved.output_of(step.to());
  return output != nullptr ? fmt::format("'{}'", output->name) : "arena + " + amount(step.offset);
}

std::string as_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i)
      text += fmt::format("  {:<{}}", row[i], widths[i]);
    text += fmt::format("  {}\n", row.back());
  }
  return text;
}

std::string early_note(const PipelinePlan& plan) {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    if (starts_early(plan, plan.steps[i])) numbers.push_back(i + 1);
  }
  if (numbers.empty()) return "no step can start before a frame is whole";
  return fmt::format("step{} {} can start while a frame is arriving", numbers.size() > 1 ? "s" : "",
                     fmt::join(numbers, ", "));
}

}  // namespace

std::vector<StepInfo> describe_steps(const PipelinePlan& plan) {
  std::vector<StepInfo> infos;
  for (const Step& step : plan.steps) {
    std::vector<std::string> stages;
    stages.reserve(step.chain.size());
    for (const std::size_t link : step.chain) stages.push_back(plan.resolved.values[link].name);
    if (step.kind == Step::Kind::download) stages = {"download"};
    infos.push_back({stages, step.after, describe_result(plan.resolved, step),
                     bytes_moved(plan.resolved, step)});
    if (step.kind != Step::Kind::model) continue;
    infos.back().provider = plan.resolved.values[step.to()].model->provider();
  }
  return infos;
}

std::vector<std::string> describe_models(const PipelinePlan& plan) {
  std::vector<std::string> descriptions;
  for (const Value& value : plan.resolved.values) {
    if (value.model) descriptions.push_back(value.model->description());
  }
  return descriptions;
}

std::string explain(const PipelinePlan& plan, std::size_t depth) {
  const ResolvedGraph& resolved = plan.resolved;
  const std::vector<StepInfo> infos = describe_steps(plan);
  std::vector<std::vector<std::string>> rows{{"Step", "Reads", "Work", "Result", "In", "Moves"}};
  std::size_t moved = 0;
  for (std::size_t i = 0; i < infos.size(); ++i) {
    const Step& step = plan.steps[i];
    std::string reads = step.after ? std::to_string(*step.after + 1) : "frame";
    if (step.view) reads += fmt::format(", a {}x{} view", step.view->width, step.view->height);
    std::string work = fmt::format("{}", fmt::join(infos[i].stages, " + "));
    if (step.kind == Step::Kind::fused) {
      work = fmt::format("fused [{}x{}]: {}", step.shape.columns, step.shape.rows, work);
    }
    rows.push_back({std::to_string(i + 1), reads, work, infos[i].result, place_of(resolved, step),
                    amount(infos[i].bytes_moved)});
    moved += infos[i].bytes_moved;
  }

  std::size_t output_bytes = 0;
  for (const ResolvedGraph::Output& output : resolved.outputs) {
    output_bytes += stored_bytes(resolved.values[output.value].spec);
  }
  std::string text = fmt::format(
      "Plan for {} on {}\n{}"
      "Frame    {}\nFusion   {}\nTuning   {}\nLaunch   {}\nEarly    {}\n"
      "Memory   {} of arena and {} of outputs for each of {} frames in flight\n"
      "Moves    {} a frame\n",
      describe(resolved.values[ResolvedGraph::frame].spec), plan.device.info().id, as_table(rows),
      plan.input_note, plan.fusion_note, plan.tuning_note, plan.launch_note, early_note(plan),
      amount(plan.arena_bytes), amount(output_bytes), depth, amount(moved));
  for (const std::string& model : describe_models(plan))
    text += fmt::format("Model    {}\n", model);
  for (const Value& value : resolved.values) {
    const std::string sharing = value.client ? value.client->describe_sharing() : "";
    if (!sharing.empty()) text += fmt::format("Batches  {}\n", sharing);
  }
  if (!resolved.cancelled.empty())
    text += fmt::format("Cancels  {}\n", fmt::join(resolved.cancelled, ", "));
  return text;
}

}  // namespace cugrab::detail
