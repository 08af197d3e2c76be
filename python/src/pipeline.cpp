#include "cugrab/pipeline.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "acquiring.hpp"
#include "bindings.hpp"
#include "boxes.hpp"
#include "cugrab/internal/early_start.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/pipeline_sets.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "cugrab/result_pool.hpp"
#include "decisions.hpp"
#include "gil.hpp"
#include "outputs.hpp"

namespace cugrab::python {
namespace {

using namespace nb::literals;
using OthersRun = nb::call_guard<WithoutGil>;

/// Python keeps results for as long as it likes, so each call gets its own. Releasing them may wait
/// for the GPU, so it happens without the GIL.
std::shared_ptr<Results> take_results(ResultPool& pool) {
  ResultLease lease = pool.take();
  Results* results = &*lease;
  return {results, [lease = std::move(lease)](Results* /*last*/) mutable {
            const WithoutGil others_run;
            lease.release();
          }};
}

/// Unless `waits` is set, the caller must know that the model's run has been enqueued or has
/// failed.
nb::dict arrays_of(const std::shared_ptr<Results>& results, const Prediction& prediction,
                   bool waits) {
  if (waits) without_gil([&] { return prediction.host(prediction.arrays().front().name).data; });
  if (detail::Internals::state(prediction).failure)
    std::rethrow_exception(detail::Internals::state(prediction).failure);
  nb::dict arrays;
  for (std::size_t i = 0; i < prediction.arrays().size(); ++i) {
    arrays[text(prediction.arrays()[i].name)] = Array{hold(results, prediction, i)};
  }
  return arrays;
}

/// A pipeline for one kind of image, with a stream and results of its own.
class Plan final : public EarlyStarter, public std::enable_shared_from_this<Plan> {
 public:
  Plan(const Graph& graph, const Contents& example, PipelineOptions options)
      : memory_(options.memory = example.memory),
        pipeline_(example.buffer->device(), spec_of(example), graph, options),
        stream_(pipeline_.device()),
        pool_(pipeline_.device(), pipeline_.outputs()) {
    for (const StepInfo& step : pipeline_.steps()) has_cpu_model_ |= step.provider == Provider::cpu;
  }

  [[nodiscard]] bool suits(const Contents& in) const {
    return spec_of(in) == pipeline_.input() && in.buffer->device() == pipeline_.device() &&
           in.memory == memory_ && !process_.is_inherited();
  }

  /// Returns nothing if it was planned for another kind of image, or by another process.
  std::optional<Outputs> run(const Array& array) {
    const Hold in = array.hold();
    if (!suits(*in)) return std::nullopt;
    return run_on([&] { return view_of(*in); });
  }

  /// Runs each plan on its image, which it must suit. All frames begin before any ends, so that
  /// they can form a batch or a pair. The plans must differ, and always come in the same order.
  static std::vector<Outputs> run_set(const std::vector<Plan*>& plans,
                                      const std::vector<Hold>& images) {
    const WithoutGil others_run;
    std::vector<std::unique_lock<std::mutex>> locks;
    std::vector<Pipeline*> pipelines;
    std::vector<Outputs> outputs;
    for (Plan* plan : plans) {
      locks.emplace_back(plan->mutex_);
      pipelines.push_back(&plan->pipeline_);
      outputs.push_back({take_results(plan->pool_), plan->has_cpu_model_});
    }
    detail::pair_among(pipelines);
    detail::FirstFailure failure;
    failure.attempt([&] {
      for (std::size_t i = 0; i < plans.size(); ++i) {
        detail::begin_frame(*pipelines[i], plans[i]->view_of(*images.at(i)), *outputs[i].results,
                            plans[i]->stream_);
      }
    });
    for (Pipeline* pipeline : pipelines) failure.attempt([&] { detail::end_frame(*pipeline); });
    failure.rethrow_if_failed();
    return outputs;
  }

  /// Does the same, and continues the work that was started while the frame arrived.
  std::optional<Outputs> run(const FrameArray& frame) {
    if (!suits(*frame.hold())) return std::nullopt;
    const std::shared_ptr<Frame> whole = frame.whole();
    return run_on([&] { return whole->lease(); });
  }

  void start_on_band(const detail::ArrivedRows& band) override {
    const std::lock_guard lock(mutex_);
    if (!early_results_) early_results_ = take_results(pool_);
    detail::start_on_band(pipeline_, band, *early_results_, stream_);
  }

