#include "calibration_entries.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <sstream>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

/// No entry that is used has more numbers, and aliases could repeat a long list without end.
constexpr std::size_t longest_list = 16;
constexpr std::size_t longest_line = 1024;
constexpr std::size_t most_entries = 4096;
/// Leaving a null out of a list would move the later numbers to other places.
constexpr const char* missing_item = "null";

std::string flatten(const YAML::Node& node, int depth = 0) {
  if (!node || depth > 3) return "";
  if (node.IsMap()) return flatten(node["data"], depth + 1);
  if (node.IsScalar()) return node.Scalar().substr(0, 256);
  std::string text;
  for (std::size_t i = 0; i < std::min(node.size(), longest_list); ++i) {
    text += (node[i].IsNull() ? missing_item : flatten(node[i], depth + 1)) + ' ';
  }
  return node.size() > longest_list ? text + missing_item : text;
}

std::string flatten(const nlohmann::json& node, int depth = 0) {
  if (depth > 3) return "";
  if (node.is_object()) return node.contains("data") ? flatten(node["data"], depth + 1) : "";
  if (node.is_string()) return node.get<std::string>();
  if (!node.is_array()) return node.is_null() ? "" : node.dump();
  std::string text;
  for (std::size_t i = 0; i < std::min(node.size(), longest_list); ++i) {
    text += (node[i].is_null() ? missing_item : flatten(node[i], depth + 1)) + ' ';
  }
  return node.size() > longest_list ? text + missing_item : text;
}

CalibrationEntries parse_yaml_document(const std::string& text) {
  CalibrationEntries entries;
  const YAML::Node root = YAML::Load(text);
  if (!root.IsMap()) return entries;
  for (const auto& entry : root) {
    const std::string name = plain_entry_name(entry.first.Scalar());
    entries[name] = flatten(entry.second);
    if (entries.size() > most_entries) break;
    if (!entry.second.IsMap()) continue;
    for (const auto& inner : entry.second) {
      entries[name + '.' + plain_entry_name(inner.first.Scalar())] = flatten(inner.second);
      if (entries.size() > most_entries) break;
    }
  }
  return entries;
}

/// Reads each of the documents that OpenCV appends to a file, or that were joined with cat.
CalibrationEntries parse_yaml(std::string text) {
  std::replace(text.begin(), text.end(), '\t', ' ');
  CalibrationEntries entries;
  std::string document;
  std::istringstream lines(text);
  for (std::string line; entries.size() <= most_entries && std::getline(lines, line);) {
    // OpenCV's "%YAML:1.0" is no valid directive, and older versions leave out the "---" after it.
    if (line.find("%YAML") < 4 || trim(line) == "...") {
      if (!document.empty()) entries.merge(parse_yaml_document(std::exchange(document, "")));
      continue;
    }
    // Text that is copied from a web page has no-break spaces.
    for (std::size_t at = 0; (at = line.find("\xC2\xA0", at)) < longest_line;) {
      line.replace(at, 2, " ");
    }
    // OpenCV also reads "data:[" without a space, and writes comments in JSON.
    const std::size_t data = line.find("data:[");
    if (data != std::string::npos) line.insert(data + 5, " ");
    if (!starts_with(trim(line), "//")) document += line + '\n';
  }
  entries.merge(parse_yaml_document(document));
  return entries;
}

CalibrationEntries json_entries(const nlohmann::json& root) {
  CalibrationEntries entries;
  for (const auto& entry : root.items()) {
    const std::string name = plain_entry_name(entry.key());
    entries[name] = flatten(entry.value());
    if (!entry.value().is_object()) continue;
    for (const auto& inner : entry.value().items()) {
      entries[name + '.' + plain_entry_name(inner.key())] = flatten(inner.value());
    }
  }
  return entries;
}

CalibrationEntries parse_xml(const std::string& text) {
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(text.data(), text.size());
  if (!result) throw InputError(result.description());
  CalibrationEntries entries;
  const auto value = [](const pugi::xml_node& node) {
    const pugi::xml_node data = node.child("data");
    return trim((data.empty() ? node : data).text().get());
  };
  for (const pugi::xml_node& node : document.document_element().children()) {
    const std::string name = plain_entry_name(node.name()).substr(0, 256);
    entries[name] = value(node);
    for (const pugi::xml_node& inner : node.children()) {
      if (entries.size() > most_entries) break;
      entries[name + '.' + plain_entry_name(inner.name())] = value(inner);
    }
  }
  return entries;
}

/// Each name has a line of its own, and lines of numbers follow it. A stereo pair's file has every
/// name twice.
CalibrationEntries parse_ost(const std::string& text) {
  CalibrationEntries entries;
  std::string name;
  std::istringstream lines(text);
  for (std::string whole; std::getline(lines, whole);) {
    const std::string line(trim(whole));
    if (line.empty() || line.front() == '#' || line.front() == '[') continue;
    if (std::isalpha(static_cast<unsigned char>(line.front())) != 0) {
      name = plain_entry_name(line);
      if (entries.count(name) > 0) name.insert(0, "cam1.");
    } else {
      entries[name] += line + ' ';
    }
  }
  return entries;
}

}  // namespace

std::string plain_entry_name(const std::string& name) {
  std::string plain;
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0 || c == '.') plain += static_cast<char>(std::tolower(c));
  }
  return plain;
}

CalibrationEntries parse_calibration(std::string text) {
  if (starts_with(text, "PK\3\4") || starts_with(text, "\x93NUMPY")) {
    throw InputError(
        "it is NumPy's .npz or .npy. Convert it with: import json, numpy; json.dump({k: v.tolist() "
        "for k, v in numpy.load('IN.npz').items()}, open('OUT.json', 'w'))");
  }
  text.erase(0, text.find_first_not_of("\r\n"));
  if (text.find('\n') == std::string::npos) std::replace(text.begin(), text.end(), '\r', '\n');
  if (starts_with(text, "<")) return parse_xml(text);
  if (text.find("[image]") != std::string::npos) return parse_ost(text);
  // OpenCV's JSON has numbers such as "1.", which only YAML allows.
  const auto json = nlohmann::json::parse(text, nullptr, false, true);
  if (json.is_object()) return json_entries(json);
  try {
    return parse_yaml(text);
  } catch (const YAML::Exception& failure) {
    throw InputError(failure.what());
  }
}

}  // namespace cugrab::detail
