#include "detect/decoders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cugrab/error.hpp"

namespace cugrab::detail {
namespace {

constexpr std::array strides{8, 16, 32};

/// The places at which a detector proposes a box, row by row for each stride.
struct Grid {
  Grid(Size input, int step)
      : stride(step),
        columns((input.width + step - 1) / step),
        cells(columns * ((input.height + step - 1) / step)) {}

  /// From an offset within the cell and the logarithm of a size, both in strides.
  [[nodiscard]] Box box(std::size_t cell, const std::array<double, 4>& raw) const;

  int stride;
  std::size_t columns;
  std::size_t cells;
};

Box around(double x, double y, double width, double height) {
  const auto narrow = [](double value) { return static_cast<float>(value); };
  return {narrow(x - width / 2), narrow(y - height / 2), narrow(x + width / 2),
          narrow(y + height / 2)};
}

Box Grid::box(std::size_t cell, const std::array<double, 4>& raw) const {
  const std::size_t row = cell / columns;
  return around((static_cast<double>(cell % columns) + raw[0]) * stride,
                (static_cast<double>(row) + raw[1]) * stride, std::exp(raw[2]) * stride,
                std::exp(raw[3]) * stride);
}

std::size_t all_cells(Size input) {
  std::size_t cells = 0;
  for (const int stride : strides) cells += Grid(input, stride).cells;
  return cells;
}

std::string yunet_name(const char* part, int stride) { return fmt::format("{}_{}", part, stride); }

bool is_yunet(const std::vector<ArraySpec>& arrays, Size input) {
  const auto has = [&](const char* part, int stride, std::size_t each) {
    return std::any_of(arrays.begin(), arrays.end(), [&](const ArraySpec& array) {
      return array.name == yunet_name(part, stride) &&
             array.count() == each * Grid(input, stride).cells;
    });
  };
  return std::all_of(strides.begin(), strides.end(), [&](int stride) {
    return has("cls", stride, 1) && has("obj", stride, 1) && has("bbox", stride, 4);
  });
}

std::vector<Box> yunet_candidates(const Prediction& prediction, Size input, double threshold) {
  std::vector<Box> boxes;
  for (const int stride : strides) {
    const Grid grid(input, stride);
    const ArrayView cls = prediction.host(yunet_name("cls", stride));
    const ArrayView obj = prediction.host(yunet_name("obj", stride));
    const ArrayView raw = prediction.host(yunet_name("bbox", stride));
    for (std::size_t cell = 0; cell < grid.cells; ++cell) {
      const double score = cls[cell] * obj[cell];
      if (!(score >= threshold)) continue;
      const std::size_t at = 4 * cell;
      boxes.push_back(grid.box(cell, {raw[at], raw[at + 1], raw[at + 2], raw[at + 3]}));
      boxes.back().score = static_cast<float>(score);
    }
  }
  return boxes;
}

/// A YOLO model's first output: for each proposal a box, perhaps an objectness, and the scores.
struct Proposals {
  Proposals(const ArraySpec& array, Size input, Decoder decoder)
      : count(array.shape.end()[-2]), fields(array.shape.back()) {
    // Only YOLOv8 has the proposals along the rows, and some exports of it turn them back.
    is_turned = decoder == Decoder::yolov8 && count != all_cells(input);
    if (is_turned) std::swap(count, fields);
    first_score = decoder == Decoder::yolov8 ? 4 : 5;
  }

  [[nodiscard]] std::size_t index(std::size_t proposal, std::size_t field) const {
    return is_turned ? field * count + proposal : proposal * fields + field;
  }

