#include "run/workspace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "cugrab/internal/trace.hpp"
#include "plan/bands.hpp"
#include "run/issue.hpp"
#include "run/outputs.hpp"

namespace cugrab::detail {

Workspace::Workspace(const PipelinePlan& plan, bool profiles, Results& results, Stream& stream)
    : plan_(plan),
      locations_(plan.resolved.values.size()),
      rows_done_(plan.steps.size()),
      tickets_(plan.steps.size()),
      recorded_(plan.steps.size()),
      arena_(plan.device, std::max<std::size_t>(plan.arena_bytes, 1), Memory::device) {
  for (const StepInfo& step : describe_steps(plan)) {
    labels_.push_back(fmt::format("{}", fmt::join(step.stages, " + ")));
  }
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    if (plan.steps[i].kind == Step::Kind::model) tickets_[i].emplace(plan.device);
  }
  if (profiles) profile_.emplace(plan.device, plan.steps.size());
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    if (plan.uses_cuda_graph) recorder_ = make_cuda_graph_recorder(plan.device, plan.steps.size());
  }
  if (recorder_) {
    // Any address will do for the frame, because the first real frame replaces it.
    locate({stored_plane(arena_.on(stream), plan.resolved.values[ResolvedGraph::frame].spec)},
           results, stream);
    record_changes(stream);
    recorder_->instantiate();
    return;
  }
  while (side_streams_.size() + 1 < plan.streams) side_streams_.emplace_back(plan.device);
  while (passed_.size() <= plan.steps.size()) passed_.emplace_back(plan.device);
}

Workspace::~Workspace() {
  static_cast<void>(failure_of([&] { finish(); }));  // Nobody will read this frame's results.
}

void Workspace::enqueue(const ImageView& frame, Results& results, Stream& stream, bool blocks) {
  finish();
  blocks_ = blocks;
  if (profile_) profile_->collect();
  locate({as_plane(frame), frame.memory()}, results, stream);
  if (recorder_) {
    // The upload starts first, so that it hides the time of updating the graph.
    if (uses_copy_engine(plan_.resolved, plan_.steps.front())) enqueue_step(0, stream, nullptr);
    record_changes(stream);
    recorder_->run(stream);
  } else {
    const auto join = [&] {
      for (Stream& side : side_streams_) stream.wait(side);
    };
    try {
      enqueue_steps(stream);
    } catch (...) {
      join();  // Otherwise the frame could go back to the camera while a branch reads it.
      for (std::size_t i = 0; i < tickets_.size(); ++i) {
        if (is_pending(i)) client_of(i).abandon(*tickets_[i]);
      }
      unfinished_ = &stream;
      static_cast<void>(failure_of([&] { finish(); }));
      throw;
    }
    join();
    for (std::size_t i = 0; i < tickets_.size(); ++i) {
      if (is_pending(i)) unfinished_ = &stream;
    }
  }
  if (profile_ && unfinished_ == nullptr) profile_->expect_frame(stream);
}

void Workspace::finish() {
  if (unfinished_ == nullptr) return;
  Stream& stream = *std::exchange(unfinished_, nullptr);
  FirstFailure failure;
  for (std::size_t i = 0; i < tickets_.size(); ++i) {
    if (!is_pending(i)) continue;
    failure.attempt([&] {
      client_of(i).await(*tickets_[i], stream);
      if (profile_) profile_->span(i).end.record(stream);
      for (std::size_t later = i + 1; later < plan_.steps.size(); ++later) {
        if (plan_.steps[later].after == i) enqueue_step(later, stream, nullptr);
      }
    });
  }
  failure.rethrow_if_failed();
  if (profile_) profile_->expect_frame(stream);
}

void Workspace::enqueue_band(const ImageView& top, Results& results, Stream& stream) {
  if (unfinished_ != nullptr) return;
  Plane frame = as_plane(top);
  frame.height = plan_.resolved.values[ResolvedGraph::frame].image().size.height;
  // A CUDA graph launches every step, so its last rows are left to it.
  if (recorder_ && top.height() == frame.height) return;
  locate({frame, top.memory()}, results, stream);
  for (std::size_t i = 0; i < plan_.steps.size(); ++i) {
    const Step& step = plan_.steps[i];
    if (!starts_early(plan_, step)) continue;
    const int in_rows = step.after ? rows_done_[*step.after] : top.height();
    const int end = computable_rows(plan_.resolved, step, in_rows);
    if (end <= rows_done_[i]) continue;
    Planes planes = planes_of(i);
    planes.in.height = std::min(planes.in.height, in_rows - (step.view ? step.view->y : 0));
    planes.band_limit = end;
    const TraceRange range(labels_[i].c_str());
    issue(plan_.resolved, step, {planes, reads_of(step), &stream, labels_[i].c_str()});
    rows_done_[i] = end;
  }
}

