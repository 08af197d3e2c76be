#include "cugrab/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cugrab/error.hpp"
#include "cugrab/internal/object_reader.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab {
namespace {

template <class Value, class Entries>
auto& find(Entries& entries, std::string_view kind, std::string_view name) {
  decltype(std::get_if<Value>(&entries[0].value)) found = nullptr;
  int matches = 0;
  for (auto& entry : entries) {
    auto* value = std::get_if<Value>(&entry.value);
    if (value == nullptr || (!name.empty() && entry.name != name)) continue;
    found = value;
    ++matches;
  }
  if (matches == 1) return *found;

  std::vector<std::string> names;
  for (const auto& entry : entries) {
    if (std::holds_alternative<Value>(entry.value)) names.push_back(entry.name);
  }
  if (names.empty()) throw InputError(fmt::format("the pipeline has no {} output.", kind));
  throw InputError(fmt::format("the pipeline has no {} output named '{}'. {}", kind,
                               detail::abridged(name), detail::advice(name, names)));
}

/// An `infer` stage beside the only `detect` stage does not make the name necessary.
std::string_view detector_name(const std::vector<detail::ResultEntry>& entries,
                               std::string_view name) {
  const auto has_boxes = [](const auto& entry) {
    const auto* prediction = std::get_if<Prediction>(&entry.value);
    return prediction != nullptr && detail::Internals::state(*prediction).detection;
  };
  if (!name.empty() || std::count_if(entries.begin(), entries.end(), has_boxes) != 1) return name;
  return std::find_if(entries.begin(), entries.end(), has_boxes)->name;
}

}  // namespace

std::string_view to_string(OutputKind kind) {
  constexpr std::array names{"image", "tensor", "stats", "prediction", "boxes", "arrays"};
  return names.at(static_cast<std::size_t>(kind));
}

Results::Results(const Device& device, const std::vector<OutputInfo>& outputs) {
  for (const OutputInfo& output : outputs) {
    if (output.image) {
      entries_.push_back({output.name, Image(device, *output.image)});
    } else if (output.tensor) {
      entries_.push_back({output.name, Tensor(device, *output.tensor)});
    } else if (output.kind == OutputKind::arrays) {
      entries_.push_back({output.name, NamedArrays(device, output.arrays)});
    } else if (!output.arrays.empty()) {
      entries_.push_back({output.name, Prediction(device, output.arrays)});
    } else {
      entries_.push_back({output.name, StatsResult(device)});
    }
  }
}

Image& Results::image(std::string_view name) { return find<Image>(entries_, "image", name); }

const Image& Results::image(std::string_view name) const {
  return find<Image>(entries_, "image", name);
}

Tensor& Results::tensor(std::string_view name) { return find<Tensor>(entries_, "tensor", name); }

const Tensor& Results::tensor(std::string_view name) const {
  return find<Tensor>(entries_, "tensor", name);
}

ImageStats Results::stats(std::string_view name) const {
  return find<StatsResult>(entries_, "stats", name).get();
}

Prediction& Results::prediction(std::string_view name) {
  return find<Prediction>(entries_, "model", name);
}

const Prediction& Results::prediction(std::string_view name) const {
  return find<Prediction>(entries_, "model", name);
}

NamedArrays& Results::arrays(std::string_view name) {
  return find<NamedArrays>(entries_, "arrays", name);
}

const NamedArrays& Results::arrays(std::string_view name) const {
  return find<NamedArrays>(entries_, "arrays", name);
}

std::vector<Box> Results::boxes(std::string_view name) const {
  return detail::boxes_in_frame(prediction(detector_name(entries_, name)));
}

std::vector<DetectedObject> Results::objects(std::string_view name) const {
  return detail::objects_in_frame(prediction(detector_name(entries_, name)));
}

}  // namespace cugrab
