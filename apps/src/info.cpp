#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "cugrab/file_info.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/model_info.hpp"

namespace cugrab::app {
namespace {

/// Collects the same facts as lines of text and as JSON.
struct Facts {
  Facts(const std::string& path, std::string_view kind)
      : json{{"path", path}, {"kind", std::string(kind)}} {
    add_line("Path", path);
    add_line("Kind", std::string(kind));
  }

  void add_line(const char* label, const std::string& value) {
    text += fmt::format("{:<9}{}\n", label, printable(value));
  }

  std::string text;
  nlohmann::ordered_json json;
};

std::string bytes_text(std::uint64_t bytes) {
  const auto amount = static_cast<double>(bytes);
  if (amount >= 0x1p30) return fmt::format("{:.2f} GiB", amount / 0x1p30);
  return amount >= 0x1p20 ? fmt::format("{:.1f} MiB", amount / 0x1p20)
                          : fmt::format("{} bytes", bytes);
}

void add_frames(const FileInfo& info, Facts& facts) {
  const std::uint64_t frames = *info.frames;
  std::string text = std::to_string(frames);
  facts.json["frames"] = frames;
  facts.json["differing_frames"] = info.differing_frames;
  if (info.differing_frames > 0) {
    text += fmt::format(", of which {} with another size or format", info.differing_frames);
  }
  if (info.kind == FileKind::recording) {
    facts.json["lost"] = info.lost_frames;
    text += fmt::format(", and {} lost", info.lost_frames);
  }
  facts.add_line("Frames", text);
  if (!info.duration) return;
  const double seconds = std::chrono::duration<double>(*info.duration).count();
  const double fps = static_cast<double>(frames) / seconds;
  facts.json.update({{"seconds", seconds}, {"fps", fps}});
  facts.add_line("Duration", fmt::format("{:.2f} s at {:.1f} fps", seconds, fps));
}

Facts facts_of_file(const std::string& path) {
  const FileInfo info = describe_file(path);
  for (const std::string& warning : info.warnings) complain("warning: " + warning);
  Facts facts(path, to_string(info.kind));
  if (const std::optional<ImageSpec>& spec = info.spec) {
    facts.json.update({{"width", spec->size.width},
                       {"height", spec->size.height},
                       {"format", to_string(spec->format)}});
    facts.add_line("Size", to_string(spec->size));
    facts.add_line("Format", to_string(spec->format));
  } else if (info.kind == FileKind::raw) {
    facts.add_line("Size", "not stated. To play the dump, set Width, Height and PixelFormat");
  }
  if (info.frames) add_frames(info, facts);
  facts.json.update({{"files", info.files}, {"bytes", info.bytes}, {"warnings", info.warnings}});
  facts.add_line("Data", bytes_text(info.bytes) +
                             (info.files > 1 ? fmt::format(" in {} files", info.files) : ""));
  return facts;
}

Facts facts_of_model(const std::string& path) {
  const ModelInfo info = describe_model(path);
  Facts facts(path, "model");
  facts.json.update(
      {{"task", info.task.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(info.task)},
       {"width", info.input.size.width},
       {"height", info.input.size.height},
       {"dynamic_size", info.has_dynamic_size},
       {"batch", info.batch > 0 ? nlohmann::ordered_json(info.batch) : nlohmann::ordered_json()},
       {"inputs", info.input_count},
       {"input_shape", info.input.shape()}});
  facts.add_line("Task", info.task.empty() ? "not stated" : info.task);
  facts.add_line("Size", to_string(info.input.size) + (info.has_dynamic_size ? ", dynamic" : ""));
  facts.add_line("Batch", info.batch > 0 ? std::to_string(info.batch) : "dynamic");
  for (std::size_t i = 0; i < info.input_count; ++i) facts.add_line("Input", to_string(info.input));
  for (const ArraySpec& output : info.outputs) {
    facts.json["outputs"].push_back(
        {{"name", output.name}, {"shape", output.shape}, {"type", to_string(output.type)}});
    facts.add_line("Output", fmt::format("{}: {}", output.name, to_string(output)));
  }
  std::vector<std::string> names;
  std::vector<int> numbers;
  for (const auto& [number, name] : info.classes) {
    names.push_back(name);
    numbers.push_back(number);
  }
  facts.json.update({{"classes", names}, {"class_ids", numbers}});
  facts.add_line("Classes", names.empty()
                                ? "not stated"
                                : fmt::format("{}: {}", names.size(), fmt::join(names, ", ")));
  return facts;
}

}  // namespace

Exit print_info(const InfoOptions& options) {
  // A name that was copied from -c works too.
  std::error_code ignored;
  const bool is_camera_name =
      detail::starts_with(options.path, "file:") && !std::filesystem::exists(options.path, ignored);
  const std::string path = options.path.substr(is_camera_name ? options.path.find(':') + 1 : 0);
  const bool is_model =
      detail::equal_ignoring_case(std::filesystem::path(path).extension().string(), ".onnx") &&
      !std::filesystem::is_directory(path, ignored);
  const Facts facts = is_model ? facts_of_model(path) : facts_of_file(path);
  options.json ? print_json(facts.json) : print_result(facts.text);
  return Exit::done;
}

}  // namespace cugrab::app
