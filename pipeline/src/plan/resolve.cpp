#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cugrab/convert.hpp"
#include "cugrab/copy.hpp"
#include "cugrab/demosaic.hpp"
#include "cugrab/gray.hpp"
#include "cugrab/internal/decoders.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/object_reader.hpp"
#include "cugrab/internal/preceding_crop.hpp"
#include "cugrab/internal/shared_model.hpp"
#include "cugrab/internal/stats_input.hpp"
#include "cugrab/rgb.hpp"
#include "cugrab/stats.hpp"
#include "cugrab/unpack.hpp"
#include "plan/detection.hpp"
#include "plan/resolved_graph.hpp"

namespace cugrab::detail {
namespace {

/// Turns stages into values. Each function takes the index of its input value, and returns the
/// index of its result.
class GraphResolver {
 public:
  GraphResolver(const Device& device, const ImageSpec& frame, const GraphState& graph, bool fuses)
      : device_(device), graph_(graph), fuses_(fuses), results_(graph.stages.size()) {
    require_valid_size("the frame", frame.size.width, frame.size.height);
    resolved_.values.push_back({"frame", 0, frame});
    results_[0] = ResolvedGraph::frame;
  }

  ResolvedGraph run() && {
    for (const auto& [name, index] : graph_.outputs) {
      const OutputKind kind = graph_.stages[index].kind;
      const bool downloads = std::holds_alternative<Stage::Download>(graph_.stages[index].action) ||
                             kind == OutputKind::stats || kind == OutputKind::boxes ||
                             kind == OutputKind::arrays;
      const std::size_t value = with_own_memory(result_of(index));
      resolved_.outputs.push_back({name, value, downloads, kind});
    }
    return std::move(resolved_);
  }

 private:
  std::size_t result_of(std::size_t index) {
    if (results_[index]) return *results_[index];
    const Stage& stage = graph_.stages[index];
    const std::size_t source = result_of(stage.source);
    results_[index] = about(stage.text ? stage.text->label() : fmt::format("stage {}", index), [&] {
      require_known_layout(source, stage);
      const std::size_t in = convert(source, stage.takes);
      const std::size_t first_new = resolved_.values.size();
      const std::size_t out =
          std::visit([&](const auto& action) { return this->apply(in, action); }, stage.action);
      resolved_.warnings.insert(resolved_.warnings.end(), stage.warnings.begin(),
                                stage.warnings.end());
      if (out >= first_new) {
        Value& value = resolved_.values[out];
        value.id = stage.id.empty() ? value.name : stage.id;
        value.text = stage.text;
      }
      return out;
    });
    return *results_[index];
  }

  /// Operations refuse an unknown format by themselves, but a conversion would pass it on as it is.
  void require_known_layout(std::size_t in, const Stage& stage) const {
    const auto* spec = std::get_if<ImageSpec>(&resolved_.values[in].spec);
    const bool converts =
        std::holds_alternative<std::monostate>(stage.action) && stage.takes != Takes::anything;
    if (!converts || spec == nullptr || bit_depth(spec->format) != 0) return;
    throw InputError(fmt::format("cugrab does not know the format {}: set another PixelFormat.",
                                 to_string(spec->format)));
  }

  std::size_t convert(std::size_t in, Takes takes) {
    if (takes == Takes::anything) return in;
    const auto family = [&] { return traits(image(in).format).family; };
    if (traits(image(in).format).packing != Packing::none) in = insert<Unpack>(in);
    // Only a file has frames of floats. Floats that a stage has made are left for it to convert.
    if (in == ResolvedGraph::frame && family() == Family::real && takes >= Takes::picture) {
      in = insert<Convert>(in, SampleType::u16);
    }
    if (takes == Takes::unpacked) return in;
    if (takes != Takes::plain && family() == Family::bayer) in = insert<Demosaic>(in);
    if (takes == Takes::gray) return family() == Family::mono ? in : insert<Gray>(in);
    const bool needs_rgb = family() == Family::colour || family() == Family::yuv ||
                           (takes == Takes::colour && family() != Family::rgb);
    return needs_rgb ? insert<Rgb>(in) : in;
  }

