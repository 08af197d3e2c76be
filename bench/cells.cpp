#include "cells.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <regex.h>

#include <algorithm>
#include <cstdlib>

#include "cugrab/error.hpp"

namespace cugrab::app::benchmarks {
namespace {

using Formats = std::vector<PixelFormat>;

class CellList {
 public:
  CellList() {
    add_conversions();
    add_geometry();
    add_blurs();
    add_morphology();
    add_segmentation();
    add_corrections();
  }

  [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }

 private:
  using F = PixelFormat;

  /// Adds a cell for each format. The options after a semicolon are left out of its name.
  void add(std::string stage, const Formats& formats, Work work = Work::other, int option = 0,
           CopyGoal goal = {}) {
    const std::string name = stage.substr(0, stage.find(';'));
    stage.erase(std::remove(stage.begin(), stage.end(), ';'), stage.end());
    const bool is_ellipse = stage.find("shape=ellipse") != std::string::npos;
    for (const PixelFormat format : formats) {
      cells_.push_back(
          {name + ", " + to_string(format), stage, format, work, option, is_ellipse, goal});
    }
  }

  void add_conversions() {
    add("unpack", {F::mono10p, F::mono12p, F::mono12_packed});
    add("demosaic method=bilinear", mosaics_, Work::bilinear_demosaic);
    add("demosaic method=malvar", mosaics_, Work::malvar_demosaic);
    add("demosaic method=best", {F::bayer_rg8, F::bayer_rg16}, Work::best_demosaic);
    add("gray", {F::rgb8, F::rgb16, F::bgra8}, Work::gray);
    add("rgb", {F::mono8, F::mono16, F::bgr8, F::bgra8, F::yuv422_yuyv}, Work::rgb);
    add("convert bits=8", {F::mono12, F::mono16, F::rgb16}, Work::convert);
    add("convert bits=16", {F::mono8, F::rgb8}, Work::convert);
    add("convert bits=f32", monos_, Work::convert);
    add("tensor", {F::mono8, F::mono16, F::rgb8}, Work::tensor);
    add("tensor type=f16", bytes_);
    for (const char* output : {"dolp", "aolp", "intensity", "angles"}) {
      add(fmt::format("polar output={}", output), monos_);
    }
  }

  void add_geometry() {
    add("crop; x=512 y=300 width=3072 height=2400", pictures_, Work::crop);
    add("flip axis=x", pictures_, Work::flip_x);
    add("flip axis=y", pictures_, Work::flip_y);
    for (const int angle : {90, 180, 270}) {
      add(fmt::format("rotate angle={}", angle), pictures_, Work::rotate, angle, {"rotate", 1.33});
    }
    const std::string down = "resize width=1920 height=1080";
    add(down, pictures_, Work::bilinear_resize);
    add(down + " filter=area", pictures_, Work::area_resize);
    add(down + " filter=nearest", pictures_, Work::nearest_resize);
    add("resize width=640 height=480", bytes_, Work::bilinear_resize);
    add("resize width=640 height=480 filter=area", bytes_, Work::area_resize);
    add("resize width=5120 height=3750", bytes_, Work::bilinear_resize);
    const CopyGoal bin{"bin", 1.33};
    for (const int size : {2, 4}) {
      add(fmt::format("bin size={}", size), pictures_, Work::area_resize, size, bin);
    }
    add("bin size=2", {F::bayer_rg8, F::bayer_rg12}, Work::area_resize, 2, bin);
    add("bin size=3", bytes_, Work::area_resize, 3, bin);
    add(fmt::format("warp; matrix={}", fmt::join(cell_affine, ",")), pictures_, Work::affine_warp);
    const std::size_t first = cells_.size();
    add(fmt::format("warp; matrix={}", fmt::join(cell_perspective, ",")), pictures_,
        Work::perspective_warp);
    for (std::size_t i = first; i < cells_.size(); ++i) cells_[i].name.insert(4, " in perspective");
    add("remap; map=$map", pictures_, Work::remap);
    add("undistort; calibration=$lens", pictures_, Work::remap);
  }

  void add_blurs() {
    for (const int size : sizes_) {
      CopyGoal gaussian{"Gaussian blur to size 7", 2.5};
      if (size == 15) gaussian = {"Gaussian blur of size 15", 5};
      if (size == 31) gaussian = {"Gaussian blur of size 31", 8};
      const std::string stage = fmt::format("blur size={}", size);
      add(stage, size == 5 ? with_12_bits_ : pictures_, Work::gaussian, size, gaussian);
    }
    for (const int size : sizes_) {
      add(fmt::format("blur size={} kind=box", size), pictures_, Work::box, size, {"box blur", 4});
    }
    for (const int size : {3, 5}) {
      add(fmt::format("median size={}", size), pictures_, Work::median, size);
    }
    add("sobel", {F::mono8, F::mono12, F::mono16}, Work::sobel, 1);
    add("sobel norm=l2", monos_, Work::sobel, 2);
  }

