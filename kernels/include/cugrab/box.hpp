#pragma once

#include <vector>

#include "cugrab/image_view.hpp"

namespace cugrab {

struct Blob;

/// A detected object. Coordinates are in pixels from the picture's top left corner, so a box around
/// the whole picture is 0, 0, width, height.
struct Box {
  float x1 = 0;
  float y1 = 0;
  float x2 = 0;
  float y2 = 0;
  float score = 0;
  int class_id = 0;
};

/// Returns the intersection over union (IoU) of two boxes.
[[nodiscard]] float overlap(const Box& a, const Box& b) noexcept;

/// Draws the boxes' outlines on an RGB8 view from `host()`, in a different colour for each class.
void draw_boxes(const ImageView& picture, const std::vector<Box>& boxes);

/// Draws an outline around each blob's bounding box, on an RGB8 view from `host()`. The outline
/// lies outside the box, so that it does not hide a small blob.
void draw_blobs(const ImageView& picture, const std::vector<Blob>& blobs);

}  // namespace cugrab
