#include "yolo_layout.hpp"

#include <fmt/format.h>

#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"
#include "grid.hpp"

namespace cugrab::detail {
namespace {

/// An end-to-end model gives a few hundred boxes, whereas a grid has thousands of cells.
constexpr std::size_t most_chosen_boxes = 1000;

/// Some models add a finer or a coarser grid to the usual three.
bool is_grid_size(std::size_t count, Size input) {
  return count == all_cells(input) || count == all_cells(input, 4, 32) ||
         count == all_cells(input, 8, 64);
}

class LayoutFinder {
 public:
  LayoutFinder(const std::vector<ArraySpec>& arrays, Size input, const DetectOptions& options,
               const ModelMetadata& metadata)
      : arrays_(arrays), input_(input), options_(options), metadata_(metadata) {}

  [[nodiscard]] YoloLayout find() {
    require_known_task();
    const std::vector<std::int64_t>& shape = arrays_.front().shape;
    if (shape.size() != 3 || shape.front() != 1) refuse();
    rows_ = shape[1];
    columns_ = shape[2];

    const std::optional<Decoder> stated = stated_decoder();
    const bool is_named = options_.decoder > Decoder::yolo;
    if (is_named && stated && options_.decoder != *stated && options_.decoder != Decoder::rtdetr) {
      throw InputError("the model's metadata calls for another decoder. Leave decoder= out.");
    }
    YoloLayout layout{is_named ? options_.decoder : stated.value_or(Decoder::automatic), rows_,
                      columns_};
    if (layout.decoder == Decoder::automatic) layout.decoder = decoder_by_shape();
    // Only YOLOv8 has one proposal in each column, and some of its exports transpose that back.
    layout.is_transposed = layout.decoder == Decoder::yolov8 && !is_grid_size(rows_, input_);
    if (layout.is_transposed) std::swap(layout.proposals, layout.fields);
    if (layout.decoder == Decoder::yolox && layout.proposals != all_cells(input_)) refuse();
    find_scores(layout);
    layout.parts = find_parts(layout);
    return layout;
  }

 private:
  [[noreturn]] void refuse() const {
    throw InputError(fmt::format(
        "the model's first output, {}, is not what {} reads. Use infer for its raw outputs.",
        to_string(arrays_.front()),
        options_.decoder <= Decoder::yolo ? "any decoder" : "that decoder"));
  }

  void require_known_task() const {
    for (const char* task : {"", "detect", "segment", "pose", "obb"}) {
      if (metadata_.task == task) return;
    }
    throw InputError(fmt::format(
        "the model's task is '{}', which gives no boxes. Use infer for its raw outputs.",
        abridged(metadata_.task)));
  }

  [[nodiscard]] std::size_t prototype_masks() const {
    return arrays_.size() == 2 && arrays_[1].shape.size() == 4 ? arrays_[1].shape[1] : 0;
  }

  /// Counts the fields after the scores, which are mask coefficients, key points or an angle.
  [[nodiscard]] std::size_t further_fields() const {
    return prototype_masks() +
           static_cast<std::size_t>(metadata_.key_points) * metadata_.values_per_key_point +
           (metadata_.task == "obb" ? 1 : 0);
  }

  /// Masks and key points are read only if every field of a proposal is accounted for.
  [[nodiscard]] ObjectParts find_parts(const YoloLayout& layout) const {
    ObjectParts parts;
    parts.is_oriented = metadata_.task == "obb";
    const std::size_t first = layout.has_class_field
                                  ? 6
                                  : layout.first_score + metadata_.classes.value_or(layout.classes);
    if (first + further_fields() != layout.fields) return parts;
    if (metadata_.task.empty() || metadata_.task == "segment") {
      parts.mask_weights = prototype_masks();
      parts.first_mask_weight = first;
    }
    if (metadata_.values_per_key_point == 2 || metadata_.values_per_key_point == 3) {
      parts.key_points = metadata_.key_points;
      parts.has_key_point_scores = metadata_.values_per_key_point == 3;
      parts.first_key_point = first + prototype_masks();
    }
    return parts;
  }