void Workspace::rethrow_failure() {
  const std::lock_guard lock(failure_mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workspace::locate(const Location& frame, Results& results, Stream& stream) {
  const ResolvedGraph& resolved = plan_.resolved;
  const Memory own_memory = plan_.device.resolve(Memory::device);
  arena_start_ = static_cast<std::uint8_t*>(arena_.on(stream, Access::write));
  locations_[ResolvedGraph::frame] = frame;
  for (const Step& step : plan_.steps) {
    const Value& value = resolved.values[step.to()];
    locations_[step.to()] = {
        step.kind == Step::Kind::upload
            ? upload_plane(arena_start_ + step.offset, value.image(), frame.plane.pitch == 0)
            : stored_plane(arena_start_ + step.offset, value.spec),
        own_memory};
  }
  for (std::size_t i = 0; i < resolved.outputs.size(); ++i) {
    const ResolvedGraph::Output& output = resolved.outputs[i];
    const Spec& spec = resolved.values[output.value].spec;
    BufferState& buffer = buffer_of(Internals::entries(results)[i], resolved, output.value);
    const bool is_staged = buffer.memory() == Memory::staged;
    locations_[output.value] = {
        stored_plane(buffer.on(stream, Access::write), spec),
        is_staged ? own_memory : buffer.memory(),
        is_staged && output.downloads ? buffer.on_with_download(stream) : nullptr, buffer.serial()};
    if (auto* prediction = std::get_if<Prediction>(&Internals::entries(results)[i].value)) {
      locations_[output.value].prediction = &Internals::state(*prediction);
      Internals::state(*prediction).detection = resolved.values[output.value].detection;
      Internals::state(*prediction).metadata = resolved.values[output.value].model->metadata();
    }
  }
}

Planes Workspace::planes_of(std::size_t index) const {
  const Step& step = plan_.steps[index];
  Planes planes{viewed(locations_[step.from].plane, plan_.resolved, step),
                locations_[step.to()].plane, nullptr, rows_done_[index]};
  planes.workspace = arena_start_ + step.workspace_offset;
  if (step.kind == Step::Kind::download) {
    planes.out.data = static_cast<std::uint8_t*>(locations_[step.to()].on_host);
  }
  return planes;
}

Reads Workspace::reads_of(const Step& step) const {
  return locations_[step.from].memory == Memory::device ? Reads::cached : Reads::uncached;
}

void Workspace::record_changes(Stream& stream) {
  const auto tied = [](const LaunchInputs& b) {
    return std::tie(b.in, b.in_pitch, b.in_memory, b.out, b.out_pitch, b.out_serial, b.band_top,
                    b.revisions);
  };
  for (std::size_t i = 0; i < plan_.steps.size(); ++i) {
    const Step& step = plan_.steps[i];
    const Planes planes = planes_of(i);
    LaunchInputs now{planes.in.data,  planes.in.pitch,  locations_[step.from].memory,
                     planes.out.data, planes.out.pitch, locations_[step.to()].serial,
                     planes.band_top};
    for (const std::size_t link : step.chain) now.revisions += plan_.resolved.values[link].revision;
    if (tied(now) == tied(recorded_[i]) || uses_copy_engine(plan_.resolved, step)) continue;
    recorder_->begin(i, step.after);
    enqueue_step(i, stream, recorder_.get());
    recorded_[i] = now;
  }
}

void Workspace::enqueue_steps(Stream& stream) {
  const std::vector<Step>& steps = plan_.steps;
  const auto on = [&](const Step& step) -> Stream& {
    return step.stream == 0 ? stream : side_streams_[step.stream - 1];
  };
  if (!side_streams_.empty()) passed_.back().record(stream);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    if (step.after && is_pending(*step.after)) continue;  // It is left to `finish`.
    if (step.stream != (step.after ? steps[*step.after].stream : 0)) {
      on(step).wait(passed_[step.after.value_or(steps.size())]);
    }
    const bool is_done = rows_done_[i] > 0 && rows_done_[i] == locations_[step.to()].plane.height;
    if (feeds_slot(i)) claim_slot(i + 1, on(step));
    if (!is_done) enqueue_step(i, on(step), nullptr);
    const auto branches_off = [&](const Step& later) {
      return later.after == i && later.stream != step.stream;
    };
    if (std::any_of(steps.begin(), steps.end(), branches_off)) passed_[i].record(on(step));
  }
}

void Workspace::enqueue_step(std::size_t index, Stream& stream, CudaGraphRecorder* recorder) {
  const TraceRange range(labels_[index].c_str());
  const Step& step = plan_.steps[index];
  const auto stamp = [&](Stamp Profile::Span::*which) {
    if (!profile_) return;
    Stamp& time = profile_->span(index).*which;
    recorder != nullptr ? recorder->stamp(time) : time.record(stream);
  };
  stamp(&Profile::Span::start);
  if (step.kind == Step::Kind::user) {
    enqueue_user(step, planes_of(index), stream, recorder);
  } else if (step.kind == Step::Kind::model) {
    enqueue_model(index, stream);
    if (is_pending(index)) return;
  } else {
    issue(plan_.resolved, step,
          {planes_of(index), reads_of(step), &stream, labels_[index].c_str(), recorder});
  }
  stamp(&Profile::Span::end);
}

/// Returns whether a step can write its tensor straight into a batch. Only the model may read the
/// tensor, no band may have been written yet, and each slot must suit the kernels' widest stores.
bool Workspace::feeds_slot(std::size_t index) const {
  constexpr std::size_t widest_store = 16;
  const std::vector<Step>& steps = plan_.steps;
  if (index + 1 == steps.size() || !tickets_[index + 1] || steps[index + 1].after != index) {
    return false;
  }
  const auto reads_it = [&](const Step& step) { return step.after == index; };
  const std::size_t tensor = steps[index].to();
  return rows_done_[index] == 0 && plan_.resolved.output_of(tensor) == nullptr &&
         std::count_if(steps.begin(), steps.end(), reads_it) == 1 &&
         stored_bytes(plan_.resolved.values[tensor].spec) % widest_store == 0;
}

/// Moves the input of a model's step into a batch, unless the frame is to run alone.
void Workspace::claim_slot(std::size_t index, Stream& stream) {
  void* slot = client_of(index).claim_slot(*tickets_[index], stream, blocks_);
  if (slot == nullptr) return;
  locations_[plan_.steps[index].from].plane.data = static_cast<std::uint8_t*>(slot);
}

void Workspace::enqueue_model(std::size_t index, Stream& stream) {
  const Step& step = plan_.steps[index];
  ModelTicket& ticket = *tickets_[index];
  void* in = locations_[step.from].plane.data;
  if (!feeds_slot(*step.after)) {
    if (void* slot = client_of(index).claim_slot(ticket, stream, blocks_)) {
      copy_bytes(stream, in, slot, stored_bytes(plan_.resolved.values[step.from].spec));
    }
  }
  const Location& out = locations_[step.to()];
  client_of(index).submit(ticket, in, out.plane.data, out.prediction->failure, stream);
}

ModelClient& Workspace::client_of(std::size_t index) const {
  return *plan_.resolved.values[plan_.steps[index].to()].client;
}

bool Workspace::is_pending(std::size_t index) const {
  return tickets_[index] && tickets_[index]->is_pending;
}

void Workspace::enqueue_user(const Step& step, const Planes& planes, Stream& stream,
                             [[maybe_unused]] CudaGraphRecorder* recorder) {
  const Value& value = plan_.resolved.values[step.to()];
  const auto view = [](const Plane& plane, const ImageSpec& spec, Memory memory) {
    return ImageView(plane.data, spec.size, spec.format, static_cast<std::size_t>(plane.pitch),
                     memory);
  };
  const ImageView in =
      view(planes.in, plan_.resolved.input_of(step.to()), locations_[step.from].memory);
  const ImageView out = view(planes.out, value.image(), locations_[step.to()].memory);
  const UserKernel* kernel = &*value.user;
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    const auto launch = [&](Stream& on) { launch_user_kernel(*kernel, in, out, on); };
    if (recorder != nullptr) return recorder->capture(std::cref(launch));
    if (plan_.device.is_gpu()) return launch(stream);
  }
  detail::enqueue(stream, [this, kernel, in, out] {
    try {
      kernel->compute(in, out);
    } catch (...) {
      const std::lock_guard lock(failure_mutex_);
      failure_ = std::current_exception();
    }
  });
}

}  // namespace cugrab::detail