  void add_morphology() {
    const CopyGoal rect{"rectangular morphology", 4};
    for (const int size : sizes_) {
      add(fmt::format("erode size={}", size), pictures_, Work::erode, size, rect);
      add(fmt::format("erode size={} shape=ellipse", size), size == 5 ? pictures_ : monos_,
          Work::erode, size);
    }
    for (const int size : {3, 15}) {
      add(fmt::format("dilate size={}", size), monos_, Work::dilate, size, rect);
    }
    add("dilate size=7 shape=ellipse", bytes_, Work::dilate, 7);
    for (const int size : {3, 5, 31}) {
      add(fmt::format("open size={}", size), size == 5 ? pictures_ : monos_, Work::open, size,
          rect);
    }
    add("open size=5 shape=ellipse", {F::mono8}, Work::open, 5);
    for (const int size : {7, 15}) {
      add(fmt::format("close size={}", size), monos_, Work::close, size, rect);
    }
  }

  void add_segmentation() {
    add("threshold value=100", monos_, Work::threshold);
    add("threshold value=100 invert=yes", {F::mono8}, Work::threshold);
    add("threshold value=otsu", {F::mono8, F::mono12, F::mono16}, Work::otsu);
    for (const int size : {3, 15, 31}) {
      add(fmt::format("threshold window={} offset=5", size), monos_, Work::adaptive_threshold,
          size);
    }
    add("difference; reference=$flat", with_12_bits_, Work::difference, 0, {"difference", 1.33});
    for (const int connectivity : {8, 4}) {
      add(fmt::format("blobs connectivity={}", connectivity), {F::mono8}, Work::blobs,
          connectivity);
    }
    add("stats", {F::mono8, F::mono12, F::mono16, F::bayer_rg8, F::rgb8, F::rgb16}, Work::stats);
  }

  void add_corrections() {
    add("flatfield; dark=$dark flat=$flat", {F::mono8, F::mono16, F::rgb8}, Work::flatfield);
    add("defects; map=$defects", {F::mono8, F::bayer_rg12, F::rgb8});
    add("balance r=1.8 b=1.4", colours_, Work::balance);
    add("balance auto=grayworld", colours_, Work::gray_world);
    add(fmt::format("matrix; values={}", fmt::join(cell_colour_matrix, ",")), colours_,
        Work::matrix);
    add("gamma value=2.2", with_12_bits_, Work::gamma);
    add("gamma value=srgb", {F::mono8, F::rgb8, F::rgb12}, Work::gamma);
    add("map expr=(v-64)*1.2", monos_, Work::linear_map);
  }

  Formats monos_{F::mono8, F::mono16};
  Formats colours_{F::rgb8, F::rgb16};
  Formats bytes_{F::mono8, F::rgb8};
  Formats pictures_{F::mono8, F::mono16, F::rgb8, F::rgb16};
  Formats with_12_bits_{F::mono8, F::mono12, F::mono16, F::rgb8, F::rgb16};
  Formats mosaics_{F::bayer_rg8, F::bayer_rg12, F::bayer_rg16};
  std::vector<int> sizes_{3, 5, 7, 15, 31};
  std::vector<Cell> cells_;
};

CellImage describe_image(const ImageSpec& spec) {
  const int count = channels(spec.format);
  return {nullptr, spec.size, count, bits_per_pixel(spec.format) / count / 8};
}

}  // namespace

bool is_selected(const std::string& name) {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing here changes the environment.
  const char* pattern = std::getenv("CUGRAB_BENCH_CELLS");
  if (pattern == nullptr) return true;
  regex_t expression{};
  if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
    throw InputError(fmt::format("CUGRAB_BENCH_CELLS is not a regular expression: '{}'.", pattern));
  }
  const bool is_found = regexec(&expression, name.c_str(), 0, nullptr, 0) == 0;
  regfree(&expression);
  return is_found;
}

std::vector<Cell> selected_cells() {
  const CellList list;
  std::vector<Cell> cells;
  std::copy_if(list.cells().begin(), list.cells().end(), std::back_inserter(cells),
               [](const Cell& cell) { return is_selected(cell.name); });
  if (cells.empty()) {
    throw InputError("CUGRAB_BENCH_CELLS selects no cell. A cell has a name such as '" +
                     list.cells().back().name + "'.");
  }
  return cells;
}

Graph graph_of(const Cell& cell, const std::string& text) {
  if (cell.work != Work::stats) return Graph(text);
  // The text form would also copy the image to an output.
  Graph graph;
  graph.input().stats("stats");
  return graph;
}

CellCall describe_call(const Cell& cell, Size size, const OutputInfo& output) {
  const CellImage in = describe_image({size, cell.format});
  CellImage out = output.image ? describe_image(*output.image) : in;
  if (output.tensor) out.sample_bytes = sizeof(float);
  return {cell.work, cell.option, cell.is_ellipse, bit_depth(cell.format), in, out, {}, {}, {}};
}

std::size_t bytes_moved(const Cell& cell, Size size, const OutputInfo& output) {
  const std::size_t in = dense_bytes({size, cell.format});
  const std::size_t image = output.image ? dense_bytes(*output.image) : 0;
  const std::size_t tensor = output.tensor ? output.tensor->size_bytes() : 0;
  return in * (cell.work == Work::difference ? 2 : 1) + image + tensor;
}

}  // namespace cugrab::app::benchmarks
