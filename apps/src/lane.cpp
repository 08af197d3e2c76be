#include "lane.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "arguments.hpp"
#include "camera_setup.hpp"
#include "console.hpp"
#include "crew.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab::app {
namespace {

using Seconds = std::chrono::duration<double>;

/// Numbered results in the folder that is being played would replace images not yet read.
void require_input_safe(std::string_view camera, const OutputName& output) {
  if (!output.is_numbered()) return;
  const std::filesystem::path folder = std::filesystem::absolute(output.path(0)).parent_path();
  if (!plays(camera, folder)) return;
  throw InputError(
      fmt::format("the output would go into '{}', which is being played. Write to another folder.",
                  folder.string()));
}

/// A frame that is only passed through, and that nobody saves, is not copied.
void lead_to_sinks(Graph& graph, std::deque<Sink>& sinks) {
  for (const Graph::Output& output : graph.outputs()) {
    const auto takes_it = [&](const Sink& sink) { return sink.output() == output.name; };
    if (std::any_of(sinks.begin(), sinks.end(), takes_it)) continue;
    const Graph::Node node = graph.remove_output(output.name);
    if (!node.is_input()) node.output(output.name);
  }
  for (Sink& sink : sinks) sink.extend(graph);
}

/// Unless the user has set a pace, files would race round and round.
void pace_for_watching(Camera& camera) {
  constexpr double usual_rate_hz = 30;
  if (camera.get<double>("AcquisitionFrameRate") > 0) return;
  if (!camera.has_feature("ReplaySpeed")) {
    camera.set("AcquisitionFrameRate", usual_rate_hz);
  } else if (camera.get<double>("ReplaySpeed") == 0) {
    camera.set("ReplaySpeed", 1);
  }
}

}  // namespace

Lane::Lane(const GrabOptions& options, Graph graph, std::size_t index)
    : options_(options),
      graph_(std::move(graph)),
      memory_(parse_memory(options.memory)),
      sinks_(make_sinks(options, graph_, index)),
      camera_(open_camera(options.cameras, index)) {
  report_.id = camera_.info().id;
  report_.size = camera_.size();
  report_.format = camera_.format();
  const auto own = [&](const auto& values) {
    return values_for(values, index, camera_count(options.cameras));
  };
  for (const std::string& name : own(options.labels)) label_ = parse_pixel_format(name);
  for (const std::string& order : own(options.byte_orders)) {
    is_big_endian_ = parse_choice<bool>("--byte-order", order, {"little", "big"});
  }
  for (const Sink& sink : sinks_) require_input_safe(report_.id, sink.file());
  if (options.record.folder) tape_.emplace(options, index);
  if (options.view) preview_.emplace(graph_);
  lead_to_sinks(graph_, sinks_);
  if (options.view && !camera_.is_live()) pace_for_watching(camera_);
}

PixelFormat Lane::real_format(PixelFormat named) const {
  const PixelFormat label = label_.value_or(named);
  detail::require_same_bits(named, label);
  return is_big_endian_ ? big_endian(label) : label;
}

void Lane::plan(const ImageSpec& frame) {
  PipelineOptions options = options_.pipeline_options;
  options.memory = memory_;
  options.read_as = real_format(frame.format);
  // A second frame in flight would be older than the latest by the time that it is done.
  options.depth = options_.acquisition.queue == Queue::latest || options_.match ? 1 : max_depth;
  if (graph_.outputs().empty()) return;
  std::optional<Pipeline> pipeline;
  try {
    pipeline.emplace(*device_, frame, graph_, options);
  } catch (const InputError&) {
    if (bit_depth(*options.read_as) != 0) throw;
    throw InputError(
        fmt::format("no stage takes the pixel format {} ({}). Set another, or save it with -p none "
                    "-o NAME.raw.",
                    to_string(camera_.get("PixelFormat")), to_string(frame.format)));
  }
  for (const Sink& sink : sinks_) sink.require_writable(*pipeline);
  if (!pipeline_) {
    for (const std::string& warning : pipeline->warnings()) complain("warning: " + warning);
    for (const std::string& model : pipeline->models()) complain(model);
  }
  last_results_ = nullptr;
  pipeline_ = std::move(pipeline);
}

void Lane::allocate(const Device& device) {
  device_ = device;
  plan({report_.size, report_.format});
  const FlowSetInfo needs = camera_.flow_set_info();
  const std::size_t usual = tape_ ? Tape::usual_buffers(camera_) : usual_pool_size;
  pool_.emplace(device, needs, options_.buffers.value_or(usual), memory_);
  for (Sink& sink : sinks_) sink.allocate(*pipeline_);
  report_.device = device.info();
  report_.memory = pool_->memory();
  if (memory_ == Memory::automatic && device.is_gpu() && pipeline_) {
    report_.memory = pipeline_->uploads() ? Memory::staged : Memory::mapped;
  }
  report_.buffers = pool_->size();
  if (!pipeline_) return;
  for (const StepInfo& step : pipeline_->steps()) {
    if (options_.explain) report_.steps.push_back(step);
    if (step.provider && !report_.provider) report_.provider = step.provider;
  }
}

