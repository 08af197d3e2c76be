#include "cugrab/internal/stage_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {

OptionDef OptionDef::by_default(const char* text) const {
  OptionDef changed = optional();
  changed.default_text = text;
  return changed;
}

OptionDef OptionDef::optional() const {
  OptionDef changed = *this;
  changed.is_required = false;
  return changed;
}

OptionDef OptionDef::or_word(const char* text) const {
  OptionDef changed = *this;
  changed.word = text;
  return changed;
}

OptionDef OptionDef::such_as(const char* text) const {
  OptionDef changed = *this;
  changed.example = text;
  return changed;
}

OptionDef integer_option(const char* name, const char* help) {
  return {name, OptionType::integer, help};
}

OptionDef real_option(const char* name, const char* help) { return {name, OptionType::real, help}; }

OptionDef reals_option(const char* name, std::vector<std::size_t> counts, const char* help) {
  return {name, OptionType::reals, help, {}, std::move(counts)};
}

OptionDef choice_option(const char* name, std::initializer_list<const char*> choices,
                        const char* help) {
  return {name, OptionType::choice, help, std::vector<std::string>(choices.begin(), choices.end())};
}

OptionDef yes_no_option(const char* name, const char* help) {
  OptionDef option = choice_option(name, {"yes", "no"}, help);
  option.type = OptionType::yes_no;
  return option;
}

OptionDef text_option(const char* name, const char* help) { return {name, OptionType::text, help}; }

OptionDef file_option(const char* name, const char* help) { return {name, OptionType::file, help}; }

OptionDef image_option(const char* name, const char* help) {
  return {name, OptionType::image, help};
}

OptionDef positions_option(const char* name, const char* help) {
  return {name, OptionType::positions, help};
}

OptionValues::OptionValues(const std::vector<OptionDef>& options, StageText given,
                           const ImageReader& read, const ImageReader& read_positions)
    : options_(options), text_(std::move(given)) {
  std::vector<std::string> usage;
  usage.reserve(options.size());
  for (const OptionDef& option : options) {
    usage.push_back(fmt::format("{}={}", option.name, fmt::join(option.choices, "|")));
  }
  text_.require_only(fmt::format("{}", fmt::join(usage, " ")));

  for (const OptionDef& option : options) {
    if (!has(option.name) && !option.default_text.empty()) {
      text_.add_option(option.name + "=" + option.default_text);
    }
    if (option.is_required || has(option.name)) check(option);
  }
  for (const OptionDef& option : options) {
    if (option.type < OptionType::image || !has(option.name)) continue;
    const ImageReader& reader = option.type == OptionType::image ? read : read_positions;
    images_.emplace(option.name, reader(text(option.name)));
  }
}

bool OptionValues::is_word(std::string_view name) const {
  const std::string& word = definition(name).word;
  return !word.empty() && has(name) && equal_ignoring_case(text(name), word);
}

std::vector<double> OptionValues::reals(std::string_view name) const {
  return text_.reals(name, definition(name).counts);
}

const ImageOption& OptionValues::image(std::string_view name) const {
  static_cast<void>(text(name));
  return images_.at(std::string(name));
}

std::vector<std::string> OptionValues::files() const {
  std::vector<std::string> paths;
  for (const OptionDef& option : options_) {
    if (option.names_file() && has(option.name)) paths.push_back(text(option.name));
  }
  return paths;
}

const OptionDef& OptionValues::definition(std::string_view name) const {
  for (const OptionDef& option : options_) {
    if (option.name == name) return option;
  }
  throw Error(
      fmt::format("{} reads the option '{}', which it does not define.", text_.name(), name));
}

void OptionValues::check(const OptionDef& option) const try {
  if (is_word(option.name)) return;
  switch (option.type) {
    case OptionType::integer: static_cast<void>(integer(option.name)); break;
    case OptionType::real: static_cast<void>(real(option.name)); break;
    case OptionType::reals: static_cast<void>(reals(option.name)); break;
    case OptionType::choice:
    case OptionType::yes_no: static_cast<void>(choice<int>(option.name)); break;
    default: static_cast<void>(text(option.name));
  }
} catch (const InputError& error) {
  if (option.word.empty()) throw;
  throw InputError(fmt::format("{} It may also be {}.", error.what(), option.word));
}

}  // namespace cugrab::detail