  std::size_t count;
  std::size_t fields;
  std::size_t first_score;
  bool is_turned;
};

Decoder yolo_version(const ArraySpec& array, Size input) {
  const auto rows = static_cast<std::size_t>(array.shape.end()[-2]);
  const auto columns = static_cast<std::size_t>(array.shape.back());
  const std::size_t cells = all_cells(input);
  if (rows == 3 * cells) return Decoder::yolov5;
  if (columns == cells) return Decoder::yolov8;
  if (rows == cells) {
    throw InputError(fmt::format(
        "an output of {} could be YOLOv8's or YOLOX's. Say decoder=yolov8 or decoder=yolox.",
        to_string(array)));
  }
  if (columns == 6 && rows <= 1000) return Decoder::yolov10;
  return rows < columns ? Decoder::yolov8 : Decoder::yolov5;
}

/// A segmenting model's second output has a plane for each number that follows the scores.
std::size_t mask_fields(const std::vector<ArraySpec>& arrays) {
  return arrays.size() == 2 && arrays[1].shape.size() == 4 ? arrays[1].shape[1] : 0;
}

void settle_yolo(DetectOptions& options, const std::vector<ArraySpec>& arrays, Size input) {
  const ArraySpec& array = arrays.front();
  const auto refuse = [&] {
    throw InputError(fmt::format(
        "the model's first output, {}, is not what {} reads. Use infer for its raw outputs.",
        to_string(array), options.decoder == Decoder::automatic ? "any decoder" : "that decoder"));
  };
  if (array.shape.size() != 3 || array.shape.front() != 1) refuse();
  const Decoder decoder =
      options.decoder <= Decoder::yolo ? yolo_version(array, input) : options.decoder;
  const Proposals proposals(array, input, decoder);
  const std::size_t others = proposals.first_score + (options.classes ? 0 : mask_fields(arrays));
  const bool fits_grid = decoder != Decoder::yolox || proposals.count == all_cells(input);
  if (proposals.fields <= others || !fits_grid) refuse();
  const auto most = static_cast<int>(proposals.fields - others);
  if (options.classes && (*options.classes < 1 || *options.classes > most)) {
    throw InputError(
        fmt::format("that model can have 1 to {} classes, not {}.", most, *options.classes));
  }
  options.decoder = decoder;
  options.classes = options.classes.value_or(most);
}

Box yolox_box(std::size_t proposal, Size input, const std::array<double, 4>& raw) {
  Grid grid(input, strides.front());
  for (; proposal >= grid.cells; grid = Grid(input, 2 * grid.stride)) proposal -= grid.cells;
  return grid.box(proposal, raw);
}

std::vector<Box> yolo_candidates(const Prediction& prediction, Size input,
                                 const DetectOptions& options) {
  const ArrayView numbers = prediction.host(prediction.arrays().front().name);
  const Proposals proposals(numbers.spec, input, options.decoder);
  std::vector<Box> boxes;
  for (std::size_t i = 0; i < proposals.count; ++i) {
    const auto field = [&](std::size_t which) { return numbers[proposals.index(i, which)]; };
    double score = options.decoder == Decoder::yolov8 ? 1 : field(4);
    if (!(score >= *options.threshold)) continue;
    const std::array raw{field(0), field(1), field(2), field(3)};
    if (options.decoder == Decoder::yolov10) {
      const auto at = [&](std::size_t which) { return static_cast<float>(field(which)); };
      const int class_id = field(5) >= 0 && field(5) < 1e9 ? static_cast<int>(field(5)) : 0;
      boxes.push_back({at(0), at(1), at(2), at(3), at(4), class_id});
      continue;
    }
    int best = 0;
    const auto class_score = [&](int id) { return field(proposals.first_score + id); };
    for (int id = 1; id < *options.classes; ++id) {
      if (class_score(id) > class_score(best)) best = id;
    }
    score *= class_score(best);
    if (!(score >= *options.threshold)) continue;
    Box& box = boxes.emplace_back(options.decoder == Decoder::yolox
                                      ? yolox_box(i, input, raw)
                                      : around(raw[0], raw[1], raw[2], raw[3]));
    box.score = static_cast<float>(score);
    box.class_id = best;
  }
  return boxes;
}

void require_within(const char* option, double value, double low, double high) {
  if (value >= low && value <= high) return;
  throw InputError(fmt::format("detect takes {} from {} to {}, not {}.", option, low, high, value));
}

}  // namespace

DetectOptions settled(DetectOptions options, const std::vector<ArraySpec>& arrays, Size input) {
  require_within("a threshold", options.threshold.value_or(0), 0, 1);
  require_within("an overlap", options.overlap, 0, 1);
  require_within("a limit", options.limit, 1, max_candidates);
  if (options.decoder <= Decoder::yunet && is_yunet(arrays, input)) {
    options.decoder = Decoder::yunet;
  } else if (options.decoder == Decoder::yunet) {
    throw InputError(
        "the model lacks YuNet's outputs, such as cls_8, obj_8 and bbox_8. Leave decoder= out.");
  } else {
    settle_yolo(options, arrays, input);
  }
  options.threshold = options.threshold.value_or(options.decoder == Decoder::yunet ? 0.5 : 0.25);
  return options;
}

std::vector<Box> candidates(const Prediction& prediction, Size input,
                            const DetectOptions& options) {
  return options.decoder == Decoder::yunet ? yunet_candidates(prediction, input, *options.threshold)
                                           : yolo_candidates(prediction, input, options);
}

}  // namespace cugrab::detail
