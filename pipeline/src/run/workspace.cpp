#include "run/workspace.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "model/runner.hpp"
#include "run/issue.hpp"
#include "run/outputs.hpp"
#include "run/trace.hpp"

namespace cugrab::detail {

Workspace::Workspace(const PipelinePlan& plan, bool profiles, Results& results, Stream& stream)
    : plan_(plan),
      places_(plan.flow.values.size()),
      recorded_(plan.steps.size()),
      arena_(plan.device, std::max<std::size_t>(plan.arena_bytes, 1), Memory::device) {
  for (const StepInfo& step : describe_steps(plan)) {
    labels_.push_back(fmt::format("{}", fmt::join(step.stages, " + ")));
  }
  if (profiles) profile_.emplace(plan.device, plan.steps.size());
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    if (plan.replays) replay_ = make_replay(plan.device, plan.steps.size());
  }
  if (replay_) {
    // Any address will do for the frame, since the first that comes replaces it.
    locate({stored_plane(arena_.on(stream), plan.flow.values[Flow::frame].spec)}, results, stream);
    record_changes(stream);
    replay_->instantiate();
    return;
  }
  while (side_streams_.size() + 1 < plan.streams) side_streams_.emplace_back(plan.device);
  while (passed_.size() <= plan.steps.size()) passed_.emplace_back(plan.device);
}

void Workspace::enqueue(const ImageView& frame, Results& results, Stream& stream) {
  if (profile_) profile_->collect();
  locate({as_plane(frame), frame.memory()}, results, stream);
  if (replay_) {
    record_changes(stream);
    if (uses_copy_engine(plan_.flow, plan_.steps.front())) enqueue_step(0, stream, nullptr);
    replay_->run(stream);
  } else {
    const auto join = [&] {
      for (Stream& side : side_streams_) stream.wait(side);
    };
    try {
      enqueue_steps(stream);
    } catch (...) {
      join();  // Or the frame could go back to the camera while a branch reads it.
      throw;
    }
    join();
  }
  if (profile_) profile_->expect_frame(stream);
}

void Workspace::rethrow_failure() {
  const std::lock_guard lock(failure_mutex_);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Workspace::locate(const Place& frame, Results& results, Stream& stream) {
  const Flow& flow = plan_.flow;
  const Memory own_memory = plan_.device.resolve(Memory::device);
  auto* arena = static_cast<std::uint8_t*>(arena_.on(stream, Access::write));
  places_[Flow::frame] = frame;
  for (const Step& step : plan_.steps) {
    const Value& value = flow.values[step.to()];
    places_[step.to()] = {
        step.kind == Step::Kind::upload
            ? upload_plane(arena + step.offset, value.image(), frame.plane.pitch == 0)
            : stored_plane(arena + step.offset, value.spec),
        own_memory};
  }
  for (std::size_t i = 0; i < flow.outputs.size(); ++i) {
    const Flow::Output& output = flow.outputs[i];
    const Spec& spec = flow.values[output.value].spec;
    BufferState& buffer = buffer_of(results.entries()[i], spec);
    const bool is_staged = buffer.memory() == Memory::staged;
    places_[output.value] = {
        stored_plane(buffer.on(stream, Access::write), spec),
        is_staged ? own_memory : buffer.memory(),
        is_staged && output.downloads ? buffer.on_with_download(stream) : nullptr, buffer.serial()};
    if (auto* prediction = std::get_if<Prediction>(&results.entries()[i].value)) {
      places_[output.value].prediction = &prediction->state();
      prediction->state().detection = flow.values[output.value].detection;
    }
  }
}

Planes Workspace::planes_of(const Step& step) const {
  Planes planes{viewed(places_[step.from].plane, plan_.flow, step), places_[step.to()].plane,
                nullptr};
  if (step.kind == Step::Kind::download) {
    planes.out.data = static_cast<std::uint8_t*>(places_[step.to()].on_host);
  }
  return planes;
}

void Workspace::record_changes(Stream& stream) {
  const auto tied = [](const Binding& b) {
    return std::tie(b.in, b.in_pitch, b.in_memory, b.out, b.out_pitch, b.out_serial, b.revisions);
  };
  for (std::size_t i = 0; i < plan_.steps.size(); ++i) {
    const Step& step = plan_.steps[i];
    const auto [in, out, table] = planes_of(step);
    Binding now{in.data,  in.pitch,  places_[step.from].memory,
                out.data, out.pitch, places_[step.to()].serial};
    for (const std::size_t link : step.chain) now.revisions += plan_.flow.values[link].revision;
    if (tied(now) == tied(recorded_[i]) || uses_copy_engine(plan_.flow, step)) continue;
    replay_->begin(i, step.after);
    enqueue_step(i, stream, replay_.get());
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
    if (step.stream != (step.after ? steps[*step.after].stream : 0)) {
      on(step).wait(passed_[step.after.value_or(steps.size())]);
    }
    enqueue_step(i, on(step), nullptr);
    const auto branches_off = [&](const Step& later) {
      return later.after == i && later.stream != step.stream;
    };
    if (std::any_of(steps.begin(), steps.end(), branches_off)) passed_[i].record(on(step));
  }
}

void Workspace::enqueue_step(std::size_t index, Stream& stream, Replay* replay) {
  const TraceRange range(labels_[index].c_str());
  const Step& step = plan_.steps[index];
  const auto stamp = [&](Stamp Profile::Span::*which) {
    if (!profile_) return;
    Stamp& time = profile_->span(index).*which;
    replay != nullptr ? replay->stamp(time) : time.record(stream);
  };
  stamp(&Profile::Span::start);
  if (step.kind == Step::Kind::user) {
    enqueue_user(step, planes_of(step), stream, replay);
  } else if (step.kind == Step::Kind::model) {
    const Place& out = places_[step.to()];
    plan_.flow.values[step.to()].model->enqueue(places_[step.from].plane.data, out.plane.data,
                                                out.prediction->failure, stream);
  } else {
    const Reads reads =
        places_[step.from].memory == Memory::device ? Reads::cached : Reads::uncached;
    issue(plan_.flow, step, {planes_of(step), reads, &stream, labels_[index].c_str(), replay});
  }
  stamp(&Profile::Span::end);
}

void Workspace::enqueue_user(const Step& step, const Planes& planes, Stream& stream,
                             [[maybe_unused]] Replay* replay) {
  const Value& value = plan_.flow.values[step.to()];
  const auto view = [](const Plane& plane, const ImageSpec& spec, Memory memory) {
    return ImageView(plane.data, spec.size, spec.format, static_cast<std::size_t>(plane.pitch),
                     memory);
  };
  const ImageView in = view(planes.in, plan_.flow.input_of(step.to()), places_[step.from].memory);
  const ImageView out = view(planes.out, value.image(), places_[step.to()].memory);
  const UserKernel* kernel = &*value.user;
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    const auto launch = [&](Stream& on) { launch_user_kernel(*kernel, in, out, on); };
    if (replay != nullptr) return replay->capture(std::cref(launch));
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