  /// Does what a C++ program would do for each frame. It is the benchmark's baseline.
  void run_in_cpp(Acquisition& acquisition, std::size_t frames) {
    const std::lock_guard lock(mutex_);
    Results results(pipeline_.device(), pipeline_.outputs());
    for (; frames > 0; --frames) pipeline_(acquisition.next().lease(), results, stream_);
  }

  template <class Work>
  auto with_pipeline(const Work& work) {
    const WithoutGil others_run;
    const std::lock_guard lock(mutex_);
    return work(pipeline_);
  }

 private:
  static ImageSpec spec_of(const Contents& in) { return {in.layout().size, in.layout().format}; }

  [[nodiscard]] ImageView view_of(const Contents& in) {
    return memory_ == Memory::device ? in.buffer->on(stream_, Access::read, *in.image)
                                     : in.buffer->in_place(stream_, *in.image);
  }

  template <class Input>
  Outputs run_on(const Input& input) {
    const WithoutGil others_run;
    const std::lock_guard lock(mutex_);
    const std::shared_ptr<Results> results =
        early_results_ ? std::move(early_results_) : take_results(pool_);
    pipeline_(input(), *results, stream_);
    return {results, has_cpu_model_};
  }

  detail::ProcessMark process_;
  Memory memory_;
  Pipeline pipeline_;
  Stream stream_;
  ResultPool pool_;
  std::shared_ptr<Results> early_results_;  ///< Bands have been computed into these.
  bool has_cpu_model_ = false;
  std::mutex mutex_;
};

struct PooledModel {
  PooledModel(const Device& device, const std::filesystem::path& path, const ModelOptions& options)
      : model(device, path, options),
        pool(device, {OutputInfo{"all", OutputKind::prediction, {}, {}, model.outputs()}}) {}

  [[nodiscard]] nb::dict run(const Array& first, const std::optional<Array>& second) {
    const Hold in = first.hold();
    const Hold other = second ? second->hold() : in;
    if (in->tensor == nullptr || other->tensor == nullptr) {
      throw InputError("a model takes a tensor. Make one with tensor(), or use an infer stage.");
    }
    const auto results = without_gil([&] {
      std::shared_ptr<Results> free = take_results(pool);
      second ? model(*in->tensor, *other->tensor, free->prediction(), model.stream())
             : model(*in->tensor, free->prediction(), model.stream());
      return free;
    });
    return arrays_of(results, results->prediction(), model.provider() == Provider::cpu);
  }

  [[nodiscard]] Array make_input() {
    const auto tensor = share<Tensor>(model.stream().device(), model.input());
    static_cast<void>(detail::Internals::buffer(*tensor).host(Access::write));
    return {hold(tensor, *tensor)};
  }

