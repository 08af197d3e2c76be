#include "stage_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <sstream>
#include <utility>

#include "cugrab/error.hpp"

namespace cugrab::app {
namespace {

constexpr std::size_t max_text_bytes = 4096;

std::optional<double> parse_number(const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  const bool whole =
      end != text.c_str() && text.find_first_not_of(' ', end - text.c_str()) == std::string::npos;
  return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace

std::vector<StageText> StageText::parse(std::string_view pipeline) {
  if (pipeline.size() > max_text_bytes) {
    throw InputError(fmt::format("the pipeline is longer than {} characters.", max_text_bytes));
  }
  std::vector<StageText> stages(1);
  std::string word;
  char quote = 0;
  for (const char c : std::string(pipeline) + ' ') {
    const bool opens = quote == 0 && (c == '"' || c == '\'') && !word.empty() && word.back() == '=';
    if (opens || (quote != 0 && c == quote)) {
      quote = opens ? c : '\0';
    } else if (quote != 0 || (c != '|' && std::isspace(static_cast<unsigned char>(c)) == 0)) {
      word += c;
    } else if (word.empty() || word.back() != ',' || c == '|') {  // A list may go on after a space.
      stages.back().add_word(std::exchange(word, ""));
      if (c == '|') stages.emplace_back();
    }
  }
  if (quote != 0)
    throw InputError(fmt::format("the pipeline has a {} that is never closed.", quote));
  stages.back().add_word(word);
  return stages;
}

void StageText::add_word(const std::string& word) {
  if (word.empty()) return;
  if (name_.empty()) {
    name_ = word;
    return;
  }
  const std::size_t equals = word.find('=');
  if (equals == std::string::npos) {
    throw InputError(fmt::format("{} takes options as name=value, not '{}'. Join stages with '|'.",
                                 name_, word));
  }
  if (!options_.emplace(word.substr(0, equals), word.substr(equals + 1)).second) {
    throw InputError(fmt::format("{} has {}= twice.", name_, word.substr(0, equals)));
  }
}

void StageText::require_only(std::string_view usage) const {
  for (const auto& [option, value] : options_) {
    if ((' ' + std::string(usage)).find(' ' + option + '=') != std::string::npos) continue;
    throw InputError(fmt::format("{} has no option '{}'. It takes {}.", name_, option,
                                 usage.empty() ? "none" : usage));
  }
}

const std::string& StageText::text(const std::string& option) const {
  if (has(option)) return options_.at(option);
  throw InputError(fmt::format("{} needs {}=.", name_, option));
}

int StageText::integer(const std::string& option, std::optional<int> usual) const {
  if (usual && !has(option)) return *usual;
  const std::optional<double> value = parse_number(text(option));
  if (!value || *value != std::floor(*value) || std::abs(*value) > 1e9)
    refuse(option, "a whole number");
  return static_cast<int>(*value);
}

double StageText::real(const std::string& option, std::optional<double> usual) const {
  if (usual && !has(option)) return *usual;
  const std::optional<double> value = parse_number(text(option));
  if (!value) refuse(option, "a number, with a point for decimals");
  return *value;
}

std::vector<double> StageText::reals(const std::string& option,
                                     const std::vector<std::size_t>& counts) const {
  const std::string wanted = fmt::format("{} numbers between commas", fmt::join(counts, " or "));
  std::vector<double> values;
  std::istringstream list(text(option));
  for (std::string item; std::getline(list, item, ',');) {
    const std::optional<double> value = parse_number(item);
    if (!value) refuse(option, wanted);
    values.push_back(*value);
  }
  if (std::count(counts.begin(), counts.end(), values.size()) == 0) refuse(option, wanted);
  return values;
}

std::size_t StageText::index_in(const std::string& option,
                                const std::vector<std::string>& names) const {
  const auto found = std::find(names.begin(), names.end(), text(option));
  if (found == names.end()) refuse(option, fmt::format("{}", fmt::join(names, " or ")));
  return static_cast<std::size_t>(found - names.begin());
}

void StageText::refuse(const std::string& option, std::string_view wanted) const {
  throw InputError(
      fmt::format("{} cannot have {}={}. It takes {}.", name_, option, text(option), wanted));
}

}  // namespace cugrab::app
