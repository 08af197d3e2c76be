#include "output_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "camera_setup.hpp"
#include "cugrab/internal/image_probe.hpp"
#include "cugrab/internal/stack_output.hpp"
#include "cugrab/internal/table_writer.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/internal/video_output.hpp"

namespace cugrab::app {
namespace {

/// Splits "NAME=FILE". With one output to choose from, any other text is a file's name. A table
/// that names no output gets an empty name, which stands for all measurements.
std::pair<std::string, std::string> output_and_file(const std::string& text, const Graph& graph) {
  const std::size_t equals = text.find('=');
  const std::string name = equals == std::string::npos ? "" : text.substr(0, equals);
  std::vector<std::string> all_names;
  std::vector<std::string> names;
  for (const Graph::Output& output : graph.outputs()) {
    if (output.name == name) return {name, text.substr(equals + 1)};
    all_names.push_back(output.name);
    if (output.kind != OutputKind::stats) names.push_back(output.name);
  }
  const bool is_table = detail::is_table(detail::OutputName(text), {}, graph);
  const bool may_be_misspelt = !name.empty() && name.find('/') == std::string::npos;
  if (is_table && (names.size() <= 1 || !may_be_misspelt)) return {"", text};
  if (names.size() == 1) return {names.front(), text};
  if (names.empty()) {
    throw InputError("the pipeline makes only statistics. Write them to a .jsonl or .csv file.");
  }
  throw InputError(
      fmt::format("'-o {}' names none of the pipeline's outputs, as -o NAME=FILE does. {}", text,
                  detail::advice(name, is_table ? all_names : names)));
}

/// Tells whether "NAME=FILE" names an output of the graph, or a table would get its measurements.
bool is_meant_for(const std::string& text, const Graph& graph, bool by_name) {
  const std::vector<Graph::Output> outputs = graph.outputs();
  return std::any_of(outputs.begin(), outputs.end(), [&](const Graph::Output& output) {
    return by_name ? detail::starts_with(text, output.name + '=')
                   : output.kind != OutputKind::image && output.kind != OutputKind::tensor;
  });
}

/// Where the pipelines differ, an output is only for the cameras that have something to put in it.
bool is_for_others(const std::string& text, const std::vector<CameraPipeline>& pipelines,
                   const Graph& own) {
  const auto suits_any = [&](bool by_name) {
    return std::any_of(pipelines.begin(), pipelines.end(), [&](const CameraPipeline& each) {
      return is_meant_for(text, each.graph, by_name);
    });
  };
  if (suits_any(true)) return !is_meant_for(text, own, true);
  return suits_any(false) && !is_meant_for(text, own, false) &&
         detail::is_table(detail::OutputName(text), {}, own);
}

std::string name_for_camera(std::string_view text, std::size_t camera, std::size_t cameras) {
  std::string name;
  bool names_camera = false;
  while (!text.empty()) {
    const std::string_view pair = text.substr(0, 2);
    const std::size_t taken = pair == "%c" || pair == "%%" ? 2 : 1;
    name += pair == "%c" ? std::to_string(camera) : std::string(text.substr(0, taken));
    names_camera |= pair == "%c";
    text.remove_prefix(taken);
  }
  if (names_camera || cameras == 1 || name == "-") return name;
  if (detail::is_rtsp_address(name)) return name + "-cam" + std::to_string(camera);
  const std::size_t extension = std::filesystem::path(name).extension().native().size();
  return name.insert(name.size() - extension, "-cam" + std::to_string(camera));
}

void require_free_standard_output(const GrabOptions& options, bool is_text) {
  if (options.json) {
    throw InputError("'-o -' and --json both need standard output. Write the frames to a file.");
  }
  if (camera_count(options.cameras) > 1) {
    throw InputError("'-o -' would mix several cameras' frames. Write them to files.");
  }
  if (!is_text && isatty(STDOUT_FILENO) != 0) {
    throw InputError("'-o -' would print raw bytes on the terminal. Pipe them into a program.");
  }
}

void require_use_for_save_options(const GrabOptions& options) {
  const auto has_output = [&](const auto& suits) {
    return std::any_of(options.outputs.begin(), options.outputs.end(), suits);
  };
  const auto is_stack = [](const std::string& text) {
    return detail::can_be_stack(detail::OutputName(text));
  };
  if (options.save.stack && !has_output(is_stack)) {
    throw InputError(
        "--stack needs a .tif, .npy or .raw file without a frame number, such as -o run.tif, and "
        "there is none.");
  }
  if (options.save.jpeg_quality && !has_output(detail::has_jpeg_extension)) {
    throw InputError("--quality needs a .jpg file, and there is none. For a video, use --bitrate.");
  }
}

}  // namespace

std::vector<SavedOutput> output_files(const GrabOptions& options,
                                      const std::vector<CameraPipeline>& pipelines,
                                      std::size_t camera) {
  require_use_for_save_options(options);
  const Graph& graph = pipelines[camera].graph;
  bool has_video = false;
  std::vector<SavedOutput> files;
  for (const std::string& text : options.outputs) {
    has_video =
        has_video || detail::is_video(text.substr(text.find('=') + 1)) || detail::is_video(text);
    if (is_for_others(text, pipelines, graph)) continue;
    auto [output, path] = output_and_file(text, graph);
    detail::OutputName name(name_for_camera(path, camera, camera_count(options.cameras)));
    if (name.is_standard_output()) {
      require_free_standard_output(options, detail::is_table(name, output, graph));
    }
    SaveOptions save = options.save;
    save.stack = save.stack && detail::can_be_stack(name);
    files.push_back({std::move(output), std::move(name), save});
  }
  // A video converts its output to 8 bits, unless an earlier sink saves that output too.
  auto first_video = files.begin();
  for (auto file = files.begin(); file != files.end(); ++file) {
    if (!detail::is_video(file->name.text())) std::rotate(first_video++, file, file + 1);
  }
  const VideoOptions& video = options.video;
  if (!has_video && (!video.encoder.empty() || video.bitrate_kbps || video.rate_hz)) {
    throw InputError(
        "--encoder, --bitrate and --video-rate need a video, such as -o run.mp4, and there is "
        "none.");
  }
  return files;
}

}  // namespace cugrab::app
