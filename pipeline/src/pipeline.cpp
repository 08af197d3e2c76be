#include "cugrab/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <tuple>
#include <utility>

#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/early_start.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/pipeline_sets.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/internal/trace.hpp"
#include "plan/change.hpp"
#include "run/outputs.hpp"
#include "run/workspace.hpp"

namespace cugrab {
namespace {

constexpr std::size_t max_depth = 16;

ImageSpec real_spec(const ImageSpec& input, const PipelineOptions& options) {
  if (options.depth < 1 || options.depth > max_depth) {
    throw InputError(
        fmt::format("a pipeline's depth is from 1 to {}, not {}.", max_depth, options.depth));
  }
  const PixelFormat format = options.read_as.value_or(input.format);
  detail::require_same_bits(input.format, format);
  return {input.size, format};
}

/// Returns the stages whose models have two inputs, in the order in which the plan has them.
std::vector<detail::ModelClient*> pair_clients(const detail::PipelinePlan& plan) {
  std::vector<detail::ModelClient*> clients;
  for (const detail::Value& value : plan.resolved.values) {
    if (value.client && value.client->takes_pair()) clients.push_back(value.client.get());
  }
  return clients;
}

/// Names the work that bands have been computed for.
struct BandedWork {
  std::uint64_t buffer_serial = 0;
  std::uint64_t buffer_version = 0;
  std::size_t offset = 0;
  std::size_t pitch = 0;
  const Results* results = nullptr;
  const Stream* stream = nullptr;
  unsigned changes = 0;

  [[nodiscard]] auto tied() const {
    return std::tie(buffer_serial, buffer_version, offset, pitch, results, stream, changes);
  }
};

}  // namespace

struct Pipeline::State {
  struct Slot {
    Slot(const State& state, bool profiles)
        : stream(state.plan.device),
          results(state.plan.device, state.outputs),
          workspace(state.plan, profiles, results, stream) {}

    Stream stream;
    Results results;
    Lease frame;
    detail::Workspace workspace;
    BandedWork banded;
  };

  State(const Device& device, const ImageSpec& frame, const Graph& graph,
        const PipelineOptions& options)
      : input(frame),
        plan(detail::make_plan(device, real_spec(frame, options), detail::Internals::state(graph),
                               options)),
        outputs(detail::describe_outputs(plan.resolved)),
        delivered(device, outputs) {
    while (slots.size() < options.depth) slots.emplace_back(*this, options.profile);
  }

  void enqueue(const InputImage& in, Results& out, Slot& slot, Stream& stream, bool blocks) {
    const detail::TraceRange range("frame");
    if (in.peek().spec() != input) {
      throw InputError(
          fmt::format("this pipeline was planned for a {} image, not {}. Make another.",
                      to_string(input), to_string(in.peek().spec())));
    }
    if (stream.device() != plan.device) {
      throw InputError(fmt::format("this pipeline was planned for {}, not {}. Use one device.",
                                   plan.device.info().id, stream.device().info().id));
    }
    in.require_usable_on(stream);
    const std::lock_guard lock(constants_mutex);
    detail::require_suitable(plan, in.peek(), out);
    keep_bands_of(detail::Internals::buffer(in), detail::Internals::layout(in), out, slot, stream);
    slot.banded = {};
    slot.workspace.enqueue(in.in_place(stream), out, stream, blocks);
  }

  void start_on_band(const detail::ArrivedRows& band, Results& out, Slot& slot, Stream& stream) {
    const detail::Layout& layout = band.layout;
    if (ImageSpec{layout.size, layout.format} != input || layout.pitch == 0 ||
        band.buffer.device() != plan.device || slot.workspace.profile() != nullptr) {
      return;
    }
    const std::lock_guard lock(constants_mutex);
    if (!detail::suits(plan, out)) return;
    keep_bands_of(&band.buffer, layout, out, slot, stream);
    slot.workspace.enqueue_band(band.buffer.rows_in_place(stream, layout, band.rows), out, stream);
  }