  Model model;
  ResultPool pool;
};

void bind_graph(nb::module_& module) {
  using Options = std::map<std::string, std::string>;
  nb::class_<Graph>(module, "Graph")
      .def_static(
          "parse", [](const std::string& text) { return Graph(text); }, OthersRun())
      .def_static(
          "of_stage",
          [](const std::string& stage, const Options& options) {
            Graph graph;
            const Graph::Node last = graph.input().then(stage, options);
            if (graph.outputs().empty()) last.output("result");
            return graph;
          },
          OthersRun())
      .def("outputs", [](const Graph& graph) {
        nb::dict in_order;
        for (const auto& [name, kind] : graph.outputs()) {
          in_order[name.c_str()] =
              kind == OutputKind::arrays ? "blobs" : std::string(to_string(kind));
        }
        return in_order;
      });
}

void bind_plan(nb::module_& module) {
  nb::class_<Outputs>(module, "Outputs").def("get", &Outputs::get);
  nb::class_<Plan>(module, "Plan")
      .def_static("make",
                  [](const Graph& graph, const Array& example, bool fuse, bool cuda_graph) {
                    const Hold in = example.hold();
                    PipelineOptions options;
                    options.depth = 1;
                    options.fuse = fuse;
                    options.cuda_graph = cuda_graph;
                    return without_gil([&] { return share<Plan>(graph, *in, options); });
                  })
      .def("run",
           [](Plan& plan, const FrameArray& frame) {
             std::optional<Outputs> outputs = plan.run(frame);
             if (outputs && frame.first_pipeline->expired())
               *frame.first_pipeline = plan.weak_from_this();
             return outputs;
           })
      .def("run", [](Plan& plan, const Array& array) { return plan.run(array); })
      .def("suits", [](const Plan& plan, const Array& array) { return plan.suits(*array.hold()); })
      .def_static("run_set",
                  [](const std::vector<Plan*>& plans, const std::vector<Array*>& arrays) {
                    std::vector<Hold> images(arrays.size());
                    std::transform(arrays.begin(), arrays.end(), images.begin(),
                                   std::mem_fn(&Array::hold));
                    return Plan::run_set(plans, images);
                  })
      .def("run_in_cpp",
           [](Plan& plan, const Acquiring& acquiring, std::size_t frames) {
             const std::shared_ptr<Acquisition> acquisition = acquiring.acquisition;
             if (acquisition) without_gil([&] { plan.run_in_cpp(*acquisition, frames); });
           })
      .def("set",
           [](Plan& plan, const std::string& id, const std::string& options) {
             plan.with_pipeline([&](Pipeline& pipeline) { pipeline.set(id, options); });
           })
      .def("explain",
           [](Plan& plan) { return text(plan.with_pipeline(std::mem_fn(&Pipeline::explain))); })
      .def("models", [](Plan& plan) { return plan.with_pipeline(std::mem_fn(&Pipeline::models)); })
      .def("warnings",
           [](Plan& plan) { return plan.with_pipeline(std::mem_fn(&Pipeline::warnings)); });
}

void bind_model(nb::module_& module) {
  nb::class_<PooledModel>(module, "Model")
      .def_static(
          "load",
          [](const std::filesystem::path& path, const std::string& device,
             const std::string& provider, std::optional<std::pair<int, int>> size) {
            const Device& chosen = device_named(device);
            ModelOptions options{parse_provider(provider)};
            if (size) options.size = Size{size->first, size->second};
            return without_gil([&] { return share<PooledModel>(chosen, path, options); });
          },
          "path"_a, "device"_a, "provider"_a, "size"_a.none())
      .def("run", &PooledModel::run, "first"_a, "second"_a.none())
      .def("input_count", [](const PooledModel& m) { return m.model.input_count(); })
      .def("make_input", &PooledModel::make_input)
      .def("input_shape", [](const PooledModel& m) { return m.model.input().shape(); })
      .def("output_shapes",
           [](const PooledModel& m) {
             nb::dict shapes;
             for (const ArraySpec& array : m.model.outputs())
               shapes[text(array.name)] = array.shape;
             return shapes;
           })
      .def("provider",
           [](const PooledModel& m) { return std::string(to_string(m.model.provider())); })
      .def("description", [](const PooledModel& m) { return text(m.model.description()); });
}

}  // namespace

nb::object Outputs::get(const std::string& name, const std::string& kind) const {
  if (kind == "image") return nb::cast(Array{hold(results, results->image(name))});
  if (kind == "tensor") return nb::cast(Array{hold(results, results->tensor(name))});
  if (kind == "prediction") return arrays_of(results, results->prediction(name), has_cpu_model);
  if (kind == "stats") {
    const ImageStats s = without_gil([&] { return results->stats(name); });
    return nb::make_tuple(s.minimum, s.maximum, s.mean, s.sharpness, s.histogram, s.channels);
  }
  if (kind == "blobs") {
    nb::list items;
    const BlobList list = without_gil([&] { return results->blobs(name); });
    for (const Blob& b : list.blobs) {
      items.append(nb::make_tuple(b.area, b.x, b.y, b.x1, b.y1, b.x2, b.y2, b.angle));
    }
    return nb::make_tuple(items, list.count, list.overflow);
  }
  return box_arguments(without_gil([&] { return results->objects(name); }));
}

void bind_pipeline(nb::module_& module) {
  bind_graph(module);
  bind_plan(module);
  bind_model(module);
  bind_decisions(module);
  bind_boxes(module);
  module.def("draw_blobs", [](const Array& picture, const std::vector<std::array<float, 4>>& rows) {
    std::vector<Blob> blobs(rows.size());
    std::transform(rows.begin(), rows.end(), blobs.begin(), [](const std::array<float, 4>& r) {
      return Blob{0, 0, 0, r[0], r[1], r[2], r[3]};
    });
    const Hold hold = picture.hold();
    const WithoutGil others_run;
    draw_blobs(hold->buffer->host(Access::read_write, hold->layout()), blobs);
  });
}

}  // namespace cugrab::python
