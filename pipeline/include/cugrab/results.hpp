#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cugrab/image.hpp"
#include "cugrab/stats.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab {

/// One of a pipeline's outputs. Statistics have neither an image nor a tensor.
struct OutputInfo {
  std::string name;
  std::optional<ImageSpec> image{};
  std::optional<TensorSpec> tensor{};
};

/// One frame's outputs, each with a `Buffer`'s rules for ordering, threads and lifetime. To keep an
/// image or a tensor, swap it for another of the same kind in `Memory::automatic`.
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

  // Internal.
  struct Entry {
    std::string name;
    std::variant<Image, Tensor, StatsResult> value;
  };
  [[nodiscard]] std::vector<Entry>& entries() noexcept { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace cugrab