  /// Forgets the slot's bands unless they were computed for this work.
  void keep_bands_of(const detail::BufferState* buffer, const detail::Layout& layout,
                     const Results& out, Slot& slot, const Stream& stream) const {
    const BandedWork earlier = std::exchange(slot.banded, {});
    if (buffer != nullptr) {
      slot.banded = {
          buffer->serial(), buffer->version(), layout.offset, layout.pitch, &out, &stream, changes};
    }
    if (buffer == nullptr || slot.banded.tied() != earlier.tied()) slot.workspace.forget_bands();
  }

  [[nodiscard]] Slot& next_slot() { return slots[(oldest + in_flight) % slots.size()]; }

  Slot& submit(const InputImage& in) {
    if (in_flight == slots.size()) {
      throw InputError(fmt::format(
          "the pipeline has {} frames in flight already. Call next() when is_full().", in_flight));
    }
    Slot& slot = next_slot();
    enqueue(in, slot.results, slot, slot.stream, false);
    ++in_flight;
    return slot;
  }

  ImageSpec input;
  detail::PipelinePlan plan;
  std::mutex constants_mutex;
  unsigned changes = 0;  ///< It counts the calls of `set`.
  std::vector<OutputInfo> outputs;
  Results delivered;
  std::deque<Slot> slots;
  std::size_t oldest = 0;
  std::size_t in_flight = 0;
};

Pipeline::Pipeline(const Device& device, const ImageSpec& input, const Graph& graph,
                   const PipelineOptions& options)
    : state_(std::make_unique<State>(device, input, graph, options)) {}

Pipeline::Pipeline(Pipeline&& other) noexcept = default;
Pipeline& Pipeline::operator=(Pipeline&& other) noexcept = default;
Pipeline::~Pipeline() = default;

const Device& Pipeline::device() const noexcept { return state_->plan.device; }
const ImageSpec& Pipeline::input() const noexcept { return state_->input; }
const std::vector<OutputInfo>& Pipeline::outputs() const noexcept { return state_->outputs; }
std::size_t Pipeline::in_flight() const noexcept { return state_->in_flight; }
bool Pipeline::is_full() const noexcept { return in_flight() == state_->slots.size(); }
bool Pipeline::uploads() const noexcept { return state_->plan.uploads(); }
const std::vector<std::string>& Pipeline::warnings() const noexcept {
  return state_->plan.warnings;
}

std::vector<std::string> Pipeline::models() const { return detail::describe_models(state_->plan); }

void Pipeline::submit(const Lease& frame) { state_->submit(frame).frame = frame; }
void Pipeline::submit(const InputImage& image) { state_->submit(image); }

void Pipeline::follow_bands(detail::BandSource& frame) {
  for (int rows = 0; const std::optional<detail::ArrivedRows> band = frame.wait_for_band(rows);) {
    detail::start_on_band(*this, *band);
    rows = band->rows;
  }
}

void detail::start_on_band(Pipeline& pipeline, const ArrivedRows& band) {
  if (pipeline.is_full()) return;
  auto& state = Internals::state(pipeline);
  auto& slot = state.next_slot();
  state.start_on_band(band, slot.results, slot, slot.stream);
}

void detail::start_on_band(Pipeline& pipeline, const ArrivedRows& band, Results& results,
                           Stream& stream) {
  auto& state = Internals::state(pipeline);
  state.start_on_band(band, results, state.slots.front(), stream);
}

Results& Pipeline::next() {
  if (in_flight() == 0)
    throw InputError("the pipeline has no frame in flight. Call submit() first.");
  const detail::TraceRange range("next");
  State::Slot& slot = state_->slots[state_->oldest];
  state_->oldest = (state_->oldest + 1) % state_->slots.size();
  --state_->in_flight;
  const Lease frame = std::move(slot.frame);
  const std::exception_ptr failure = detail::failure_of([&] { slot.workspace.finish(); });
  slot.stream.synchronize();
  if (failure) std::rethrow_exception(failure);
  slot.workspace.rethrow_failure();
  detail::settle(state_->plan.resolved, slot.results, slot.stream);
  // The caller may have swapped an unsuitable object into the results, which must not stop the next
  // frame.
  if (!detail::suits(state_->plan, state_->delivered))
    state_->delivered = Results(device(), outputs());
  std::swap(slot.results, state_->delivered);
  return state_->delivered;
}

void Pipeline::operator()(const InputImage& in, Results& out, OptionalStream stream) {
  State::Slot& slot = state_->slots.front();
  slot.workspace.rethrow_failure();
  state_->enqueue(in, out, slot, stream ? *stream : slot.stream, true);
  slot.workspace.finish();
  if (stream) return;
  slot.stream.synchronize();
  slot.workspace.rethrow_failure();
}

void detail::begin_frame(Pipeline& pipeline, const InputImage& in, Results& out, Stream& stream) {
  auto& state = Internals::state(pipeline);
  state.slots.front().workspace.rethrow_failure();
  state.enqueue(in, out, state.slots.front(), stream, false);
}

void detail::end_frame(Pipeline& pipeline) {
  Internals::state(pipeline).slots.front().workspace.finish();
}

void Pipeline::pair_with(Pipeline& second) {
  if (&second == this || in_flight() + second.in_flight() > 0) {
    throw InputError("a pair needs two pipelines that have no frame in flight.");
  }
  const auto own = pair_clients(state_->plan);
  const auto others = pair_clients(second.state_->plan);
  if (own.empty() || own.size() != others.size()) {
    throw InputError("both pipelines of a pair must run the same model with two inputs.");
  }
  for (std::size_t i = 0; i < own.size(); ++i) own[i]->pair_with(*others[i]);
}

bool detail::takes_pairs(const Pipeline& pipeline) {
  return !pair_clients(Internals::state(pipeline).plan).empty();
}

void detail::pair_among(const std::vector<Pipeline*>& pipelines) {
  std::vector<Pipeline*> sides;
  std::copy_if(pipelines.begin(), pipelines.end(), std::back_inserter(sides),
               [](const Pipeline* each) { return takes_pairs(*each); });
  if (sides.empty()) return;
  if (sides.size() == 2) return sides.front()->pair_with(*sides.back());
  throw InputError(
      fmt::format("a model with two inputs takes exactly 2 frames of a set, but it is given {}.",
                  sides.size()));
}

void detail::take_over_pairs(Pipeline& later, const Pipeline& earlier) {
  const auto from = pair_clients(Internals::state(earlier).plan);
  const auto to = pair_clients(Internals::state(later).plan);
  for (std::size_t i = 0; i < std::min(from.size(), to.size()); ++i) to[i]->succeed(*from[i]);
}

void detail::prepare_models(Pipeline& pipeline) {
  for (const Value& value : Internals::state(pipeline).plan.resolved.values) {
    if (!value.client) continue;
    value.client->require_partner();
    value.client->warm_up();
  }
}

void Pipeline::set(std::string_view id, std::string_view options) {
  const std::lock_guard lock(state_->constants_mutex);
  ++state_->changes;
  detail::change_options(state_->plan, id, options);
}

ImageSpec Pipeline::input_of(std::string_view id) const {
  const std::lock_guard lock(state_->constants_mutex);
  return state_->plan.resolved.input_of(detail::find_stage(state_->plan, id));
}

void Pipeline::replace(std::string_view id, const Operation& operation) {
  const std::lock_guard lock(state_->constants_mutex);
  ++state_->changes;
  detail::change_kernel(state_->plan, id, detail::plan_of(operation));
}

std::vector<StepInfo> Pipeline::steps() const {
  const std::lock_guard lock(state_->constants_mutex);
  std::vector<StepInfo> steps = detail::describe_steps(state_->plan);
  std::vector<double> totals_us(steps.size());
  std::size_t frames = 0;
  for (State::Slot& slot : state_->slots) {
    detail::Profile* profile = slot.workspace.profile();
    if (profile == nullptr) break;
    profile->collect();
    frames += profile->frames();
    for (std::size_t i = 0; i < steps.size(); ++i) totals_us[i] += profile->span(i).total_us;
  }
  for (std::size_t i = 0; i < steps.size() && frames > 0; ++i) {
    steps[i].time.emplace(totals_us[i] / static_cast<double>(frames));
  }
  return steps;
}

std::string Pipeline::explain() const {
  const std::lock_guard lock(state_->constants_mutex);
  return detail::explain(state_->plan, state_->slots.size());
}

}  // namespace cugrab
