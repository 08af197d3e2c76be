#include "random_pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "cugrab/internal/byte_rows.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab::test {
namespace {

using Node = Graph::Node;

Results run_alone(const Image& in, const std::function<void(const Node&)>& build) {
  Graph graph;
  // A pipeline converts a frame of floats, but not floats that a stage has made. Here the floats
  // stand for a stage's result, so they pass through a stage that changes nothing.
  const bool is_float = detail::traits(in.format()).family == detail::Family::real;
  build(is_float ? graph.input().then("map expr=v") : graph.input());
  PipelineOptions options;
  options.depth = 1;
  Pipeline pipeline(in.device(), in.spec(), graph, options);
  Results results(in.device(), pipeline.outputs());
  pipeline(in, results);
  return results;
}

}  // namespace

RandomPipeline::RandomPipeline(unsigned seed)
    : random_(seed), frame_(random_frame()), description_(to_string(frame_.spec())) {
  grow(graph_.input(), frame_, between(2, 8));
}

Image RandomPipeline::noise(const ImageSpec& spec, int most) {
  Image image(Device::open("cpu"), spec);
  const detail::ByteRows rows(image.host());
  const detail::FormatTraits format = detail::traits(spec.format);
  const bool has_words = format.depth > 8 && format.packing == detail::Packing::none;
  for (std::size_t y = 0; y < rows.count; ++y) {
    for (std::size_t at = 0; at < rows.bytes; ++at) {
      const int limit = has_words && at % 2 != 0 ? most >> 8 : std::min(most, 255);
      rows.row(y)[at] = static_cast<std::uint8_t>(between(0, limit));
    }
  }
  return image;
}

Image RandomPipeline::random_frame() {
  std::vector<PixelFormat> formats = pixel_formats();
  formats.insert(formats.end(), 6, PixelFormat::mono8);
  formats.insert(formats.end(), {PixelFormat::bayer_gb8, PixelFormat::yuv422_uyvy,
                                 big_endian(PixelFormat::bayer_rg16)});
  const PixelFormat format = formats[random_() % formats.size()];
  // Narrower than a thread's patch, ragged, and wider than a block.
  const std::array<int, 4> widths{between(2, 9), between(10, 90), 16 * between(1, 40),
                                  4 * between(60, 300)};
  int width = widths[random_() % widths.size()];
  if (detail::traits(format).family == detail::Family::yuv) width += width % 2;
  while (width % detail::mipi_group(format) != 0) ++width;
  const int height = between(0, 3) == 0 ? between(2, 5) : between(6, 70);
  return noise({{width, height}, format}, (1 << bit_depth(format)) - 1);
}

RandomPipeline::Stage RandomPipeline::random_geometry(Size size) {
  const int kind = between(0, 4);
  if (kind == 0) return {one_of({"flip axis=x", "flip axis=y"})};
  if (kind == 4) {
    return {one_of({"rotate angle=90", "rotate angle=180", "bin size=2", "polar output=intensity",
                    "warp matrix=0.9,0.1,-2,-0.1,0.9,3",
                    "warp matrix=1,0.1,0,0,0.7,1,0.001,0.002,1 width=37 height=21"})};
  }
  if (kind == 1) {
    const int x = between(0, size.width / 3);
    const int y = between(0, size.height / 3);
    const int width = size.width - x - between(0, size.width / 3);
    return {fmt::format("crop x={} y={} width={} height={}", x, y, width,
                        size.height - y - between(0, size.height / 3))};
  }
  const int shrink = between(1, 6);
  const int width = between(1, size.width * 3 / 2 / shrink + 1);
  const int height = between(1, size.height * 3 / 2 / shrink + 1);
  const std::string filter = one_of({"bilinear", "bilinear", "area", "nearest"});
  return {fmt::format("resize width={} height={} fill=114 filter={} fit={}", width, height, filter,
                      one_of({"stretch", "letterbox", "corner"}))};
}

