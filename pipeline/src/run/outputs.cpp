#include "run/outputs.hpp"

#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/prediction_state.hpp"

namespace cugrab::detail {
namespace {

template <class Held>
bool holds(const ResultEntry& entry, const Spec& spec) {
  const auto* held = std::get_if<Held>(&entry.value);
  return held != nullptr && Spec(held->spec()) == spec;
}

bool has_form_of(const ResultEntry& entry, OutputKind kind, const Spec& spec) {
  if (kind == OutputKind::image) return holds<Image>(entry, spec);
  if (kind == OutputKind::tensor) return holds<Tensor>(entry, spec);
  if (kind == OutputKind::stats) return std::holds_alternative<StatsResult>(entry.value);
  const auto& wanted = std::get<ArraySpecs>(spec);
  if (kind == OutputKind::arrays) {
    const auto* arrays = std::get_if<NamedArrays>(&entry.value);
    return arrays != nullptr && arrays->specs() == wanted;
  }
  const auto* prediction = std::get_if<Prediction>(&entry.value);
  return prediction != nullptr && Internals::state(*prediction).arrays == wanted;
}

bool suits(const PipelinePlan& plan, ResultEntry& entry, const ResolvedGraph::Output& output) try {
  const Spec& spec = plan.resolved.values[output.value].spec;
  if (entry.name != output.name || !has_form_of(entry, output.kind, spec)) return false;
  const BufferState& buffer = buffer_of(entry, plan.resolved, output.value);
  return buffer.device() == plan.device &&
         (output.kind == OutputKind::stats ||
          buffer.memory() == plan.device.resolve(Memory::automatic));
} catch (const InputError&) {
  return false;  // The caller has moved it away.
}

}  // namespace

std::vector<OutputInfo> describe_outputs(const ResolvedGraph& resolved) {
  std::vector<OutputInfo> infos;
  for (const ResolvedGraph::Output& output : resolved.outputs) {
    const Spec& spec = resolved.values[output.value].spec;
    OutputInfo& info = infos.emplace_back(OutputInfo{output.name, output.kind});
    if (const auto* image = std::get_if<ImageSpec>(&spec)) info.image = *image;
    if (const auto* tensor = std::get_if<TensorSpec>(&spec)) info.tensor = *tensor;
    const auto* arrays = std::get_if<ArraySpecs>(&spec);
    if (arrays != nullptr && output.kind != OutputKind::stats) info.arrays = *arrays;
  }
  return infos;
}

bool suits(const PipelinePlan& plan, Results& results) {
  const ResolvedGraph& resolved = plan.resolved;
  if (Internals::entries(results).size() != resolved.outputs.size()) return false;
  for (std::size_t i = 0; i < resolved.outputs.size(); ++i) {
    if (!suits(plan, Internals::entries(results)[i], resolved.outputs[i])) return false;
  }
  return true;
}

void require_suitable(const PipelinePlan& plan, const ImageView& frame, Results& results) {
  if (!suits(plan, results)) {
    throw InputError("the results are not those of this pipeline. Make them from its outputs().");
  }
  for (std::size_t i = 0; i < plan.resolved.outputs.size(); ++i) {
    const Value& value = plan.resolved.values[plan.resolved.outputs[i].value];
    ResultEntry& entry = Internals::entries(results)[i];
    if (value.role() == Role::copy && value.source == ResolvedGraph::frame) {
      require_same_rows("the pipeline", frame.as(value.image().format),
                        InputImage(std::get<Image>(entry.value)).peek());
    }
    const BufferState& buffer = buffer_of(entry, plan.resolved, plan.resolved.outputs[i].value);
    const auto* image = std::get_if<Image>(&entry.value);
    if (image != nullptr &&
        static_cast<std::size_t>(
            reinterpret_cast<std::uintptr_t>(frame.data()) -
            reinterpret_cast<std::uintptr_t>(InputImage(*image).peek().data())) < buffer.size()) {
      throw InputError("a pipeline cannot write over its own input. Give it other results.");
    }
  }
}

BufferState& buffer_of(ResultEntry& entry, const ResolvedGraph& resolved, std::size_t value) {
  if (auto* image = std::get_if<Image>(&entry.value)) return Internals::buffer(*image);
  if (auto* tensor = std::get_if<Tensor>(&entry.value)) return Internals::buffer(*tensor);
  if (auto* arrays = std::get_if<NamedArrays>(&entry.value)) return Internals::buffer(*arrays);
  if (auto* prediction = std::get_if<Prediction>(&entry.value))
    return Internals::state(Internals::state(*prediction).buffer);
  return Internals::totals_for(std::get<StatsResult>(entry.value), resolved.input_of(value));
}

void settle(const ResolvedGraph& resolved, Results& results, const Stream& synchronized) {
  for (std::size_t i = 0; i < resolved.outputs.size(); ++i) {
    buffer_of(Internals::entries(results)[i], resolved, resolved.outputs[i].value)
        .settle_after(synchronized);
  }
  for (ResultEntry& entry : Internals::entries(results)) {
    const auto* prediction = std::get_if<Prediction>(&entry.value);
    if (prediction == nullptr || !Internals::state(*prediction).failure) continue;
    std::rethrow_exception(Internals::state(*prediction).failure);
  }
}

}  // namespace cugrab::detail
