#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cugrab/boxes.hpp"
#include "cugrab/image.hpp"
#include "cugrab/stats.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab {

enum class OutputKind { image, tensor, stats, prediction, boxes };

/// Such as "image", which is also such an output's name unless it is given one.
[[nodiscard]] std::string_view to_string(OutputKind kind);

/// One of a pipeline's outputs.
struct OutputInfo {
  std::string name;
  OutputKind kind = OutputKind::image;
  std::optional<ImageSpec> image{};
  std::optional<TensorSpec> tensor{};
  std::vector<ArraySpec> arrays{};  ///< Of a prediction, and of the one that boxes come from.
};

namespace detail {
struct ResultEntry {
  std::string name;
  std::variant<Image, Tensor, StatsResult, Prediction> value;
};
}  // namespace detail

/// One frame's outputs, each with a `Buffer`'s rules for ordering, threads and lifetime. To keep an
/// image, a tensor or a prediction, swap it for another of the same kind in `Memory::automatic`.
///
/// The name may be left out where only one output is of that kind. A wrong one throws `InputError`.
class Results {
 public:
  /// Allocates them. Pass `Pipeline::outputs()`.
  Results(const Device& device, const std::vector<OutputInfo>& outputs);

  [[nodiscard]] Image& image(std::string_view name = {});
  [[nodiscard]] const Image& image(std::string_view name = {}) const;
  [[nodiscard]] Tensor& tensor(std::string_view name = {});
  [[nodiscard]] const Tensor& tensor(std::string_view name = {}) const;
  /// Waits for them.
  [[nodiscard]] ImageStats stats(std::string_view name = {}) const;
  /// Of an `infer` or a `detect` stage.
  [[nodiscard]] Prediction& prediction(std::string_view name = {});
  [[nodiscard]] const Prediction& prediction(std::string_view name = {}) const;
  /// Waits for a `detect` stage, and decodes its boxes: the best first, in the frame's pixels.
  [[nodiscard]] std::vector<Box> boxes(std::string_view name = {}) const;

  // Internal.
  [[nodiscard]] std::vector<detail::ResultEntry>& entries() noexcept { return entries_; }

 private:
  std::vector<detail::ResultEntry> entries_;
};

}  // namespace cugrab