RandomPipeline::Stage RandomPipeline::random_correction(const ImageSpec& in) {
  const int kind = between(0, 7);
  if (kind == 7) {
    std::vector<float> positions(2 * 19 * 11);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      positions[i] =
          static_cast<float>(between(-8, 4 * (i % 2 == 0 ? in.size.width : in.size.height))) / 4;
    }
    const float* table = tables_.emplace_back(std::move(positions)).data();
    return {"remap", [=](const Node& node) {
              return node.then<Remap>(table, Size{19, 11}, BorderMode::black);
            }};
  }
  if (kind >= 5) {
    const int depth = std::clamp(bit_depth(in.format), 8, 16);
    const auto family = channels(in.format) > 1 ? detail::Family::rgb : detail::Family::mono;
    const Size size{in.size.width, kind == 5 ? 1 : in.size.height};
    const Image& reference = references_.emplace_back(
        noise({size, detail::format_holding(family, depth)}, (1 << depth) - 1));
    if (between(0, 2) == 0) {
      return {"flat", [&](const Node& node) { return node.then<Flatfield>(reference.host()); }};
    }
    return {"difference",
            [&](const Node& node) { return node.then<Difference>(reference.host()); }};
  }
  if (kind == 0) {
    const double width = in.size.width;
    const Calibration lens{
        {}, width, width, width / 2, in.size.height / 2.0, {0.3, 0.1, 0.01, -0.02}};
    return {"undistort", [=](const Node& node) { return node.then<Undistort>(lens); }};
  }
  const bool is_colour = channels(in.format) > 1;
  const ImageSpec spec{in.size, is_colour && kind > 2 ? PixelFormat::rgb8 : PixelFormat::mono8};
  const Image& first = references_.emplace_back(noise(spec, kind > 2 ? 20 : 1));
  if (kind <= 2)
    return {"defects", [&](const Node& node) { return node.then<Defects>(first.host()); }};
  const Image& flat = references_.emplace_back(noise(spec, 255));
  return {"flatfield",
          [&](const Node& node) { return node.then<Flatfield>(first.host(), flat.host()); }};
}

RandomPipeline::Stage RandomPipeline::random_stage(const ImageSpec& in) {
  const int kind = between(0, 9);
  if (kind < 3) return random_geometry(in.size);
  if (kind < 5) return random_correction(in);
  return {one_of({"unpack",
                  "gray",
                  "rgb",
                  "demosaic",
                  "demosaic method=bilinear",
                  "demosaic method=best",
                  "convert bits=8",
                  "convert bits=16",
                  "convert bits=f32",
                  "sobel",
                  "sobel norm=l2",
                  "blur size=5",
                  "blur size=5 kind=box",
                  "blur size=3",
                  "blur size=9",
                  "median size=3",
                  "median size=5",
                  "erode size=3",
                  "dilate size=3 shape=ellipse",
                  "open size=7 shape=ellipse",
                  "threshold value=120",
                  "threshold value=90 invert=yes",
                  "threshold value=otsu",
                  "threshold window=9 offset=2",
                  "balance auto=grayworld",
                  "gamma value=srgb",
                  "gamma value=2.2",
                  "gamma value=0.7",
                  "balance r=1.4 b=0.6",
                  "matrix values=1.6,-0.4,-0.2,-0.3,1.5,-0.2,-0.1,-0.5,1.6",
                  "map expr=(x+2*y+c)%3?max-v:v/2",
                  "map expr=sqrt(v*max)*x/width",
                  "map expr='v > max / 2 || y & 1 ? pow(v, 0.9) : v >> 1'"})};
}

void RandomPipeline::grow(const Node& node, const Image& image, int stages) {
  if (stages == 0) return end(node, image);
  Stage stage = random_stage(image.spec());
  if (!stage.add) stage.add = [text = stage.text](const Node& after) { return after.then(text); };
  std::optional<Results> result;
  try {
    result = run_alone(image, [&](const Node& input) { stage.add(input).output("image"); });
  } catch (const InputError&) {
    return grow(node, image, stages);  // It does not take this image.
  }
  description_ += " | " + stage.text;
  const Node next = stage.add(node);
  if (expected_.size() > 4 || between(0, 6) > 0) return grow(next, result->image(), stages - 1);
  description_ += " | {";
  grow(next, result->image(), between(0, std::min(stages - 1, 2)));
  description_ += ";";
  grow(next, result->image(), stages - 1);
  description_ += " }";
}

void RandomPipeline::end(const Node& node, const Image& image) {
  const std::string name = fmt::format("out{}", expected_.size());
  std::string text =
      one_of({"none", "none", "download", "stats", "tensor", "tensor layout=nhwc | download",
              "tensor type=f16 order=bgr mean=0.4,0.5,0.6 std=0.2",
              "tensor type=f16 | layout to=nhwc", "tensor layout=nhwc | layout to=nchw"});
  if (detail::traits(image.format()).family == detail::Family::real) text = "none";
  const auto build = [&](const Node& last) {
    const Node plain = last.converted(Takes::plain);
    text == "stats" ? plain.stats(name) : plain.then(text).output(name);
  };
  try {
    expected_.emplace(name, run_alone(image, build));
  } catch (const InputError&) {
    return end(node, image);  // A mosaic has been cropped to a line.
  }
  description_ += " | " + text;
  build(node);
}

}  // namespace cugrab::test
