#include "cugrab/internal/preview_renderer.hpp"

#include <algorithm>
#include <utility>

#include "cugrab/convert.hpp"
#include "cugrab/internal/picture_samples.hpp"
#include "cugrab/internal/png_bytes.hpp"
#include "cugrab/resize.hpp"

namespace cugrab::detail {
namespace {

constexpr int preview_jpeg_quality = 85;

bool has_float_samples(PixelFormat format) { return bit_depth(format) == 32; }

Graph display_graph(PixelFormat format) {
  Graph graph;
  const Graph::Node picture = graph.input().converted(Takes::picture).then<Convert>(SampleType::u8);
  picture.output("picture");
  (has_float_samples(format) ? picture : graph.input()).stats();
  return graph;
}

Pipeline plan_preview(const Image& picture, PixelFormat format, const Graph& graph) {
  PipelineOptions options;
  options.memory = Memory::device;
  options.read_as = format;
  options.depth = 1;
  options.fuse = false;  // Nobody should wait for a compiler to see a picture.
  return {picture.device(), picture.spec(), graph, options};
}

}  // namespace

Rect part_within(const std::optional<Rect>& wanted, Size whole) {
  if (!wanted) return {0, 0, whole.width, whole.height};
  const int width = std::min(wanted->width, whole.width);
  const int height = std::min(wanted->height, whole.height);
  return {std::min(wanted->x, whole.width - width), std::min(wanted->y, whole.height - height),
          width, height};
}

PreviewRenderer::PreviewRenderer(const Image& example, PixelFormat format)
    : format_(format),
      stream_(example.device()),
      pipeline_(plan_preview(example, format, display_graph(format))),
      results_(example.device(), pipeline_.outputs()),
      encoder_(example.device(), preview_jpeg_quality) {}

Rendering PreviewRenderer::render(const Image& source, std::uint64_t number,
                                  const Viewport& viewport) {
  if (std::exchange(converted_number_, number) != number) pipeline_(source, results_, stream_);
  const Image& picture = results_.image();
  const Rect part = part_within(viewport.part, picture.size());
  Rendering rendering{number, {picture.size(), format_}, part, results_.stats()};

  ResizeOptions fit{viewport.room, Filter::area, Fit::corner};
  fit.enlarge = false;
  const Rect size = fitted({part.width, part.height}, fit);
  const ImageSpec spec{{size.width, size.height}, picture.format()};
  rendering.size = spec.size;
  if (!scaled_ || scaled_->spec() != spec) scaled_.emplace(picture.device(), spec);
  resize(picture.on(stream_).crop(part), *scaled_, {spec.size, Filter::area}, stream_);

  // When the zoom shows single pixels, they must have their true values.
  rendering.is_lossless =
      2 * part.width <= viewport.room.width || 2 * part.height <= viewport.room.height;
  rendering.is_lossless &= viewport.part && size.width == part.width && size.height == part.height;
  if (rendering.is_lossless) {
    rendering.bytes = encode_png(std::as_const(*scaled_).host());
  } else {
    encoder_(*scaled_, stream_);
    rendering.bytes.assign(encoder_.bytes().begin(), encoder_.bytes().end());
  }
  if (viewport.sampled) {
    rendering.sampled = part_within(viewport.sampled, picture.size());
    rendering.samples = read_samples(samples(source, number), rendering.sampled);
  }
  if (viewport.wants_clipping) {
    const Image mask = clipping_mask(samples(source, number), part, spec.size);
    rendering.clipping_png = encode_png(mask.host());
  }
  return rendering;
}

ImageView PreviewRenderer::samples(const Image& source, std::uint64_t number) {
  if (!unpacked_) {
    Graph graph;
    graph.input().converted(Takes::plain).output("samples");
    unpacker_.emplace(plan_preview(source, format_, graph));
    unpacked_.emplace(source.device(), unpacker_->outputs());
  }
  if (unpacked_number_ != number) (*unpacker_)(source, *unpacked_, stream_);
  unpacked_number_ = number;
  return std::as_const(*unpacked_).image().host();
}

Image full_depth_picture(const Image& source, PixelFormat format) {
  Graph graph;
  const Graph::Node picture = graph.input().converted(Takes::picture);
  (has_float_samples(format) ? picture.then<Convert>(SampleType::u16) : picture).output("picture");
  Pipeline pipeline = plan_preview(source, format, graph);
  Results results(pipeline.device(), pipeline.outputs());
  pipeline(source, results);
  return std::move(results.image());
}

}  // namespace cugrab::detail
