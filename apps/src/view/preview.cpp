#include "preview.hpp"

#include <algorithm>
#include <utility>

#include "cugrab/convert.hpp"
#include "cugrab/copy.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/png_bytes.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "cugrab/resize.hpp"

namespace cugrab::app {
namespace {

using namespace std::chrono_literals;

constexpr int jpeg_quality = 85;

bool is_real(PixelFormat format) { return bit_depth(format) == 32; }

Graph developing(PixelFormat format) {
  Graph graph;
  const Graph::Node picture = graph.input().converted(Takes::picture).then<Convert>(SampleType::u8);
  picture.output("picture");
  (is_real(format) ? picture : graph.input()).stats();
  return graph;
}

Pipeline plan(const Image& picture, PixelFormat format, const Graph& graph) {
  PipelineOptions options;
  options.memory = Memory::device;
  options.read_as = format;
  options.depth = 1;
  options.fuse = false;  // Nobody should wait for a compiler to see a picture.
  return {picture.device(), picture.spec(), graph, options};
}

Rect within(const std::optional<Rect>& wanted, Size whole) {
  if (!wanted) return {0, 0, whole.width, whole.height};
  const int width = std::min(wanted->width, whole.width);
  const int height = std::min(wanted->height, whole.height);
  return {std::min(wanted->x, whole.width - width), std::min(wanted->y, whole.height - height),
          width, height};
}

}  // namespace

Preview::Preview(Graph& graph) {
  const std::vector<Graph::Output> outputs = graph.outputs();
  const auto shown = std::find_if(outputs.begin(), outputs.end(), [](const Graph::Output& output) {
    return output.kind != OutputKind::stats;
  });
  if (shown == outputs.end()) return;
  if (shown->kind == OutputKind::boxes) boxes_name_ = shown->name;
  Graph::Node node = graph.output(shown->name);
  while (node.kind() != OutputKind::image) node = node.source();
  if (node.is_input()) return;
  picture_name_ = shown->kind == OutputKind::image ? shown->name : "live-picture";
  if (shown->kind != OutputKind::image) node.output(picture_name_);
}

void Preview::offer(const Lease& frame, PixelFormat format, const Results* results) {
  const Clock::time_point now = Clock::now();
  const bool is_watched = now - last_asked_.load() < 2s;
  // Unwatched, it keeps a recent one for a browser that comes when the camera has stopped.
  if (now - last_offer_ < (is_watched ? 25ms : 500ms)) return;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return;
  last_offer_ = now;
  if (shows_frames()) {
    take(frame, frame.buffer().device(), format);
  } else {
    const Image& image = results->image(picture_name_);
    take(image, image.device(), image.format());
  }
  if (!boxes_name_.empty()) boxes_ = detail::boxes_in_picture(results->prediction(boxes_name_));
  ++number_;
  offered_.notify_all();
}

void Preview::take(const InputImage& image, const Device& device, PixelFormat format) {
  if (!copying_) copying_.emplace(device);
  if (!latest_ || latest_->spec() != image.peek().spec()) {
    latest_.emplace(device, image.peek().spec(), Memory::device);
  }
  format_ = format;
  try {
    copy(image, *latest_, *copying_);
    refusal_ = nullptr;
  } catch (const InputError&) {
    refusal_ = std::current_exception();  // That is for the page to say, and ends no run.
  }
}

bool Preview::has_picture() const {
  if (refusal_) std::rethrow_exception(refusal_);
  return number_ > 0;
}

Preview::Darkroom::Darkroom(const Image& picture, PixelFormat format)
    : stream(picture.device()),
      pipeline(plan(picture, format, developing(format))),
      results(picture.device(), pipeline.outputs()),
      encoder(picture.device(), jpeg_quality) {}

Preview::Darkroom& Preview::develop() {
  if (!darkroom_ || darkroom_->pipeline.input() != latest_->spec()) {
    darkroom_.emplace(*latest_, format_);
  }
  if (std::exchange(darkroom_->number, number_) != number_) {
    darkroom_->pipeline(*latest_, darkroom_->results, darkroom_->stream);
  }
  return *darkroom_;
}

std::optional<Rendering> Preview::render(const Viewport& viewport, std::uint64_t seen) {
  last_asked_ = Clock::now();
  std::unique_lock lock(mutex_);
  offered_.wait_for(lock, 250ms, [&] { return number_ != seen && number_ > 0; });
  if (!has_picture()) return std::nullopt;
  Darkroom& room = develop();
  const Image& picture = room.results.image();
  const Rect part = within(viewport.part, picture.size());
  Rendering rendering{number_, {picture.size(), format_}, part, room.results.stats(), boxes_};

  ResizeOptions fit{viewport.room, Filter::area, Fit::corner};
  fit.enlarge = false;
  const Rect size = fitted({part.width, part.height}, fit);
  const ImageSpec spec{{size.width, size.height}, picture.format()};
  if (!room.small || room.small->spec() != spec) room.small.emplace(picture.device(), spec);
  resize(picture.on(room.stream).crop(part), *room.small, {spec.size, Filter::area}, room.stream);

  // Where single pixels show, they must be the true ones.
  rendering.is_lossless =
      2 * part.width <= viewport.room.width || 2 * part.height <= viewport.room.height;
  rendering.is_lossless &= viewport.part && size.width == part.width && size.height == part.height;
  if (rendering.is_lossless) {
    rendering.bytes = detail::encode_png(std::as_const(*room.small).host());
  } else {
    room.encoder(*room.small, room.stream);
    rendering.bytes.assign(room.encoder.bytes().begin(), room.encoder.bytes().end());
  }
  return rendering;
}

std::optional<std::string> Preview::snapshot() {
  std::unique_lock lock(mutex_);
  if (!has_picture()) return std::nullopt;
  Graph graph;
  const Graph::Node picture = graph.input().converted(Takes::picture);
  (is_real(format_) ? picture.then<Convert>(SampleType::u16) : picture).output("picture");
  Pipeline pipeline = plan(*latest_, format_, graph);
  Results results(pipeline.device(), pipeline.outputs());
  pipeline(*latest_, results);
  lock.unlock();
  return detail::encode_png(std::as_const(results).image().host());
}

}  // namespace cugrab::app
