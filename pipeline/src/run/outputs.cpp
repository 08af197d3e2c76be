#include "run/outputs.hpp"

#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/prediction_state.hpp"

namespace cugrab::detail {
namespace {

template <class Held, class Wanted>
bool holds(const ResultEntry& entry, const Spec& spec) {
  const auto* held = std::get_if<Held>(&entry.value);
  const auto* wanted = std::get_if<Wanted>(&spec);
  return held != nullptr && wanted != nullptr && held->spec() == *wanted;
}

bool suits(const Device& device, ResultEntry& entry, const Spec& spec) {
  const bool is_stats =
      std::holds_alternative<StatsResult>(entry.value) && std::holds_alternative<StatsSpec>(spec);
  const auto* prediction = std::get_if<Prediction>(&entry.value);
  const auto* arrays = std::get_if<PredictionSpec>(&spec);
  const bool is_prediction =
      prediction != nullptr && arrays != nullptr && prediction->arrays() == *arrays;
  if (!is_stats && !is_prediction && !holds<Image, ImageSpec>(entry, spec) &&
      !holds<Tensor, TensorSpec>(entry, spec)) {
    return false;
  }
  const BufferState& buffer = buffer_of(entry, spec);
  return buffer.device() == device &&
         (is_stats || buffer.memory() == device.resolve(Memory::automatic));
}

}  // namespace

std::vector<OutputInfo> describe_outputs(const Flow& flow) {
  std::vector<OutputInfo> infos;
  for (const Flow::Output& output : flow.outputs) {
    const Spec& spec = flow.values[output.value].spec;
    OutputInfo& info = infos.emplace_back(OutputInfo{output.name, output.kind});
    if (const auto* image = std::get_if<ImageSpec>(&spec)) info.image = *image;
    if (const auto* tensor = std::get_if<TensorSpec>(&spec)) info.tensor = *tensor;
    if (const auto* arrays = std::get_if<PredictionSpec>(&spec)) info.arrays = *arrays;
  }
  return infos;
}

bool suits(const PipelinePlan& plan, Results& results) {
  const Flow& flow = plan.flow;
  if (results.entries().size() != flow.outputs.size()) return false;
  for (std::size_t i = 0; i < flow.outputs.size(); ++i) {
    const auto& [name, value, downloads, kind] = flow.outputs[i];
    ResultEntry& entry = results.entries()[i];
    if (entry.name != name || !suits(plan.device, entry, flow.values[value].spec)) return false;
  }
  return true;
}

void require_suitable(const PipelinePlan& plan, const ImageView& frame, Results& results) {
  if (!suits(plan, results)) {
    throw InputError("the results are not those of this pipeline. Make them from its outputs().");
  }
  for (std::size_t i = 0; i < plan.flow.outputs.size(); ++i) {
    const Value& value = plan.flow.values[plan.flow.outputs[i].value];
    ResultEntry& entry = results.entries()[i];
    if (value.role() == Role::copy && value.source == Flow::frame) {
      require_same_rows("the pipeline", frame.as(value.image().format),
                        InputImage(std::get<Image>(entry.value)).peek());
    }
    const BufferState& buffer = buffer_of(entry, value.spec);
    const auto* image = std::get_if<Image>(&entry.value);
    if (image != nullptr &&
        static_cast<std::size_t>(
            reinterpret_cast<std::uintptr_t>(frame.data()) -
            reinterpret_cast<std::uintptr_t>(InputImage(*image).peek().data())) < buffer.size()) {
      throw InputError("a pipeline cannot write over its own input. Give it other results.");
    }
  }
}

BufferState& buffer_of(ResultEntry& entry, const Spec& spec) {
  if (auto* image = std::get_if<Image>(&entry.value)) return image->buffer();
  if (auto* tensor = std::get_if<Tensor>(&entry.value)) return tensor->buffer();
  if (auto* prediction = std::get_if<Prediction>(&entry.value))
    return prediction->state().buffer.state();
  return std::get<StatsResult>(entry.value).totals_for(std::get<StatsSpec>(spec).size);
}

void settle(const Flow& flow, Results& results) {
  for (std::size_t i = 0; i < flow.outputs.size(); ++i) {
    buffer_of(results.entries()[i], flow.values[flow.outputs[i].value].spec).settle();
  }
  for (ResultEntry& entry : results.entries()) {
    const auto* prediction = std::get_if<Prediction>(&entry.value);
    if (prediction == nullptr || !prediction->state().failure) continue;
    std::rethrow_exception(prediction->state().failure);
  }
}

}  // namespace cugrab::detail
