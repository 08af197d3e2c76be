#pragma once

#include <vector>

#include "cugrab/boxes.hpp"
#include "cugrab/internal/model_metadata.hpp"
#include "cugrab/internal/object_reader.hpp"

namespace cugrab::detail {

/// Describes how the first output of a YOLO or RT-DETR model holds its proposals.
struct YoloLayout {
  Decoder decoder = Decoder::automatic;
  std::size_t proposals = 0;
  std::size_t fields = 0;
  bool is_transposed = false;  ///< Each row is a field, and each column a proposal.
  /// If true, a score and a class follow the box. Otherwise there is a score for each class.
  bool has_class_field = false;
  std::size_t first_score = 0;
  int classes = 0;
  ObjectParts parts{};  ///< An oriented box's angle is the last field.

  [[nodiscard]] std::size_t index(std::size_t proposal, std::size_t field) const {
    return is_transposed ? field * proposals + proposal : proposal * fields + field;
  }
};

/// Works out the layout from the options, the model's metadata and the outputs' shapes. Throws
/// `InputError` if they contradict one another or leave the layout ambiguous.
[[nodiscard]] YoloLayout yolo_layout(const std::vector<ArraySpec>& arrays, Size input,
                                     const DetectOptions& options, const ModelMetadata& metadata);

}  // namespace cugrab::detail
