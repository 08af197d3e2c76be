#include <fmt/format.h>

#include <algorithm>

#include "model/runner.hpp"
#include "plan/plan.hpp"

namespace cugrab::detail {
namespace {

double pixels(Size size) { return static_cast<double>(size.width) * size.height; }

std::size_t pixel_bytes(const Spec& spec) {
  const auto* image = std::get_if<ImageSpec>(&spec);
  return image != nullptr ? dense_bytes(*image) : stored_bytes(spec);
}

/// Whole rows count as read wherever a resampler takes any of their pixels.
std::size_t bytes_moved(const Flow& flow, const Step& step) {
  const std::size_t written = pixel_bytes(flow.values[step.to()].spec);
  if (step.kind == Step::Kind::upload || step.kind == Step::Kind::download) return written;
  double cropped = 1;
  double bands_a_row = 1;
  int band_rows = 1;
  const auto share = [&] { return cropped * std::min(1.0, bands_a_row * band_rows); };
  double read = 0;
  for (auto link = step.chain.rbegin(); link != step.chain.rend(); ++link) {
    const Value& value = flow.values[*link];
    const Fusion& fusion = value.kernel.fusion;
    if (value.kernel.table) read += share() * static_cast<double>(value.kernel.table->size_bytes());
    if (fusion.role == Role::window) band_rows += 2 * fusion.reach;
    if (fusion.role == Role::crop) {
      cropped *= pixels(value.image().size) / pixels(flow.input_of(*link).size);
    } else if (fusion.role == Role::resample) {
      bands_a_row = static_cast<double>(fusion.part.height) / flow.input_of(*link).size.height;
      band_rows = fusion.reach;
    }
  }
  const Spec& in = flow.values[flow.values[step.chain.front()].source].spec;
  return written + static_cast<std::size_t>(read + share() * static_cast<double>(pixel_bytes(in)));
}

std::string amount(std::size_t bytes) {
  const auto size = static_cast<double>(bytes);
  return size < 1e6 ? fmt::format("{:.0f} kB", size / 1e3) : fmt::format("{:.1f} MB", size / 1e6);
}

std::string place_of(const Flow& flow, const Step& step) {
  if (step.kind == Step::Kind::download) return "the host";
  const Flow::Output* output = flow.output_of(step.to());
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

}  // namespace

std::vector<StepInfo> describe_steps(const PipelinePlan& plan) {
  std::vector<StepInfo> infos;
  for (const Step& step : plan.steps) {
    std::vector<std::string> stages;
    stages.reserve(step.chain.size());
    for (const std::size_t link : step.chain) stages.push_back(plan.flow.values[link].name);
    if (step.kind == Step::Kind::download) stages = {"download"};
    infos.push_back({stages, step.after, describe(plan.flow.values[step.to()].spec),
                     bytes_moved(plan.flow, step)});
    if (step.kind != Step::Kind::model) continue;
    infos.back().provider = plan.flow.values[step.to()].model->provider();
  }
  return infos;
}

std::vector<std::string> describe_models(const PipelinePlan& plan) {
  std::vector<std::string> descriptions;
  for (const Value& value : plan.flow.values) {
    if (value.model) descriptions.push_back(value.model->description());
  }
  return descriptions;
}

std::string explain(const PipelinePlan& plan, std::size_t depth) {
  const Flow& flow = plan.flow;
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
    rows.push_back({std::to_string(i + 1), reads, work, infos[i].result, place_of(flow, step),
                    amount(infos[i].bytes_moved)});
    moved += infos[i].bytes_moved;
  }

  std::size_t output_bytes = 0;
  for (const Flow::Output& output : flow.outputs) {
    output_bytes += stored_bytes(flow.values[output.value].spec);
  }
  std::string text = fmt::format(
      "Plan for {} on {}\n{}"
      "Frame    {}\nFusion   {}\nTuning   {}\nLaunch   {}\n"
      "Memory   {} of arena and {} of outputs for each of {} frames in flight\n"
      "Moves    {} a frame\n",
      describe(flow.values[Flow::frame].spec), plan.device.info().id, as_table(rows),
      plan.input_note, plan.fusion_note, plan.tuning_note, plan.launch_note,
      amount(plan.arena_bytes), amount(output_bytes), depth, amount(moved));
  for (const std::string& model : describe_models(plan))
    text += fmt::format("Model    {}\n", model);
  if (!flow.cancelled.empty())
    text += fmt::format("Cancels  {}\n", fmt::join(flow.cancelled, ", "));
  return text;
}

}  // namespace cugrab::detail
