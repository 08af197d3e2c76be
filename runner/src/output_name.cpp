#include "cugrab/internal/output_name.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <memory>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/played_path.hpp"
#include "cugrab/internal/text.hpp"
#include "cugrab/internal/utc_text.hpp"

namespace cugrab::detail {
namespace {

std::string without_wildcards(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\*?[]").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string zero_padded(std::uint64_t number, std::size_t digits) {
  const std::string text = std::to_string(number);
  return std::string(digits - std::min(digits, text.size()), '0') + text;
}

/// This form of ISO 8601 sorts by time, and has no colon, which Windows' disks and shares forbid.
std::string time_in_name(std::chrono::system_clock::time_point time) {
  return utc_text(time, "%Y%m%dT%H%M%S", 6);
}

}  // namespace

std::vector<std::uint64_t> numbers_within(std::string_view text) {
  constexpr std::size_t most_digits = 18;
  std::vector<std::uint64_t> numbers;
  for (std::size_t start = 0; start < text.size(); ++start) {
    std::uint64_t number = 0;
    for (const char c : text.substr(start, most_digits)) {
      if (std::isdigit(static_cast<unsigned char>(c)) == 0) break;
      numbers.push_back(number = 10 * number + (c - '0'));
    }
  }
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  return numbers;
}

OutputName::OutputName(std::string_view text) : text_(text) {
  constexpr std::size_t max_width_digits = 3;
  for (std::string_view rest = text_; !rest.empty();) {
    const std::size_t type = rest.find_first_not_of("0123456789", 1);
    const bool is_field = rest.front() == '%' && type <= 1 + max_width_digits &&
                          (rest[type] == 'd' || rest[type] == '{');
    if (!is_field) {
      tail_ += rest.front();
      rest.remove_prefix(rest.substr(0, 2) == "%%" ? 2 : 1);
      continue;
    }
    const std::size_t digits = std::stoul("0" + std::string(rest.substr(1, type - 1)));
    rest.remove_prefix(type);
    const std::string_view word = rest.substr(0, rest.front() == 'd' ? 1 : rest.find('}') + 1);
    if (word != "d" && word != "{id}" && (word != "{time}" || digits > 0)) {
      throw InputError(
          fmt::format("the name '{}' has an unknown field. Write %d, %{{id}} or %{{time}}, or %% "
                      "for a percent sign.",
                      text_));
    }
    const Kind other = word == "{id}" ? Kind::id : Kind::time;
    fields_.push_back({std::exchange(tail_, ""), word == "d" ? Kind::number : other, digits});
    rest.remove_prefix(word.size());
  }
}

OutputName OutputName::literal(std::string_view path) {
  std::string text;
  for (const char c : path) text.append(c == '%' ? 2 : 1, c);
  return OutputName(text);
}

bool OutputName::has_id_or_time() const noexcept {
  return std::any_of(fields_.begin(), fields_.end(),
                     [](const Field& field) { return field.kind != Kind::number; });
}

bool OutputName::has_extension(std::string_view extension) const {
  return equal_ignoring_case(std::filesystem::path(path(0)).extension().native(), extension);
}

std::string OutputName::path(const FrameLabel& frame) const {
  std::string path;
  for (const Field& field : fields_) {
    path += field.before;
    path += field.kind == Kind::time
                ? time_in_name(frame.arrival)
                : zero_padded(field.kind == Kind::id ? frame.id : frame.number, field.digits);
  }
  return path + tail_;
}

// The recursion goes as deep as the name has fields.
bool OutputName::produces(std::string_view rest, std::size_t first,
                          std::optional<std::uint64_t>& number) const {
  if (first == fields_.size()) return rest == tail_;
  const Field& field = fields_[first];
  if (!starts_with(rest, field.before)) return false;
  rest.remove_prefix(field.before.size());
  if (field.kind == Kind::time) {
    static const std::size_t length = time_in_name({}).size();
    return rest.size() >= length && rest[length - 1] == 'Z' &&
           produces(rest.substr(length), first + 1, number);
  }
  const std::size_t most = std::min(rest.find_first_not_of("0123456789"), rest.size());
  for (std::size_t length = most; length > 0; --length) {
    std::uint64_t value = 0;
    const std::string_view digits = rest.substr(0, length);
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (zero_padded(value, field.digits) != digits) continue;
    std::optional<std::uint64_t> found = number;
    if (field.kind == Kind::number) {
      // Counting on from a still higher number could wrap around.
      if (value > INT64_MAX || number.value_or(value) != value) continue;
      found = value;
    }
    if (!produces(rest.substr(length), first + 1, found)) continue;
    number = found;
    return true;
  }
  return false;
}

std::vector<OutputName::ExistingFile> OutputName::find_files() const {
  std::string pattern;
  for (const Field& field : fields_) pattern += without_wildcards(field.before) + "[0-9]*";
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&matches, globfree);
  glob((pattern + without_wildcards(tail_)).c_str(), GLOB_NOSORT, nullptr, &matches);
  // glob may drop repeated slashes, so both sides are compared without them.
  const OutputName plain(std::filesystem::path(text_).generic_string());
  std::vector<ExistingFile> files;
  for (std::size_t i = 0; i < matches.gl_pathc; ++i) {
    ExistingFile file{matches.gl_pathv[i], std::nullopt};
    if (plain.produces(std::filesystem::path(file.path).generic_string(), 0, file.number)) {
      files.push_back(std::move(file));
    }
  }
  return files;
}

std::vector<std::string> OutputName::existing_files() const {
  if (is_standard_output()) return {text_};
  std::vector<std::string> paths;
  for (ExistingFile& file : find_files()) paths.push_back(std::move(file.path));
  return paths;
}

std::optional<std::uint64_t> OutputName::highest_existing_number() const {
  std::optional<std::uint64_t> highest;
  for (const ExistingFile& file : find_files()) highest = std::max(highest, file.number);
  return highest;
}

void OutputName::require_outside_played_folder(std::string_view camera) const {
  if (!is_numbered()) return;
  const std::filesystem::path folder = std::filesystem::absolute(path(0)).parent_path();
  if (!plays_path(camera, folder)) return;
  throw InputError(
      fmt::format("the output would go into '{}', which is being played. Write to another folder.",
                  folder.string()));
}

}  // namespace cugrab::detail
