#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cugrab/arrays.hpp"
#include "cugrab/blobs.hpp"
#include "cugrab/boxes.hpp"
#include "cugrab/detail/internals.hpp"
#include "cugrab/image.hpp"
#include "cugrab/objects.hpp"
#include "cugrab/stats.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab {

enum class OutputKind {
  image,
  tensor,
  stats,
  prediction,
  boxes,
  arrays,  ///< The output is the `NamedArrays` of a stage that measures an image.
};

/// Returns the kind's name, such as "image". The text form uses it for an output that has no name,
/// except that it names arrays after their stage, such as "blobs".
[[nodiscard]] std::string_view to_string(OutputKind kind);

/// Describes one output of a pipeline.
struct OutputInfo {
  std::string name;
  OutputKind kind = OutputKind::image;
  std::optional<ImageSpec> image{};
  std::optional<TensorSpec> tensor{};
  /// This describes named arrays, a prediction, or the prediction from which boxes are decoded.
  std::vector<ArraySpec> arrays{};
};

namespace detail {
struct ResultEntry {
  std::string name;
  std::variant<Image, Tensor, StatsResult, Prediction, NamedArrays> value;
};
}  // namespace detail

/// Owns the outputs of one frame. Each output follows a `Buffer`'s rules for ordering, threads and
/// lifetime. To keep an image, a tensor, a prediction or named arrays, swap the object for another
/// object with the same description, in `Memory::automatic`.
///
/// A call may leave out the name if only one output is of that kind. An unknown name throws
/// `InputError`.
class Results {
 public:
  /// Allocates the outputs. Pass `Pipeline::outputs()`.
  Results(const Device& device, const std::vector<OutputInfo>& outputs);

  [[nodiscard]] Image& image(std::string_view name = {});
  [[nodiscard]] const Image& image(std::string_view name = {}) const;
  [[nodiscard]] Tensor& tensor(std::string_view name = {});
  [[nodiscard]] const Tensor& tensor(std::string_view name = {}) const;
  /// Waits for a `stats` stage, and returns its statistics.
  [[nodiscard]] ImageStats stats(std::string_view name = {}) const;
  /// Returns the raw outputs of an `infer` or a `detect` stage. Does not block.
  [[nodiscard]] Prediction& prediction(std::string_view name = {});
  [[nodiscard]] const Prediction& prediction(std::string_view name = {}) const;
  /// Waits for a `detect` stage, and returns its boxes in the frame's pixels, by falling score.
  [[nodiscard]] std::vector<Box> boxes(std::string_view name = {}) const;
  /// Returns the same boxes with their labels, key points, oriented boxes and masks, in the frame's
  /// pixels. Each call decodes them on the calling thread.
  [[nodiscard]] std::vector<DetectedObject> objects(std::string_view name = {}) const;
  /// Waits for a `blobs` stage, and returns its list, with positions in the frame's pixels.
  [[nodiscard]] BlobList blobs(std::string_view name = {}) const {
    return read_blobs(arrays(name));
  }
  /// Returns an output of the kind `OutputKind::arrays`. Does not block.
  [[nodiscard]] NamedArrays& arrays(std::string_view name = {});
  [[nodiscard]] const NamedArrays& arrays(std::string_view name = {}) const;

 private:
  friend struct detail::Internals;
  [[nodiscard]] std::vector<detail::ResultEntry>& entries() noexcept { return entries_; }

  std::vector<detail::ResultEntry> entries_;
};

}  // namespace cugrab
