#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <map>
#include <pugixml.hpp>
#include <sstream>
#include <vector>

#include "cugrab/error.hpp"
#include "cugrab/undistort.hpp"

namespace cugrab {
namespace {

constexpr std::uintmax_t max_bytes = std::uintmax_t{16} << 20U;

/// Each top-level entry's text: a value, or a matrix's numbers. Names are in lower case, with
/// nothing but letters and digits, since every program spells them its own way.
using Entries = std::map<std::string, std::string>;

std::string plain_name(const std::string& name) {
  std::string plain;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

std::string flatten(const YAML::Node& node, int depth = 0) {
  if (!node || depth > 2) return "";
  if (node.IsMap()) return flatten(node["data"], depth + 1);
  if (node.IsScalar()) return node.Scalar();
  constexpr std::size_t longest = 16;  // Aliases could otherwise repeat a long list without end.
  std::string text;
  for (std::size_t i = 0; i < std::min(node.size(), longest); ++i) {
    text += flatten(node[i], depth + 1) + ' ';
  }
  return text;
}

/// Also JSON, which is YAML too.
Entries parse_yaml(std::string text) {
  // OpenCV's "%YAML:1.0" is no valid directive, and older versions leave out the "---" after it.
  if (text.rfind("%YAML", 0) == 0) text.front() = '#';
  std::replace(text.begin(), text.end(), '\t', ' ');
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  Entries entries;
  const YAML::Node root = YAML::Load(text);
  if (!root.IsMap()) return entries;
  for (const auto& entry : root) entries[plain_name(entry.first.Scalar())] = flatten(entry.second);
  return entries;
}

Entries parse_xml(const std::string& text) {
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
  if (!result) throw InputError(result.description());
  Entries entries;
  for (const pugi::xml_node& node : document.document_element().children()) {
    const pugi::xml_node data = node.child("data");
    entries[plain_name(node.name())] = (data.empty() ? node : data).text().get();
  }
  return entries;
}

Entries parse(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError(error.message());
  if (size > max_bytes) throw InputError(fmt::format("it is larger than {} bytes", max_bytes));
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("it cannot be opened");
  std::ostringstream bytes;
  bytes << file.rdbuf();
  std::string text = bytes.str();
  text.erase(0, text.find_first_not_of("\xEF\xBB\xBF\r\n"));
  try {
    return text.rfind('<', 0) == 0 ? parse_xml(text) : parse_yaml(text);
  } catch (const YAML::Exception& failure) {
    throw InputError(failure.what());
  }
}

/// Under the first of `names` that the file has. Empty if it has none.
std::vector<double> numbers(const Entries& entries, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const auto entry = entries.find(plain_name(name));
    if (entry == entries.end()) continue;
    std::istringstream words(entry->second);
    words.imbue(std::locale::classic());
    std::vector<double> values;
    for (double value = 0; words >> value;) values.push_back(value);
    if (!words.eof())
      throw InputError(fmt::format("its {} holds something that is no number", name));
    return values;
  }
  return {};
}

void require_pinhole(const Entries& entries) {
  const auto model = entries.find("distortionmodel");
  if (model != entries.end() && model->second != "plumb_bob" &&
      model->second != "rational_polynomial") {
    throw InputError(
        fmt::format("its model is {}, not plumb_bob or rational_polynomial", model->second));
  }
  if (numbers(entries, {"fisheye_model"}) == std::vector<double>{1}) {
    throw InputError("it has the fisheye model, not the pinhole one");
  }
}

Calibration interpret(const Entries& entries) {
  require_pinhole(entries);
  const auto matrix = numbers(entries, {"camera_matrix", "K", "mtx"});
  if (matrix.size() != 9) throw InputError("it has no camera_matrix of 9 numbers");
  auto terms =
      numbers(entries, {"distortion_coefficients", "dist_coeffs", "dist_coeff", "dist", "D"});
  if (terms.size() < 4) throw InputError("it has no distortion_coefficients of 4 or more numbers");

  Calibration camera{std::nullopt, matrix[0], matrix[4], matrix[2], matrix[5], {}};
  while (terms.size() > camera.distortion.size() && terms.back() == 0) terms.pop_back();
  if (terms.size() > camera.distortion.size()) throw InputError("it has thin-prism or tilt terms");
  std::copy(terms.begin(), terms.end(), camera.distortion.begin());

  const auto width = numbers(entries, {"image_width"});
  const auto height = numbers(entries, {"image_height"});
  const auto side = [](double value) { return static_cast<int>(std::clamp(value, 0.0, 1e9)); };
  if (width.size() == 1 && height.size() == 1) camera.size = Size{side(width[0]), side(height[0])};
  return camera;
}

}  // namespace

Calibration read_calibration(const std::filesystem::path& path) {
  try {
    return interpret(parse(path));
  } catch (const InputError& cause) {
    throw InputError(fmt::format(
        "cannot use the calibration '{}': {}. Give a pinhole calibration from OpenCV or ROS.",
        path.string(), cause.what()));
  }
}

}  // namespace cugrab
