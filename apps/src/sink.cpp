#include "sink.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "camera_setup.hpp"
#include "cugrab/convert.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::app {
namespace {

/// Splits "NAME=FILE". With one output to choose from, any other text is a file's name.
std::pair<Graph::Output, std::string> output_and_file(const std::string& text, const Graph& graph) {
  const std::size_t equals = text.find('=');
  const std::string name = equals == std::string::npos ? "" : text.substr(0, equals);
  std::vector<std::string> names;
  Graph::Output only{};
  for (const Graph::Output& output : graph.outputs()) {
    if (output.kind != OutputKind::stats) {
      if (output.name == name) return {output, text.substr(equals + 1)};
      names.push_back(output.name);
      only = output;
    } else if (output.name == name) {
      throw InputError(
          fmt::format("'{}' is statistics, which go to the summary and to --json.", name));
    }
  }
  if (names.size() == 1) return {only, text};
  if (names.empty())
    throw InputError("the pipeline makes only statistics, so -o has nothing to save.");
  throw InputError(
      fmt::format("'-o {}' names none of the pipeline's outputs, as -o NAME=FILE does. {}", text,
                  detail::advice(name, names)));
}

void require_free_standard_output(const GrabOptions& options) {
  if (options.json) {
    throw InputError("'-o -' and --json both need standard output. Write the frames to a file.");
  }
  if (camera_count(options.cameras) > 1) {
    throw InputError("'-o -' would mix several cameras' frames. Write them to files.");
  }
  if (isatty(STDOUT_FILENO) != 0) {
    throw InputError("'-o -' would print raw bytes on the terminal. Pipe them into a program.");
  }
}

const OutputInfo& info(const Pipeline& pipeline, const std::string& name) {
  return *std::find_if(pipeline.outputs().begin(), pipeline.outputs().end(),
                       [&](const OutputInfo& output) { return output.name == name; });
}

}  // namespace

std::deque<Sink> make_sinks(const GrabOptions& options, const Graph& graph, std::size_t camera) {
  std::deque<Sink> sinks;
  for (const std::string& text : options.outputs) {
    auto [output, path] = output_and_file(text, graph);
    OutputName file(path, camera, camera_count(options.cameras));
    if (file.is_standard_output()) require_free_standard_output(options);
    const auto first_path = [](const OutputName& name) {
      return std::filesystem::absolute(name.path(0)).lexically_normal();
    };
    const Sink& sink = sinks.emplace_back(std::move(output), std::move(file));
    for (const Sink& other : sinks) {
      if (&other == &sink) break;
      if (other.output() == sink.output() && other.draws() == sink.draws()) {
        throw InputError(
            fmt::format("-o names the output '{}' twice. Branch the pipeline, as in "
                        "'sobel | {{a: none; b: none}}', to save it twice.",
                        sink.output()));
      }
      if (first_path(other.file()) == first_path(sink.file())) {
        throw InputError(fmt::format("two outputs would go to '{}'. Give each its own.", path));
      }
    }
  }
  return sinks;
}

void Sink::extend(Graph& graph) {
  Graph::Node node = graph.remove_output(output());
  const auto add = [&](const Graph::Node& last, const std::string& name) {
    (takes_every_frame() ? last.download() : last).output(name);
  };
  if (output_.kind == OutputKind::boxes) {
    node.output(output());
    if (!draws()) return;
    picture_ = fmt::format("drawn-{}", graph.outputs().size());
    return add(node.source().converted(Takes::colour).then<Convert>(SampleType::u8), picture_);
  }
  // Only raw bytes keep the camera's own packing and order of colours.
  const bool is_raw = file().is_standard_output() || file().has_extension(".raw");
  add(output_.kind == OutputKind::image && !is_raw ? node.converted(Takes::plain) : node, output());
}

void Sink::require_writable(const Pipeline& pipeline) const {
  writer_.require_writable(info(pipeline, draws() ? picture_ : output()));
}

Result Sink::make_result(const Pipeline& pipeline) const {
  const Device& device = pipeline.device();
  const OutputInfo& own = info(pipeline, output());
  if (own.image) return Image(device, *own.image);
  if (own.tensor) return Tensor(device, *own.tensor);
  if (own.kind == OutputKind::prediction) return Prediction(device, own.arrays);
  if (!draws()) return Found{};
  return Found{{}, Image(device, *info(pipeline, picture_).image)};
}

void Sink::allocate(const Pipeline& pipeline) {
  if (takes_every_frame()) {
    queue_.emplace(writer_, [&] { return make_result(pipeline); });
  } else {
    last_ = make_result(pipeline);
  }
}

void Sink::trade(Results& results, Result& free) const {
  if (auto* image = std::get_if<Image>(&free)) return std::swap(*image, results.image(output()));
  if (auto* tensor = std::get_if<Tensor>(&free))
    return std::swap(*tensor, results.tensor(output()));
  Prediction& prediction = results.prediction(output());
  if (auto* spare = std::get_if<Prediction>(&free)) return std::swap(*spare, prediction);
  auto& [boxes, picture] = std::get<Found>(free);
  boxes = picture ? detail::boxes_in_picture(prediction) : detail::boxes_in_frame(prediction);
  if (picture) std::swap(*picture, results.image(picture_));
}

void Sink::take(Results& results, std::uint64_t number, bool wait) {
  const auto take_place = [&](Result& free) { trade(results, free); };
  if (queue_) return queue_->submit(std::cref(take_place), number, wait);
  take_place(*last_);
  has_last_ = true;
}

void Sink::finish() {
  if (queue_) return queue_->finish();
  if (!has_last_) return;
  unsaved_ = 1;
  static_cast<void>(writer_.write(0, *last_));
  std::swap(saved_, unsaved_);
}

}  // namespace cugrab::app
