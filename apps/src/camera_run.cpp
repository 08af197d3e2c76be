#include "camera_run.hpp"

#include <algorithm>
#include <utility>

#include "arguments.hpp"
#include "camera_setup.hpp"
#include "cugrab/internal/runner_state.hpp"
#include "exit_status.hpp"
#include "last_results.hpp"

namespace cugrab::app {
namespace {

RunnerOptions runner_options(const GrabOptions& options, std::size_t index) {
  RunnerOptions result{options.acquisition, options.pipeline_options, options.buffers};
  result.pipeline.memory = parse_memory(options.memory);
  if (options.match) result.pipeline.depth = 1;  // A set is finished before the next set starts.
  // The runner must not wait for the preview's copy of a frame.
  if (options.view) result.acquisition.release = Release::deferred;
  const auto own = [&](const auto& values) {
    return values_for(values, index, camera_count(options.cameras));
  };
  for (const std::string& name : own(options.labels)) {
    result.pipeline.read_as = parse_pixel_format(name);
  }
  for (const std::string& order : own(options.byte_orders)) {
    result.big_endian = parse_choice<bool>("--byte-order", order, {"little", "big"});
  }
  result.signals = own(options.signals);
  result.recording = recording_options(options, index);
  return result;
}

/// An output that is the unchanged frame costs a copy, which is wasted unless the output is saved.
void remove_unused_copies(Graph& graph, const std::vector<SavedOutput>& files) {
  for (const Graph::Output& output : graph.outputs()) {
    const auto saves_it = [&](const SavedOutput& file) { return file.output == output.name; };
    if (graph.output(output.name).is_input() &&
        std::none_of(files.begin(), files.end(), saves_it)) {
      graph.remove_output(output.name);
    }
  }
}

/// Unless the user has set a pace, files would loop as fast as they can be read.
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

CameraRun::CameraRun(const GrabOptions& options, const std::vector<CameraPipeline>& pipelines,
                     std::size_t index)
    : options_(options),
      graph_(pipelines[index].graph),
      files_(output_files(options, pipelines, index)),
      runner_options_(runner_options(options, index)),
      camera_(open_camera(options.cameras, index)),
      description_{camera_.info().id, camera_.size(), camera_.format()} {
  runner_options_.save_if = pipelines[index].save_if;
  description_.pipeline = pipelines[index].named;
  for (const SavedOutput& file : files_) file.name.require_outside_played_folder(description_.id);
  if (options.view) preview_ = std::make_shared<detail::Preview>(graph_, runner_options_);
  remove_unused_copies(graph_, files_);
  if (options.view && !camera_.is_live()) pace_for_watching(camera_);
}

void CameraRun::prepare(const Device& device, std::function<void(const CameraEvent&)> on_event,
                        std::optional<std::uint64_t> continued_from) {
  description_.device = device.info();
  runner_options_.acquisition.on_event = std::move(on_event);
  runner_.emplace(std::move(camera_), device, graph_, runner_options_);
  // The preview goes first, because its copy must be enqueued before a file's thread reads the
  // picture on the CPU.
  if (preview_) runner_->add(preview_);
  for (const SavedOutput& file : files_) {
    file_sinks_.push_back(
        std::make_shared<FileSink>(file.name.text(), file.output, options_.video, file.options));
    if (continued_from) file_sinks_.back()->continue_from(*continued_from);
    runner_->add(file_sinks_.back());
  }
  if (LastResults::is_needed(graph_)) {
    last_results_ = std::make_shared<LastResults>();
    runner_->add(last_results_);
  }
  runner_->prepare();
}

bool CameraRun::has_broken_file() const {
  return std::any_of(file_sinks_.begin(), file_sinks_.end(), [](const auto& sink) {
    return sink->report().status != FileReport::Status::ok;
  });
}

CameraReport CameraRun::report() const {
  CameraReport report{runner_->report(), description_};
  if (const std::optional<ImageSpec> spec = detail::Internals::state(*runner_).changed_spec()) {
    report.size = spec->size;
    report.format = spec->format;
  }
  for (const StepInfo& step : report.steps) {
    if (!report.provider) report.provider = step.provider;
  }
  const bool is_profiled = !report.steps.empty() && report.steps.front().time;
  if (!options_.explain && !is_profiled) report.steps.clear();
  return report;
}

CameraReport CameraRun::final_report() {
  CameraReport result = report();
  if (result.start) result.silence = silence_of(camera(), result.frames);
  if (last_results_) result.last = last_results_->values();
  return result;
}

}  // namespace cugrab::app
