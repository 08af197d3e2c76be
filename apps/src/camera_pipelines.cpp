#include "camera_pipelines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <string_view>
#include <utility>

#include "camera_setup.hpp"
#include "cugrab/condition.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::app {
namespace {

/// Returns the N of "N:TEXT", or nothing.
std::string leading_number(const std::string& text) {
  const std::size_t end = text.find_first_not_of("0123456789");
  return end != std::string::npos && text[end] == ':' ? text.substr(0, end) : "";
}

/// A branch may be named by a number, so "1:gray" can also be a whole pipeline. It is read that way
/// wherever something shows that the number is a name.
bool starts_with_branch_name(const std::string& text, const GrabOptions& options) {
  const std::string number = leading_number(text);
  if (number.empty()) return false;
  const auto saves_it = [&](const std::string& output) {
    return detail::starts_with(output, number + '=');
  };
  const bool looks_like_name =
      camera_count(options.cameras) == 1 || text.find(';') != std::string::npos ||
      std::isspace(static_cast<unsigned char>(text[number.size() + 1])) != 0;
  const bool is_name = number.size() > 2 || (options.pipelines.size() == 1 && looks_like_name) ||
                       std::any_of(options.outputs.begin(), options.outputs.end(), saves_it);
  return is_name && !detail::failure_of([&] { static_cast<void>(Graph(text)); });
}

/// A camera's own value wins over the value for all cameras, in either order.
std::optional<std::string> value_for(std::string_view option,
                                     const std::vector<std::string>& values, std::size_t camera,
                                     std::size_t cameras) {
  std::vector<std::string> common;
  std::vector<std::string> addressed;
  for (const std::string& value : values) {
    (leading_number(value).empty() ? common : addressed).push_back(value);
  }
  const std::vector<std::string> own = values_for(addressed, camera, cameras);
  if (own.size() > 1 || common.size() > 1) {
    throw InputError(
        fmt::format("{0} is given twice for camera {1}. Give it once, or once for "
                    "each camera, as in {0} 0:... {0} 1:...",
                    option, camera));
  }
  if (!own.empty()) return own.front();
  return common.empty() ? std::nullopt : std::optional(common.front());
}

/// Puts `context` before the message of an `InputError`.
template <class Make>
auto in_context(const std::string& context, const Make& make) {
  try {
    return make();
  } catch (const InputError& error) {
    throw InputError(error.code(), context + error.what());
  }
}

std::vector<NamedPipeline> pipeline_texts(const GrabOptions& options) {
  std::vector<std::string> values = options.pipelines;
  for (std::string& value : values) {
    // A pipeline may start with a blank, which keeps the name from being read as a camera.
    if (starts_with_branch_name(value, options)) value.insert(0, " ");
  }
  std::vector<NamedPipeline> texts(camera_count(options.cameras));
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::optional<std::string> given = value_for("-p", values, i, texts.size());
    texts[i] = {given.value_or(options.pipeline), !given};
  }
  return texts;
}

}  // namespace

std::vector<CameraPipeline> camera_pipelines(const GrabOptions& options) {
  const std::vector<NamedPipeline> texts = pipeline_texts(options);
  const bool differ = std::any_of(texts.begin(), texts.end(), [&](const NamedPipeline& each) {
    return each.text != texts.front().text;
  });
  std::vector<CameraPipeline> pipelines;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string whose = differ ? fmt::format("camera {}: ", i) : "";
    const auto read = [&] { return Graph(texts[i].text); };
    CameraPipeline own{i > 0 && !differ ? pipelines.front().graph : in_context(whose, read),
                       {texts[i].text, texts[i].is_default, differ},
                       value_for("--save-if", options.conditions, i, texts.size())};
    if (own.save_if) {
      in_context("--save-if: " + whose, [&] { return Condition(*own.save_if, own.graph); });
    }
    pipelines.push_back(std::move(own));
  }
  return pipelines;
}

}  // namespace cugrab::app
