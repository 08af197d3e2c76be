#include "result_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cugrab/convert.hpp"
#include "cugrab/error.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/byte_rows.hpp"
#include "cugrab/internal/existing_output.hpp"
#include "cugrab/internal/image_probe.hpp"
#include "cugrab/internal/object_reader.hpp"
#include "cugrab/internal/stream_output.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/jpeg.hpp"

namespace cugrab::detail {
namespace {

Graph::Output output_to_save(const std::string& name, const Graph& graph) {
  std::vector<Graph::Output> matches;
  std::vector<std::string> names;
  for (const Graph::Output& output : graph.outputs()) {
    if (name.empty() ? output.kind != OutputKind::stats : output.name == name) {
      matches.push_back(output);
    }
    if (output.kind != OutputKind::stats) names.push_back(output.name);
  }
  if (matches.size() == 1) return matches.front();
  if (names.empty()) throw InputError("the graph has no output that can be saved to a file.");
  const std::string fault = name.empty()
                                ? "the graph has several outputs, so name the output to save."
                                : fmt::format("the graph has no output named '{}'.", name);
  throw InputError(fmt::format("{} {}", fault, advice(name, names)));
}

const OutputInfo& planned_output(const Pipeline& pipeline, const std::string& name) {
  for (const OutputInfo& output : pipeline.outputs()) {
    if (output.name == name) return output;
  }
  throw InputError(fmt::format("another sink has removed the output '{}'.", name));
}

void require_fit_for_video(const OutputName& name, const Graph::Output& output) {
  if (name.is_numbered()) {
    throw InputError(fmt::format(
        "the video '{}' gets every frame, so its name takes no frame number. Write %% for a "
        "percent sign.",
        name.text()));
  }
  if (output.kind == OutputKind::tensor || output.kind == OutputKind::prediction) {
    throw InputError(fmt::format("the output '{}' is a {}, and the video '{}' needs pictures.",
                                 output.name, to_string(output.kind), name.text()));
  }
}

bool print_bytes(const Results& results, const Graph::Output& output) {
  bool is_read = true;
  const auto print = [&](const void* data, std::size_t bytes) {
    is_read = is_read && write_standard_output({static_cast<const char*>(data), bytes});
  };
  if (output.kind == OutputKind::image) {
    const ByteRows rows(results.image(output.name).host());
    for (std::size_t y = 0; y < rows.count; ++y) print(rows.row(y), rows.bytes);
  } else if (output.kind == OutputKind::tensor) {
    const Tensor& tensor = results.tensor(output.name);
    print(tensor.host(), tensor.spec().size_bytes());
  } else {
    const Prediction& prediction = results.prediction(output.name);
    for (const ArraySpec& array : prediction.arrays()) {
      print(prediction.host(array.name).data, array.size_bytes());
    }
  }
  return is_read && flush_standard_output();
}

}  // namespace

ResultWriter::ResultWriter(OutputName name, const std::string& output, Graph& graph,
                           bool is_selective, const std::vector<std::string>& saved_by_others,
                           const SaveOptions& options)
    : name_(std::move(name)), options_(options), is_video_(detail::is_video(name_.path(0))) {
  if (!is_video_ && detail::is_table(name_, output, graph)) {
    for (const Graph::Output& each : table_.emplace(name_, output, graph).outputs()) {
      // A pipeline downloads the other measurements without being asked.
      if (each.kind != OutputKind::prediction) continue;
      graph.remove_output(each.name).download().output(each.name);
    }
    return;
  }
  output_ = output_to_save(output, graph);
  if (output_.kind == OutputKind::stats) {
    throw InputError(fmt::format(
        "the output '{}' is statistics, which no file but a .jsonl or .csv table can hold.",
        output_.name));
  }
  if (draws() && name_.has_extension(".json")) {
    throw InputError(
        fmt::format("{} are written as one line of JSON a frame. End the name with .jsonl.",
                    output_.kind == OutputKind::boxes ? "boxes" : "blobs"));
  }
  if (options.stack && output_.kind == OutputKind::prediction) {
    throw InputError(fmt::format(
        "a stack takes images or tensors, and the output '{}' is a model's prediction. Write "
        "numbered files, such as %04d.npy.",
        output_.name));
  }
  if (options.stack) stack_.emplace(name_.path(0));
  if (is_video_) {
    require_fit_for_video(name_, output_);
    const auto& others = saved_by_others;
    if (!draws() && std::count(others.begin(), others.end(), output_.name) > 0) return;
  }
  // A result that may not be saved stays on the device until a writer asks for it.
  extend(graph, takes_every_frame() && !is_selective);
}

void ResultWriter::extend(Graph& graph, bool downloads) {
  const auto add = [&](const Graph::Node& last, const std::string& name) {
    (downloads ? last.download() : last).output(name);
  };
  if (draws()) {
    // Blobs are found in a mask, which shows little. They are drawn on the camera's frame.
    const Graph::Node picture =
        output_.kind == OutputKind::boxes ? graph.output(output()).source() : graph.input();
    picture_ = fmt::format("drawn-{}", graph.outputs().size());
    return add(picture.converted(Takes::colour).then<Convert>(SampleType::u8), picture_);
  }
  if (is_video_) return add(as_video_picture(graph.remove_output(output())), output());
  // Only raw bytes keep the camera's own packing and order of colours.
  const bool is_raw = name_.is_standard_output() || name_.has_extension(".raw");
  const Graph::Node node = graph.remove_output(output());
  if (output_.kind != OutputKind::image) return add(node, output());
  if (options_.as_picture) return add(node.converted(Takes::picture), output());
  add(is_raw ? node : node.converted(Takes::plain), output());
}

void ResultWriter::require_writable(const Pipeline& pipeline) const {
  if (table_) {
    for (const Graph::Output& output : table_->outputs()) planned_output(pipeline, output.name);
    return table_->require_writable();
  }
  const OutputInfo& info = planned_output(pipeline, saved_output());
  if (name_.is_standard_output() || is_video_) return;
  const std::string path = name_.path(0);
  if (info.image) return cugrab::require_writable(path, info.image->format);
  info.tensor ? cugrab::require_writable(path, *info.tensor)
              : cugrab::require_writable(path, info.arrays);
}

EncoderChoice ResultWriter::open_video(const Pipeline& pipeline, const VideoOptions& options,
                                       double rate_hz) {
  const Size size = planned_output(pipeline, saved_output()).image->size;
  return video_.emplace(name_.path(0), options).prepare({size, rate_hz});
}

void ResultWriter::finish() {
  if (video_) std::exchange(video_, std::nullopt)->finish();
}

bool ResultWriter::write(const FrameLabel& frame, std::chrono::nanoseconds time, Results& results) {
  if (table_) return table_->write(frame, results);
  if (name_.is_standard_output()) return print_bytes(results, output_);
  if (video_) {
    video_->write(picture(results), time);
  } else if (stack_) {
    add_to_stack(results);
  } else {
    write_file(ClaimedPath(name_, frame).get(), results);
  }
  return true;
}

void ResultWriter::add_to_stack(Results& results) {
  if (output_.kind != OutputKind::tensor) return stack_->add(picture(results));
  stack_->add(std::as_const(results).tensor(output()));
}

void ResultWriter::write_file(const std::string& path, Results& results) const {
  const Results& shared = results;
  if (options_.jpeg_quality && has_jpeg_extension(path)) {
    return cugrab::write_jpeg(path, picture(results), *options_.jpeg_quality);
  }
  if (output_.kind == OutputKind::image || draws()) return write_image(path, picture(results));
  if (output_.kind == OutputKind::tensor) return write_tensor(path, shared.tensor(output()));
  write_prediction(path, shared.prediction(output()));
}

ImageView ResultWriter::picture(Results& results) const {
  const Results& shared = results;
  if (!draws()) return shared.image(output()).host();
  const ImageView picture = results.image(picture_).host();
  if (output_.kind == OutputKind::boxes) {
    draw_objects(picture, objects_in_picture(shared.prediction(output())));
  } else {
    draw_blobs(picture, shared.blobs(output()).blobs);
  }
  return picture;
}

}  // namespace cugrab::detail