  /// Branches that need the same conversion share it.
  template <class Class, class... Options>
  std::size_t insert(std::size_t in, Options... options) {
    const StagePlan conversion = plan_of(Class(device_, image(in), options...));
    for (std::size_t i = in + 1; i < resolved_.values.size(); ++i) {
      const Value& value = resolved_.values[i];
      if (value.is_inserted && value.source == in && value.name == conversion.name) {
        return i;
      }
    }
    const std::size_t out = apply(in, conversion);
    if (out > in) resolved_.values[out].is_inserted = true;
    return out;
  }

  static std::size_t apply(std::size_t in, std::monostate /*only_converts*/) { return in; }
  static std::size_t apply(std::size_t in, Stage::Download /*download*/) { return in; }

  std::size_t apply(std::size_t in, Stage::Upload /*upload*/) {
    resolved_.asks_for_upload |= in == ResolvedGraph::frame;
    return in;
  }

  std::size_t apply(std::size_t in, const Stage::Kernel& kernel) {
    const auto [uncropped, part] = before_crops(in);
    PrecedingCrop crop(image(uncropped).size, part);
    const StagePlan plan = kernel.plan(device_, image(in));
    if (plan.kernel.lens)
      check_lens(crop.is_followed() ? uncropped : in, plan.name, *plan.kernel.lens);
    if (plan.kernel.lens && plan.kernel.lens->centre && crop.is_followed()) {
      resolved_.warnings.push_back(fmt::format(
          "{} follows crop, and its calibration states no size. Its centre suits the {} image "
          "before the crop, so it is taken to be for that image. Give the size to be sure.",
          plan.name, to_string(crop.whole())));
    }
    if (std::holds_alternative<ImageSpec>(plan.output) != (kernel.gives == OutputKind::image)) {
      throw Error(fmt::format("{} plans another kind of result than it defines.", plan.name));
    }
    const std::size_t out = apply(in, plan);
    if (crop.is_followed()) resolved_.values[out].follows_crop = true;
    if (plan.kernel.set_trace != nullptr) {
      Value& value = resolved_.values[out];
      value.trace = trace_to_frame(resolved_, in, plan.name, resolved_.warnings);
      value.kernel.set_trace(value.kernel.constants.data(), *value.trace);
    }
    return out;
  }

  std::size_t apply(std::size_t in, const StagePlan& plan) {
    const Role role = plan.kernel.fusion.role;
    if (role == Role::copy) {
      resolved_.cancelled.emplace_back(plan.name);
      return in;
    }
    if (plan.kernel.needs_sensor_blocks) check_sensor_blocks(in, plan.name);
    const Spec output = output_spec(plan);
    const Value& before = resolved_.values[in];
    const bool flips_back = (role == Role::flip_x || role == Role::flip_y) && role == before.role();
    const bool is_gray_again = !before.user && before.name == "rgb" &&
                               plan.name == std::string_view("gray") &&
                               Spec(resolved_.input_of(in)) == output;
    if (!flips_back && !is_gray_again) return add({plan.name, in, output, plan.kernel});
    resolved_.cancelled.push_back(fmt::format("{} and {}", before.name, plan.name));
    return before.source;
  }

  /// Goes back over crops and over stages that move no pixel. Returns the image that it reaches,
  /// and the part of that image that `in` shows.
  [[nodiscard]] std::pair<std::size_t, Rect> before_crops(std::size_t in) const {
    Rect part{0, 0, image(in).size.width, image(in).size.height};
    for (; in != ResolvedGraph::frame; in = resolved_.values[in].source) {
      const Value& value = resolved_.values[in];
      if (value.role() == Role::crop) {
        part.x += value.kernel.fusion.part.x;
        part.y += value.kernel.fusion.part.y;
      } else if (value.kernel.to_input != PointMapping{} ||
                 image(in).size != resolved_.input_of(in).size) {
        break;
      }
    }
    return {in, part};
  }

