#include <fmt/format.h>
#include <stb_easy_font.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cugrab/internal/box_style.hpp"
#include "cugrab/objects.hpp"

namespace cugrab {
namespace {

using detail::BoxColour;

/// Paints in one colour. Whatever lies outside the picture, or is not a number, is left out.
class Brush {
 public:
  Brush(const ImageView& picture, BoxColour colour) : picture_(picture), colour_(colour) {}

  void fill(double left, double top, double right, double bottom) const {
    each_pixel(left, top, right, bottom, [&](int x, int y) { paint(x, y); });
  }

  void disc(double centre_x, double centre_y, double radius) const {
    each_pixel(centre_x - radius, centre_y - radius, centre_x + radius, centre_y + radius,
               [&](int x, int y) {
                 if (std::hypot(x + 0.5 - centre_x, y + 0.5 - centre_y) <= radius) paint(x, y);
               });
  }

  /// Steps along the line's longer axis, and only within the picture, however long the line is.
  void line(std::array<float, 2> from, std::array<float, 2> to, double thickness) const {
    const std::size_t axis = std::abs(to[0] - from[0]) >= std::abs(to[1] - from[1]) ? 0 : 1;
    if (from[axis] > to[axis]) std::swap(from, to);
    const double slope = (to[1 - axis] - from[1 - axis]) / (to[axis] - from[axis]);
    const int side = axis == 0 ? picture_.width() : picture_.height();
    const double half = thickness / 2;
    for (int step = within(from[axis], side); step < within(to[axis], side); ++step) {
      std::array<double, 2> at{};
      at[axis] = step + 0.5;
      at[1 - axis] = from[1 - axis] + slope * (at[axis] - from[axis]);
      fill(at[0] - half, at[1] - half, at[0] + half, at[1] + half);
    }
  }

  void tint(const Mask& mask) const {
    const Rect& region = mask.region;
    if (region.width <= 0) return;
    std::int64_t at = 0;
    const std::int64_t count = std::int64_t{region.width} * region.height;
    for (std::size_t i = 0; i < mask.runs.size(); ++i) {
      const std::int64_t end = std::min(at + mask.runs[i], count);
      while (i % 2 == 1 && at < end) {
        const std::int64_t row = at / region.width;
        const std::int64_t length = std::min(end, (row + 1) * region.width) - at;
        const auto left = static_cast<double>(region.x + at % region.width);
        const auto top = static_cast<double>(region.y + row);
        each_pixel(left, top, left + static_cast<double>(length), top + 1,
                   [&](int x, int y) { blend(x, y); });
        at += length;
      }
      at = end;
    }
  }

 private:
  static int within(double place, int side) {
    return place > 0 ? static_cast<int>(std::lround(std::min<double>(place, side))) : 0;
  }

  template <class Work>
  void each_pixel(double left, double top, double right, double bottom, const Work& work) const {
    const int end_x = within(right, picture_.width());
    const int end_y = within(bottom, picture_.height());
    for (int y = within(top, picture_.height()); y < end_y; ++y) {
      for (int x = within(left, picture_.width()); x < end_x; ++x) work(x, y);
    }
  }

  [[nodiscard]] std::uint8_t* pixel(int x, int y) const {
    return reinterpret_cast<std::uint8_t*>(picture_.row(y)) + std::ptrdiff_t{3} * x;
  }

  void paint(int x, int y) const { std::memcpy(pixel(x, y), colour_.data(), colour_.size()); }

  void blend(int x, int y) const {
    std::uint8_t* samples = pixel(x, y);
    for (std::size_t i = 0; i < colour_.size(); ++i) {
      samples[i] = static_cast<std::uint8_t>((3 * samples[i] + 2 * colour_[i] + 2) / 5);
    }
  }

  ImageView picture_;
  BoxColour colour_;
};

/// Returns the label and the score in printable ASCII, which is all that the font has.
std::string caption_of(const DetectedObject& object) {
  constexpr std::size_t longest = 40;
  std::string text;
  bool is_exact = true;
  for (const char letter : object.label) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool is_printable = byte >= ' ' && byte <= '~';
    const bool continues_character = (byte & 0xC0U) == 0x80U;
    is_exact = is_exact && is_printable;
    if (!continues_character) text += is_printable ? letter : '?';
  }
  if (text.size() > longest) text = text.substr(0, longest) + "...";
  if (!is_exact) text += fmt::format(" ({})", object.box.class_id);
  return fmt::format("{} {:.2f}", text, object.box.score);
}

void draw_caption(const ImageView& picture, const DetectedObject& object) {
  struct Vertex {
    float x, y, z;
    std::uint32_t colour;
  };
  constexpr std::size_t most_strokes = 16;  // No letter of the font has more.
  constexpr double lines = 11;
  std::string text = caption_of(object);
  std::vector<Vertex> vertices(4 * most_strokes * text.size());
  const std::size_t strokes =
      stb_easy_font_print(2, 2, text.data(), nullptr, vertices.data(),
                          static_cast<int>(vertices.size() * sizeof(Vertex)));

  const double dot =
      std::min(picture.width(), picture.height()) < 300 ? 1 : detail::outline_thickness(picture);
  const double width = dot * (stb_easy_font_width(text.data()) + 3);
  std::array<float, 2> anchor{object.box.x1, object.box.y1};
  if (object.oriented) {
    const auto& corners = object.oriented->corners;
    anchor = *std::min_element(corners.begin(), corners.end(),
                               [](const auto& a, const auto& b) { return a[1] < b[1]; });
  }
  const double left =
      std::max(0.0, std::min<double>(std::round(anchor[0]), picture.width() - width));
  const double top = std::max(0.0, std::round(anchor[1]) - dot * lines);
  Brush(picture, detail::class_colour(object.box.class_id))
      .fill(left, top, left + width, top + dot * lines);
  const Brush black(picture, {0, 0, 0});
  for (std::size_t i = 0; i < strokes; ++i) {
    const Vertex& from = vertices[4 * i];
    const Vertex& to = vertices[4 * i + 2];
    black.fill(left + dot * from.x, top + dot * from.y, left + dot * to.x, top + dot * to.y);
  }
}

void draw_shapes(const ImageView& picture, const DetectedObject& object) {
  const Brush brush(picture, detail::class_colour(object.box.class_id));
  const double thickness = detail::outline_thickness(picture);
  if (object.oriented) {
    const auto& corners = object.oriented->corners;
    for (std::size_t i = 0; i < corners.size(); ++i) {
      brush.line(corners[i], corners[(i + 1) % corners.size()], thickness);
    }
  } else {
    draw_boxes(picture, {object.box});
  }
  for (const KeyPoint& point : object.keypoints) {
    if (point.score.value_or(1) >= 0.5F) brush.disc(point.x, point.y, 2 * thickness);
  }
}

bool is_on(const ImageView& picture, const Box& box) {
  return overlap(box, {0, 0, static_cast<float>(picture.width()),
                       static_cast<float>(picture.height())}) > 0;
}

}  // namespace

void draw_objects(const ImageView& picture, const std::vector<DetectedObject>& objects) {
  draw_boxes(picture, {});  // This checks the picture's format and memory.
  for (const DetectedObject& object : objects) {
    if (object.mask) Brush(picture, detail::class_colour(object.box.class_id)).tint(*object.mask);
  }
  for (const DetectedObject& object : objects) draw_shapes(picture, object);
  // The best object's caption comes last, so that nothing hides it.
  for (auto object = objects.rbegin(); object != objects.rend(); ++object) {
    if (!object->label.empty() && is_on(picture, object->box)) draw_caption(picture, *object);
  }
}

}  // namespace cugrab
