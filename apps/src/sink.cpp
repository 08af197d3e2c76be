#include "sink.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "camera_setup.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::app {
namespace {

/// Splits "NAME=FILE". With one output to choose from, any other text is a file's name.
std::pair<std::string, std::string> output_and_file(const std::string& text, const Graph& graph) {
  const std::size_t equals = text.find('=');
  const std::string name = equals == std::string::npos ? "" : text.substr(0, equals);
  std::vector<std::string> names;
  for (const Graph::Output& output : graph.outputs()) {
    if (output.kind != OutputKind::stats) {
      if (output.name == name) return {name, text.substr(equals + 1)};
      names.push_back(output.name);
    } else if (output.name == name) {
      throw InputError(
          fmt::format("'{}' is statistics, which go to the summary and to --json.", name));
    }
  }
  if (names.size() == 1) return {names.front(), text};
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
    for (const Sink& other : sinks) {
      if (other.output() == output) {
        throw InputError(
            fmt::format("-o names the output '{}' twice. Branch the pipeline, as in "
                        "'sobel | {{a: none; b: none}}', to save it twice.",
                        output));
      }
      if (first_path(other.file()) == first_path(file)) {
        throw InputError(fmt::format("two outputs would go to '{}'. Give each its own.", path));
      }
    }
    sinks.emplace_back(std::move(output), std::move(file));
  }
  return sinks;
}

void Sink::extend(Graph& graph, OutputKind kind) const {
  Graph::Node node = graph.remove_output(output_);
  // Only raw bytes keep the camera's own packing and order of colours.
  const bool is_raw = file_.is_standard_output() ||
                      detail::equal_ignoring_case(
                          std::filesystem::path(file_.path(0)).extension().string(), ".raw");
  if (kind == OutputKind::image && !is_raw) node = node.converted(Takes::plain);
  (takes_every_frame() ? node.download() : node).output(output_);
}

const OutputInfo& Sink::info(const Pipeline& pipeline) const {
  return *std::find_if(pipeline.outputs().begin(), pipeline.outputs().end(),
                       [&](const OutputInfo& output) { return output.name == output_; });
}

void Sink::require_writable(const Pipeline& pipeline) const {
  if (file_.is_standard_output()) return;
  const OutputInfo& output = info(pipeline);
  output.tensor ? cugrab::require_writable(file_.path(0), *output.tensor)
                : cugrab::require_writable(file_.path(0), output.image->format);
}

void Sink::allocate(const Pipeline& pipeline) {
  if (takes_every_frame()) {
    queue_.emplace(file_, pipeline.device(), info(pipeline));
  } else {
    last_ = make_result(pipeline.device(), info(pipeline));
  }
}

void Sink::take(Results& results, std::uint64_t number, bool wait) {
  const auto trade = [&](Result& free) {
    auto* image = std::get_if<Image>(&free);
    image != nullptr ? std::swap(*image, results.image(output_))
                     : std::swap(std::get<Tensor>(free), results.tensor(output_));
  };
  if (queue_) return queue_->submit(std::cref(trade), number, wait);
  trade(*last_);
  has_last_ = true;
}

void Sink::finish() {
  if (queue_) return queue_->finish();
  if (!has_last_) return;
  unsaved_ = 1;
  static_cast<void>(save_result(file_, 0, *last_));
  std::swap(saved_, unsaved_);
}

}  // namespace cugrab::app