  /// A calibration is right only for images with the geometry that it was made with.
  void check_lens(std::size_t in, const char* stage, const LensUse& lens) {
    const auto distance_from_middle = [&](std::size_t value) {
      const auto [x, y] = *lens.centre;
      return std::hypot(x - image(value).size.width / 2.0, y - image(value).size.height / 2.0);
    };
    const char* moved_by = nullptr;
    for (std::size_t i = in; i != ResolvedGraph::frame; i = resolved_.values[i].source) {
      const Value& value = resolved_.values[i];
      const bool reorients = value.kernel.to_input && value.kernel.to_input->reorients();
      const bool is_resized = lens.centre && image(i).size != resolved_.input_of(i).size;
      if (reorients || is_resized) moved_by = value.name.c_str();
      if (!is_resized || distance_from_middle(in) <= distance_from_middle(ResolvedGraph::frame))
        continue;
      throw InputError(fmt::format(
          "it follows {}, but the calibration's centre suits the whole frame. Undistort first, or "
          "give the calibration an image_width and an image_height.",
          value.name));
    }
    if (moved_by == nullptr) return;
    resolved_.warnings.push_back(
        fmt::format("{0} follows {1}, so its calibration must have been made after the same {1}.",
                    stage, moved_by));
  }

  void check_sensor_blocks(std::size_t in, const char* stage) {
    std::vector<std::string> unknown;
    const PointMapping moved = trace_to_frame(resolved_, in, stage, unknown).to_frame;
    const auto even_part = [](double shift) { return 2 * std::round(shift / 2); };
    if (unknown.empty() &&
        moved == PointMapping{{1, 0, even_part(moved.x[2])}, {0, 1, even_part(moved.y[2])}})
      return;
    resolved_.warnings.push_back(fmt::format(
        "{0} reads the sensor's 2x2 blocks, but the stages before it may have moved them. Put {0} "
        "first.",
        stage));
  }

  std::size_t apply(std::size_t in, const TensorOptions& options) {
    const ToTensor operation(device_, image(in), options);
    const std::size_t out = add(in, Internals::launcher(operation), operation.output());
    tensors_.emplace_back(out, options);
    return out;
  }

  std::size_t apply(std::size_t in, TensorLayout layout) {
    TensorSpec spec = std::get<TensorSpec>(resolved_.values[in].spec);
    if (spec.layout == layout) {
      resolved_.cancelled.emplace_back("layout");
      return in;
    }
    const std::size_t source = resolved_.values[in].source;
    const auto made = std::find_if(tensors_.begin(), tensors_.end(),
                                   [&](const auto& tensor) { return tensor.first == in; });
    if (made == tensors_.end()) {
      resolved_.cancelled.emplace_back("layout and layout");
      return source;
    }
    if (fuses_ || spec.channels == 1) {
      TensorOptions options = made->second;
      options.layout = layout;
      return apply(source, options);
    }
    const Prepared kernel = prepare_layout_change(spec);
    spec.layout = layout;
    return add({"layout", in, spec, kernel});
  }

  std::size_t apply(std::size_t in, Stage::Measure /*measure*/) {
    in = convert(in, stats_input(image(in).format));
    return add(in, Internals::launcher(Stats(device_, image(in))), stats_arrays());
  }

  std::size_t apply(std::size_t in, const UserKernel& kernel) {
    if (device_.is_gpu() ? !kernel.launch : !kernel.compute) {
      throw InputError(fmt::format("{} has no `{}`, which {} needs.", kernel.name,
                                   device_.is_gpu() ? "launch" : "compute", device_.info().id));
    }
    const ImageSpec out = kernel.output ? kernel.output(image(in)) : image(in);
    require_valid_size("the result of " + kernel.name, out.size.width, out.size.height);
    if (bits_per_pixel(out.format) == 0) throw InputError(kernel.name + " gives no pixel format.");
    return add({kernel.name, in, out, {}, kernel});
  }

