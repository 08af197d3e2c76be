#include "stage_help.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "cugrab/internal/stage_list.hpp"

namespace cugrab::app {
namespace {

/// Breaks text into lines of at most `width` characters, and starts each line with `indent`.
std::string wrapped(const std::string& text, const std::string& indent, std::size_t width) {
  std::string lines;
  std::string line = indent;
  std::istringstream words(text);
  for (std::string word; words >> word; line += word) {
    if (line == indent) continue;
    const bool fits = line.size() + 1 + word.size() <= width;
    line += fits ? ' ' : '\n';
    if (!fits) lines += std::exchange(line, indent);
  }
  return lines + line + '\n';
}

}  // namespace

std::string stages_help() {
  constexpr std::size_t width = 100;
  std::string help;
  for (const detail::StageDef& stage : detail::all_stages()) {
    help += (help.empty() ? "" : "\n") + detail::synopsis(stage) + '\n';
    help += wrapped(stage.summary, "    ", width);
    help += wrapped("Takes: " + stage.formats, "    ", width);
    for (const detail::OptionDef& option : stage.options) {
      std::string text = option.name + ": " + option.help;
      if (!option.example.empty())
        text += fmt::format(" Example: {}={}", option.name, option.example);
      help += wrapped(text, "      ", width);
    }
  }
  return help;
}

std::string pipeline_help() {
  std::string names;
  for (const detail::StageDef& stage : detail::all_stages()) {
    names += (names.empty() ? "" : ", ") + stage.name;
  }
  return wrapped("Stages joined by |, with options as name=value: " + names +
                     ". Default: sobel, and for view and snap none.",
                 "", 85) +
         "Branches: demosaic | {small: resize width=320 height=240; input: tensor; stats}\n"
         "With several cameras, N:STAGES is for camera N alone";
}

}  // namespace cugrab::app
