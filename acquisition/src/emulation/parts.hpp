#pragma once

// The simulator's artwork, as functions from a point to a colour.
namespace cugrab::detail {

/// Each from 0 to 1.
struct Colour {
  float red;
  float green;
  float blue;

  Colour operator*(float factor) const { return {red * factor, green * factor, blue * factor}; }
};

struct Point {
  float x;
  float y;
};

constexpr int part_kinds = 6;

/// A square of belt, from -1 to 1 both ways, with part `number` lying on it. `pixel` is a pixel's
/// width in those units.
[[nodiscard]] Colour belt_colour(int number, Point at, float pixel);

/// A length of rail, with `at.y` the distance from the belt.
[[nodiscard]] Colour rail_colour(Point at, float pixel);

}  // namespace cugrab::detail