  [[nodiscard]] std::optional<Decoder> stated_decoder() const {
    if (metadata_.is_rtdetr) return Decoder::rtdetr;
    if (metadata_.is_end_to_end) return Decoder::yolov10;
    if (metadata_.task.empty() || !metadata_.classes) return std::nullopt;
    const std::size_t fields = 4 + *metadata_.classes + further_fields();
    if (is_grid_size(columns_, input_) || is_grid_size(rows_, input_)) {
      return rows_ == fields || columns_ == fields ? std::optional(Decoder::yolov8) : std::nullopt;
    }
    if (rows_ == fields && columns_ != 6) return Decoder::yolov8;
    if (rows_ > most_chosen_boxes) return std::nullopt;
    if (columns_ == 6 + further_fields()) return Decoder::yolov10;
    return columns_ == fields && metadata_.task == "detect" ? std::optional(Decoder::rtdetr)
                                                            : std::nullopt;
  }

  [[nodiscard]] Decoder decoder_by_shape() const {
    if (rows_ % 3 == 0 && is_grid_size(rows_ / 3, input_)) return Decoder::yolov5;
    if (is_grid_size(columns_, input_)) return Decoder::yolov8;
    if (is_grid_size(rows_, input_)) {
      throw InputError(fmt::format(
          "an output of {} could be YOLOv8's or YOLOX's. Say decoder=yolov8 or decoder=yolox.",
          to_string(arrays_.front())));
    }
    if (std::max(rows_, columns_) > most_chosen_boxes) {
      return rows_ < columns_ ? Decoder::yolov8 : Decoder::yolov5;
    }
    if (columns_ == 6 + further_fields()) return Decoder::yolov10;
    throw InputError(
        fmt::format("the model's first output, {}, has no known layout, and its file does not "
                    "describe it. Name "
                    "it with decoder=, or use infer for its raw outputs.",
                    to_string(arrays_.front())));
  }

  /// Older RT-DETR exports give a score for each class. Newer exports give the best score and its
  /// class.
  [[nodiscard]] bool rtdetr_has_class_field() const {
    if (columns_ != 6) return false;
    const int classes = options_.classes.value_or(metadata_.classes.value_or(0));
    if (metadata_.names_head || (classes != 0 && classes != 2)) return true;
    if (classes == 2 && metadata_.is_before_8_4) return false;
    throw InputError(
        "RT-DETR's last two columns could be two classes' scores, or a score and a class. Export "
        "the "
        "model again with the newest Ultralytics.");
  }

  void find_scores(YoloLayout& layout) const {
    layout.has_class_field = layout.decoder == Decoder::yolov10 ||
                             (layout.decoder == Decoder::rtdetr && rtdetr_has_class_field());
    const bool has_objectness =
        layout.decoder == Decoder::yolov5 || layout.decoder == Decoder::yolox;
    layout.first_score = has_objectness ? 5 : 4;
    if (layout.has_class_field) {
      if (layout.fields < 6 + further_fields()) refuse();
      return;
    }
    const std::size_t others = layout.first_score + (options_.classes ? 0 : further_fields());
    if (layout.fields <= others) refuse();
    const auto room = static_cast<int>(layout.fields - others);
    const int most = std::min(room, metadata_.classes.value_or(room));
    if (options_.classes && (*options_.classes < 1 || *options_.classes > most)) {
      throw InputError(
          fmt::format("that model can have 1 to {} classes, not {}.", most, *options_.classes));
    }
    if (!options_.classes && metadata_.classes > room) {
      throw InputError(fmt::format(
          "the model names {} classes, but its first output, {}, has room for {}. Set classes=.",
          *metadata_.classes, to_string(arrays_.front()), room));
    }
    layout.classes = options_.classes.value_or(most);
  }

  const std::vector<ArraySpec>& arrays_;
  Size input_;
  const DetectOptions& options_;
  const ModelMetadata& metadata_;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
};

}  // namespace

YoloLayout yolo_layout(const std::vector<ArraySpec>& arrays, Size input,
                       const DetectOptions& options, const ModelMetadata& metadata) {
  return LayoutFinder(arrays, input, options, metadata).find();
}

}  // namespace cugrab::detail
