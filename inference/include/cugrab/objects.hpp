#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/boxes.hpp"

// Positions in this header are in pixels from the picture's top left corner, as a `Box`'s are.
namespace cugrab {

/// A point that a pose model has found, such as a wrist. It may lie outside the picture.
struct KeyPoint {
  float x = 0;
  float y = 0;
  /// How likely the point is to be visible, from 0 to 1. Some models give no score.
  std::optional<float> score{};
};

/// A rotated rectangle. It may reach outside the picture.
struct OrientedBox {
  float x = 0;  ///< `x` and `y` are the centre.
  float y = 0;
  float width = 0;
  float height = 0;
  /// The direction of the width, in degrees clockwise from the x axis, above -90 and up to 90.
  float angle = 0;
  /// The x and y of each corner, in order around the box. If a stage has stretched or warped the
  /// picture, the box is no longer a rectangle, and only the corners describe it exactly.
  std::array<std::array<float, 2>, 4> corners{};
};

/// The pixels that belong to an object, run-length encoded.
struct Mask {
  Rect region;  ///< No pixel outside this part of the picture belongs to the object.
  /// The lengths of runs of background and of the object, in turn. They cover `region` in reading
  /// order, and continue from one row to the next. The first run is background, and may be empty.
  std::vector<std::uint32_t> runs{};

  /// Counts the object's pixels.
  [[nodiscard]] std::uint64_t area() const noexcept;
  /// Returns a byte for each pixel of `region`, row by row: 255 for the object, and otherwise 0.
  [[nodiscard]] std::vector<std::uint8_t> pixels() const;
};

/// A box, together with all else that the model says about it. It owns its values.
struct DetectedObject {
  Box box;
  std::string label{};  ///< The class's name in UTF-8. It is empty if the model gives no name.
  std::vector<KeyPoint> keypoints{};
  std::optional<OrientedBox> oriented{};
  std::optional<Mask> mask{};
};

/// Does what `decode_boxes` does, and adds the labels, key points, oriented boxes and masks that
/// the model has. All are in the pixels of the model's input.
[[nodiscard]] std::vector<DetectedObject> decode_objects(const Prediction& prediction, Size input,
                                                         const DetectOptions& options = {});

/// Draws the objects on an RGB8 view from `host()`, in a different colour for each class. Key
/// points that score below 0.5 are left out. The font has only ASCII, so a label with other
/// characters shows question marks in their place, and the class's number.
void draw_objects(const ImageView& picture, const std::vector<DetectedObject>& objects);

}  // namespace cugrab
