#include "result_writer.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "console.hpp"
#include "cugrab/error.hpp"
#include "cugrab/image_file.hpp"
#include "cugrab/internal/byte_rows.hpp"
#include "cugrab/internal/output_file.hpp"

namespace cugrab::app {
namespace {

using Json = nlohmann::ordered_json;

Json as_json(const Prediction& prediction) {
  Json outputs = Json::object();
  for (const ArraySpec& array : prediction.arrays()) {
    const ArrayView view = prediction.host(array.name);
    std::vector<double> values(array.count());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = view[i];
    outputs[array.name] = {{"shape", array.shape}, {"values", values}};
  }
  return outputs;
}

bool print(const void* data, std::size_t bytes) {
  return write_result({static_cast<const char*>(data), bytes});
}

bool print_bytes(const Result& result) {
  bool is_read = true;
  if (const auto* image = std::get_if<Image>(&result)) {
    const detail::ByteRows rows(image->host());
    for (std::size_t y = 0; y < rows.count && is_read; ++y)
      is_read = print(rows.row(y), rows.bytes);
  } else if (const auto* tensor = std::get_if<Tensor>(&result)) {
    is_read = print(tensor->host(), tensor->spec().size_bytes());
  } else {
    const auto& prediction = std::get<Prediction>(result);
    for (const ArraySpec& array : prediction.arrays()) {
      is_read = is_read && print(prediction.host(array.name).data, array.size_bytes());
    }
  }
  return is_read && flush_result();
}

void write_file(const std::string& path, Result& result) {
  if (const auto* image = std::get_if<Image>(&result)) return write_image(path, image->host());
  if (const auto* tensor = std::get_if<Tensor>(&result)) return write_tensor(path, *tensor);
  if (const auto* arrays = std::get_if<Prediction>(&result)) return write_prediction(path, *arrays);
  auto& [boxes, picture] = std::get<Found>(result);
  draw_boxes(picture->host(), boxes);
  write_image(path, picture->host());
}

}  // namespace

void append_to(std::ofstream& file, const std::filesystem::path& path, const std::string& text) {
  if (!file.is_open()) {
    std::error_code shows_when_opening;
    std::filesystem::create_directories(path.parent_path(), shows_when_opening);
    file.open(path);
  }
  if (!(file << text << std::flush)) detail::throw_write_failure(path);
}

std::size_t size_bytes(const Result& result) {
  if (const auto* image = std::get_if<Image>(&result)) return dense_bytes(image->spec());
  if (const auto* tensor = std::get_if<Tensor>(&result)) return tensor->spec().size_bytes();
  if (const auto* found = std::get_if<Found>(&result)) {
    return found->picture ? dense_bytes(found->picture->spec()) : 1;
  }
  std::size_t bytes = 0;
  for (const ArraySpec& array : std::get<Prediction>(result).arrays()) bytes += array.size_bytes();
  return bytes;
}

Json as_json(const std::vector<Box>& boxes) {
  const auto rounded = [](double value, double steps) { return std::round(value * steps) / steps; };
  Json list = Json::array();
  for (const Box& box : boxes) {
    list.push_back({{"x1", rounded(box.x1, 100)},
                    {"y1", rounded(box.y1, 100)},
                    {"x2", rounded(box.x2, 100)},
                    {"y2", rounded(box.y2, 100)},
                    {"score", rounded(box.score, 10000)},
                    {"class", box.class_id}});
  }
  return list;
}

ResultWriter::ResultWriter(OutputName name, OutputKind kind)
    : name_(std::move(name)),
      is_text_(name_.has_extension(".jsonl") ||
               (kind == OutputKind::boxes && name_.is_standard_output())) {
  if (is_text_ && kind != OutputKind::boxes && kind != OutputKind::prediction) {
    throw InputError(fmt::format(
        "'{}' takes a model's results. End the pipeline with detect or infer, or write an image.",
        name_.text()));
  }
  if (kind == OutputKind::boxes && name_.has_extension(".json")) {
    throw InputError("boxes are written as one line of JSON a frame. End the name with .jsonl.");
  }
}

void ResultWriter::require_writable(const OutputInfo& output) const {
  if (name_.is_standard_output()) return;
  const std::string path = name_.path(0);
  if (is_text_) return detail::OutputFile::require_creatable(path);
  if (output.image) return cugrab::require_writable(path, output.image->format);
  output.tensor ? cugrab::require_writable(path, *output.tensor)
                : cugrab::require_writable(path, output.arrays);
}

bool ResultWriter::write(std::uint64_t number, Result& result) {
  if (is_text_) {
    const auto* found = std::get_if<Found>(&result);
    Json line{{"frame", number}};
    line[found != nullptr ? "boxes" : "outputs"] =
        found != nullptr ? as_json(found->boxes) : as_json(std::get<Prediction>(result));
    return write_line(number, line.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
  }
  if (name_.is_standard_output()) return print_bytes(result);
  write_file(name_.path(number), result);
  return true;
}

bool ResultWriter::write_line(std::uint64_t number, const std::string& line) {
  if (name_.is_standard_output()) return write_result(line) && flush_result();
  const std::filesystem::path path = name_.path(number);
  if (!appends()) {
    detail::OutputFile file(path);
    file.write(line);
    file.commit();
    return true;
  }
  append_to(lines_, path, line);
  return true;
}

}  // namespace cugrab::app