std::string Lane::explain() const {
  return pipeline_ ? pipeline_->explain() : "No plan: the frames are neither changed nor saved.\n";
}

void Lane::open_tape() {
  if (tape_) tape_->start(camera_, pool_->size());
}

Acquisition& Lane::start(const Until& until, const AcquisitionOptions& options) {
  Acquisition acquisition(camera_, *pool_, until, options);
  const std::lock_guard lock(mutex_);
  report_.start = Clock::now();
  return acquisition_.emplace(std::move(acquisition));
}

void Lane::finish() {
  const std::lock_guard lock(mutex_);
  if (acquisition_) acquisition_->finish();
}

void Lane::close() {
  // It outlives the lock, since its end waits for a thread that may be in note_event().
  std::optional<Acquisition> ended;
  const std::lock_guard lock(mutex_);
  if (!acquisition_) return;
  acquisition_->stop();
  report_.frames = acquisition_->counts();
  ended.swap(acquisition_);
}

void Lane::process(Acquisition& acquisition) {
  while (true) {
    Frame frame =
        is_busy() ? acquisition.wait_for(std::chrono::seconds(0)).frame : acquisition.next();
    if (!frame && !is_busy()) return;
    const bool has_another = static_cast<bool>(frame);
    if (has_another) {
      record(frame);
      submit(std::move(frame));
    }
    if (!has_another || !pipeline_ || pipeline_->is_full()) complete();
  }
}

void Lane::record(const Frame& frame) {
  if (tape_) tape_->add(frame);
}

void Lane::submit(Frame frame) {
  if (pipeline_ && frame.spec() != pipeline_->input()) {
    while (is_busy()) complete();
    plan(frame.spec());
  }
  if (pipeline_) pipeline_->submit(frame.lease());
  const bool is_shown = preview_ && preview_->shows_frames() && frame.part_count() > 0;
  in_flight_[submitted_++ % max_depth] = {frame.info().arrival, is_shown ? frame.lease() : Lease()};
}

void Lane::complete() {
  const std::uint64_t number = completed_++;
  Results* results = pipeline_ ? &pipeline_->next() : nullptr;
  const Clock::time_point done = Clock::now();
  const auto [arrival, shown] = std::move(in_flight_[number % max_depth]);
  if (number == 0) first_result_ = done;
  {
    const std::lock_guard lock(mutex_);
    report_.latency.add(done - arrival);
    report_.fps = number == 0 ? 1 / Seconds(done - *report_.start).count()
                              : static_cast<double>(number) / Seconds(done - first_result_).count();
  }
  last_results_ = results;
  if (shown) {
    preview_->offer(shown, real_format(shown.format()), results);
  } else if (preview_ && !preview_->shows_frames()) {
    preview_->offer(shown, {}, results);
  }
  if (results == nullptr) return;
  for (Sink& sink : sinks_) sink.take(*results, number, !camera_.is_live());
}

void Lane::set_unmatched(std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  report_.unmatched = count;
}

void Lane::note_event(const CameraEvent& event) {
  const std::lock_guard lock(mutex_);
  if (event.kind == CameraEvent::Kind::disconnected) report_.is_connected = false;
  if (event.kind == CameraEvent::Kind::reconnected) report_.is_connected = true;
  report_.news = event.message;
}

bool Lane::is_away() {
  const std::lock_guard lock(mutex_);
  return !report_.is_connected;
}

void Lane::save(bool has_failed) {
  std::exception_ptr first;
  const auto attempt = [&](const auto& action) {
    const std::exception_ptr failure = failure_of(action);
    if (!first) first = failure;
  };
  attempt([&] {
    while (is_busy()) complete();
    if (last_results_ == nullptr) return;
    if (options_.pipeline_options.profile) report_.steps = pipeline_->steps();
    for (const OutputInfo& output : pipeline_->outputs()) {
      if (output.kind == OutputKind::boxes) {
        report_.boxes.emplace_back(output.name, last_results_->boxes(output.name));
      }
      if (output.kind != OutputKind::stats) continue;
      report_.stats.emplace_back(output.name, last_results_->stats(output.name));
    }
  });
  for (Sink& sink : sinks_) attempt([&] { sink.finish(); });
  if (tape_) attempt([&] { tape_->finish(has_failed); });
  if (first) std::rethrow_exception(first);
}

bool Lane::output_is_broken() {
  return std::any_of(sinks_.begin(), sinks_.end(), std::mem_fn(&Sink::is_broken));
}

bool Lane::reader_has_gone() {
  return std::any_of(sinks_.begin(), sinks_.end(), std::mem_fn(&Sink::reader_has_gone));
}

bool Lane::uses_standard_output() {
  return std::any_of(sinks_.begin(), sinks_.end(),
                     [](const Sink& sink) { return sink.file().is_standard_output(); });
}

CameraReport Lane::report() {
  const std::lock_guard lock(mutex_);
  if (acquisition_) report_.frames = acquisition_->counts();
  if (tape_) report_.tape = tape_->report();
  report_.files.clear();
  for (Sink& sink : sinks_) {
    report_.files.push_back({sink.file().text(), sink.saved()});
    report_.unsaved = std::max(report_.unsaved, sink.unsaved());
  }
  return report_;
}

}  // namespace cugrab::app
