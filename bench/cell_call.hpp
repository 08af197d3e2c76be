#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "cugrab/image_view.hpp"
#include "cugrab/stream.hpp"

// This header tells the NPP and OpenCV modules what work a cell of the grid does.
namespace cugrab::app::benchmarks {

enum class Work {
  other,  ///< Neither library has a call for the work.
  adaptive_threshold,
  affine_warp,
  area_resize,
  balance,
  best_demosaic,
  bilinear_demosaic,
  bilinear_resize,
  blobs,  ///< The option is the connectivity.
  box,
  close,
  convert,
  crop,
  difference,
  dilate,
  erode,
  flatfield,
  flip_x,
  flip_y,
  gamma,
  gaussian,
  gray,
  gray_world,
  linear_map,
  malvar_demosaic,
  matrix,
  median,
  nearest_resize,
  open,
  otsu,
  perspective_warp,
  remap,
  rgb,
  rotate,  ///< The option is the angle.
  sobel,   ///< The option is the norm, 1 or 2.
  stats,
  tensor,
  threshold,
};

/// This turns a 4096x3000 image by 10 degrees about its centre.
constexpr std::array<double, 6> cell_affine{0.9848, -0.1736, 291.5, 0.1736, 0.9848, -332.7};
constexpr std::array<double, 9> cell_perspective{0.95, 0.05, 20, -0.03, 1, 60, -1e-5, 1e-5, 1};
constexpr std::array<double, 9> cell_colour_matrix{1.6,  -0.4, -0.2, -0.3, 1.5,
                                                   -0.2, -0.1, -0.5, 1.6};

/// An image without padding. The modules do not link cugrab, and so cannot ask about a format.
struct CellImage {
  std::uint8_t* data;
  Size size;
  int channels;
  int sample_bytes;

  [[nodiscard]] int pitch() const { return size.width * channels * sample_bytes; }
};

struct CellCall {
  Work work;
  int option;  ///< This is a filter's size, unless `Work` says otherwise.
  bool is_ellipse;
  int depth;  ///< This counts the significant bits of the input's samples.
  /// On the GPU, a few rows before and after the input may be read too.
  CellImage in;
  /// If the result is no image, this describes the input, and has room for 4 bytes a pixel.
  CellImage out;
  /// This is a second image of the input's size and format. For `flatfield`, a third follows it.
  std::uint8_t* reference;
  float* map;  ///< This is the `distortion_map` of the input's size.
  NativeStream stream;
};

/// A module returns this if its library has no call that is near a cell's work.
constexpr int no_nearest_call = 1 << 20;

}  // namespace cugrab::app::benchmarks

extern "C" {

/// Returns NPP's status. The first call for a cell may upload constants and wait for that.
int cugrab_npp_cell(const cugrab::app::benchmarks::CellCall& call);

/// Returns 0 when the work is done, and throws what OpenCV throws.
int cugrab_opencv_cell(const cugrab::app::benchmarks::CellCall& call);
}