  std::size_t apply(std::size_t in, const Stage::Infer& infer) {
    constexpr Size usual_for_detectors{640, 640};
    const Spec given = resolved_.values[in].spec;
    const auto* tensor = std::get_if<TensorSpec>(&given);
    ModelOptions loading = infer.loading;
    if (!loading.size && infer.detect) loading.size = usual_for_detectors;
    if (!loading.size) loading.size = tensor != nullptr ? tensor->size : image(in).size;
    auto model = share_model(device_, infer.model, loading);
    const std::optional<Size> exported = model->metadata()->size;
    if (infer.detect && !infer.loading.size && model->input().size == usual_for_detectors &&
        exported.value_or(usual_for_detectors) != usual_for_detectors) {
      loading.size = exported;
      model = share_model(device_, infer.model, loading);
    }
    const bool expects_cuda = device_.is_gpu() && loading.provider == Provider::automatic;
    if (expects_cuda && model->provider() != Provider::cuda) {
      resolved_.warnings.push_back(model->description());  // It says why CUDA was passed over.
    }
    const TensorSpec& input = model->input();
    Value value{infer.detect ? "detect" : "infer", in, model->outputs(), {}, {}, model};
    value.model_options = loading;
    if (tensor != nullptr) {
      if (*tensor == input) return add(std::move(value));
      throw InputError(fmt::format(
          "the model takes a {} tensor, not {}. Change the stages before it, or leave tensor out.",
          to_string(input), to_string(*tensor)));
    }

    std::optional<DetectOptions> options;
    if (infer.detect)
      options = settled(*infer.detect, model->outputs(), input.size, *model->metadata());
    const std::size_t picture = convert(in, input.channels == 1 ? Takes::gray : Takes::picture);
    const Preprocessing steps = preprocessing_for(input, options, image(picture).format);
    const std::size_t resized =
        apply(picture, plan_of(Resize(device_, image(picture), steps.resize)));
    value.source =
        apply(convert(resized, input.channels == 1 ? Takes::gray : Takes::colour), steps.tensor);
    if (options) {
      value.detection = std::make_shared<Detection>(
          Detection{*options, input.size, box_transform(resolved_, resized, in),
                    box_transform(resolved_, in, ResolvedGraph::frame)});
      const std::vector<std::string>& doubts = value.detection->to_frame.warnings;
      resolved_.warnings.insert(resolved_.warnings.end(), doubts.begin(), doubts.end());
      if (auto lack = missing_parts(model->outputs(), input.size, *options, *model->metadata())) {
        resolved_.warnings.push_back(std::move(*lack));
      }
    }
    return add(std::move(value));
  }

  /// Returns a value that only this output uses, because an output needs memory that outlasts the
  /// frame.
  std::size_t with_own_memory(std::size_t value) {
    if (value != ResolvedGraph::frame && resolved_.output_of(value) == nullptr) return value;
    if (!std::holds_alternative<ImageSpec>(resolved_.values[value].spec))
      return add(resolved_.values[value]);
    return add(value, Internals::launcher(Copy(device_, image(value))), image(value));
  }

  std::size_t add(std::size_t in, const Launcher& launcher, const Spec& spec) {
    return add({launcher.name(), in, spec, launcher.kernel()});
  }

  std::size_t add(Value value) {
    resolved_.values.push_back(std::move(value));
    return resolved_.values.size() - 1;
  }

  [[nodiscard]] ImageSpec image(std::size_t value) const { return resolved_.values[value].image(); }

  const Device& device_;
  const GraphState& graph_;
  bool fuses_;
  std::vector<std::optional<std::size_t>> results_;
  std::vector<std::pair<std::size_t, TensorOptions>> tensors_;
  ResolvedGraph resolved_;
};

}  // namespace

ResolvedGraph resolve_graph(const Device& device, const ImageSpec& frame, const GraphState& graph,
                            bool fuses) {
  return GraphResolver(device, frame, graph, fuses).run();
}

}  // namespace cugrab::detail
