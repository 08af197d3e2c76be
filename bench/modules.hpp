#pragma once

#include <cstdint>

#include "cell_call.hpp"
#include "cugrab/image_view.hpp"
#include "cugrab/stream.hpp"

namespace cugrab::app::benchmarks {

/// Names the NPP call that is closest to each workload. The call uses the workload's formats.
enum class NppCall {
  sobel,
  demosaic,
  gray,
  yuv,
  flip,
  bilinear,
  area,
  box,
  gaussian,
  threshold,
  matrix,
  gamma,
  remap,
  histogram,
};

struct NppJob {
  const std::uint8_t* in;
  std::uint8_t* out;  ///< The histogram also uses this memory as its workspace.
  Size size;
  Size out_size;
  const void* map;
  NativeStream stream;
};

/// The arguments for converting Bayer8 to a planar float tensor whose margins are already filled.
struct NppTensorJob {
  const std::uint8_t* in;
  Size size;
  std::uint8_t* rgb;    ///< Scratch memory for the whole frame in RGB8.
  std::uint8_t* small;  ///< Scratch memory for an RGB8 image of the tensor's size.
  float* interleaved;   ///< Scratch memory for the same image in floats.
  float* tensor;
  Size out_size;
  Rect picture;
  NativeStream stream;
};

}  // namespace cugrab::app::benchmarks

// Other libraries' baselines live in modules that `cugrab bench` loads if it can, so that the
// program starts on machines without those libraries. Images have no padding.
extern "C" {

/// With `one_pass`, both gradients come from cv::spatialGradient instead of two cv::Sobel calls.
void cugrab_opencv_sobel(std::uint8_t* in, std::uint8_t* out, int width, int height, bool one_pass);

/// The output has 16 bits, because NPP has no 8-bit output for the gradient's magnitude. Returns
/// NPP's status.
int cugrab_npp_sobel(const std::uint8_t* in, std::int16_t* out, int width, int height,
                     cugrab::NativeStream stream);

int cugrab_npp_call(cugrab::app::benchmarks::NppCall call,
                    const cugrab::app::benchmarks::NppJob& job);

int cugrab_npp_tensor(const cugrab::app::benchmarks::NppTensorJob& job);
}

namespace cugrab::app::benchmarks {

/// Each of these functions returns null if its module was not built or its library is not
/// installed.
[[nodiscard]] decltype(&cugrab_opencv_sobel) load_opencv_sobel();
[[nodiscard]] decltype(&cugrab_npp_sobel) load_npp_sobel();
[[nodiscard]] decltype(&cugrab_npp_call) load_npp_call();
[[nodiscard]] decltype(&cugrab_npp_tensor) load_npp_tensor();
[[nodiscard]] decltype(&cugrab_npp_cell) load_npp_cell();
[[nodiscard]] decltype(&cugrab_opencv_cell) load_opencv_cell();

}  // namespace cugrab::app::benchmarks
