#include "processing.hpp"

#include "cugrab/error.hpp"

namespace cugrab::plugin {
namespace {

PipelineOptions one_at_a_time(Memory memory) {
  PipelineOptions options;
  options.memory = memory;
  options.depth = 1;
  return options;
}

}  // namespace

Stages::Stages(const std::string& text)
    : is_empty_(text.empty() || text == "none"), graph_(is_empty_ ? "none" : text) {
  const auto outputs = graph_.outputs();
  if (outputs.size() == 1 && outputs[0].kind == OutputKind::image) return;
  std::string given;
  for (const Graph::Output& output : outputs) given += (given.empty() ? "" : ", ") + output.name;
  throw InputError("a GStreamer element delivers one image and nothing else, but the pipeline '" +
                   text + "' gives: " + given + ".");
}

ImageSpec Stages::result_of(const ImageSpec& input) {
  if (is_empty_) return input;
  if (!last_result_ || last_input_ != input) {
    // The CPU device plans without compiling or measuring anything.
    const Pipeline plan(Device::open("cpu"), input, graph_, one_at_a_time(Memory::automatic));
    last_result_ = plan.outputs().front().image;
    last_input_ = input;
  }
  return *last_result_;
}

Graph Stages::graph_for(const ImageSpec& input, PixelFormat delivered) {
  Graph graph = graph_;
  const PixelFormat format = result_of(input).format;
  if (format == delivered) return graph;
  const std::string name = graph.outputs().front().name;
  Graph::Node last = graph.remove_output(name);
  const bool is_float = bit_depth(format) > 16;
  if (delivered == PixelFormat::rgb8 && !is_float) last = last.converted(Takes::colour);
  if (bit_depth(format) > 8) {
    last = last.then(bit_depth(delivered) == 8 ? "convert bits=8" : "convert bits=16");
  }
  last.output(name);
  return graph;
}

Processor::Processor(const Device& device, Stages& stages, const ImageSpec& input,
                     const ImageSpec& output, Memory input_memory)
    : pipeline_(device, input, stages.graph_for(input, output.format), one_at_a_time(input_memory)),
      results_(device, pipeline_.outputs()) {
  const ImageSpec result = *pipeline_.outputs().front().image;
  if (result == output) return;
  throw InputError("the pipeline turns " + to_string(input) + " into " + to_string(result) +
                   ", but the caps ask for " + to_string(output) + ".");
}

ResultLease Processor::run(const InputImage& input, Stream& stream) {
  ResultLease results = results_.take();
  pipeline_(input, *results, stream);
  stream.synchronize();
  return results;
}

}  // namespace cugrab::plugin
