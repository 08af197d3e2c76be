#include "cugrab/internal/preview.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cugrab/copy.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/object_reader.hpp"
#include "cugrab/internal/png_bytes.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "cugrab/internal/real_format.hpp"

namespace cugrab::detail {

using namespace std::chrono_literals;

Preview::Preview(Graph& graph, RunnerOptions options) : options_(std::move(options)) {
  const std::vector<Graph::Output> outputs = graph.outputs();
  const auto shown = std::find_if(outputs.begin(), outputs.end(), [](const Graph::Output& output) {
    return output.kind != OutputKind::stats;
  });
  if (shown == outputs.end()) return;
  if (shown->kind == OutputKind::boxes) boxes_name_ = shown->name;
  Graph::Node node = graph.output(shown->name);
  while (node.kind() != OutputKind::image) node = node.source();
  // Blobs lie in the frame's pixels, so they are shown on the frame and on no other picture.
  if (node.is_input() || shown->kind == OutputKind::arrays) {
    const auto blobs = std::find_if(shown, outputs.end(), [](const Graph::Output& output) {
      return output.kind == OutputKind::arrays;
    });
    if (blobs != outputs.end()) blobs_name_ = blobs->name;
    return;
  }
  picture_name_ = shown->kind == OutputKind::image ? shown->name : "live-picture";
  if (shown->kind != OutputKind::image) node.output(picture_name_);
}

void Preview::prepare(const Camera& /*camera*/, const Pipeline& pipeline) {
  const std::lock_guard lock(mutex_);
  for (const OutputInfo& output : pipeline.outputs()) {
    if (output.name != blobs_name_) continue;
    for (const ArraySpec& array : output.arrays) blobs_.blobs.reserve(array.count());
  }
}

void Preview::take(const Frame& frame, const ResultLease& results) {
  const Clock::time_point now = Clock::now();
  const Clock::duration gap = now - last_frame_.exchange(now);
  if (std::exchange(has_had_frame_, true)) last_gap_ = gap;
  if (frame.part_count() == 0 || (is_paused_ && number_ > 0)) return;
  const bool is_watched = now - last_asked_.load() < 2s;
  // A recent picture is kept even without a viewer, for a viewer that comes after the last frame.
  if (now - last_copied_ < (is_watched ? 25ms : 500ms)) return;
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) {
    // The first frame of a triggered camera may be the only one. It is worth a wait, which is
    // short, because no request has a picture to work on yet. Only this thread writes the number.
    if (number_ > 0) return;
    lock.lock();
  }
  last_copied_ = now;
  is_raw_ = picture_name_.empty() || wants_raw_;
  if (is_raw_) {
    const Lease lease = frame.lease();
    copy_picture(lease, Internals::buffer(lease).device(), real_format(lease.format(), options_));
  } else {
    const Image& image = results->image(picture_name_);
    copy_picture(image, image.device(), image.format());
  }
  if (!boxes_name_.empty()) copy_prediction(results->prediction(boxes_name_));
  if (!blobs_name_.empty()) read_blobs(results->arrays(blobs_name_), blobs_);
  ++number_;
  copied_.notify_all();
}

void Preview::copy_picture(const InputImage& image, const Device& device, PixelFormat format) {
  if (!copy_stream_) copy_stream_.emplace(device);
  if (!latest_ || latest_->spec() != image.peek().spec()) {
    latest_.emplace(device, image.peek().spec(), Memory::device);
  }
  format_ = format;
  try {
    cugrab::copy(image, *latest_, *copy_stream_);
    copy_failure_ = nullptr;
  } catch (const InputError&) {
    copy_failure_ = std::current_exception();  // The viewer is told, and the run goes on.
  }
}

void Preview::copy_prediction(const Prediction& prediction) {
  const std::vector<ArraySpec>& arrays = prediction.arrays();
  if (!prediction_ || prediction_->arrays() != arrays)
    prediction_.emplace(Device::open("cpu"), arrays);
  PredictionState& copy = Internals::state(*prediction_);
  auto* bytes = static_cast<std::byte*>(copy.buffer.host(Access::write));
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    std::memcpy(bytes + copy.offsets[i], prediction.host(arrays[i].name).data,
                arrays[i].size_bytes());
  }
  copy.detection = Internals::state(prediction).detection;
  copy.metadata = Internals::state(prediction).metadata;
}

bool Preview::has_picture() const {
  if (copy_failure_) std::rethrow_exception(copy_failure_);
  return number_ > 0;
}

PreviewRenderer& Preview::renderer() {
  if (!renderer_ || renderer_->input() != latest_->spec() || renderer_->format() != format_) {
    renderer_.emplace(*latest_, format_);
  }
  return *renderer_;
}

Preview::Status Preview::status() const noexcept {
  const Clock::time_point last_frame = last_frame_;
  const Clock::duration silence = Clock::now() - last_frame;
  return {is_paused_, wants_raw_, !picture_name_.empty(), silence,
          silence > 2s && silence > 3 * last_gap_.load()};
}

std::optional<RegionLevels> Preview::levels(const std::optional<Rect>& region) {
  const std::lock_guard lock(mutex_);
  if (!has_picture()) return std::nullopt;
  const ImageView samples = renderer().samples(*latest_, number_);
  return measure_levels(samples, part_within(region, samples.size()));
}

std::optional<Rendering> Preview::render(const Viewport& viewport, std::uint64_t seen) {
  last_asked_ = Clock::now();
  std::unique_lock lock(mutex_);
  copied_.wait_for(lock, 250ms, [&] { return number_ != seen && number_ > 0; });
  if (!has_picture()) return std::nullopt;
  Rendering rendering = renderer().render(*latest_, number_, viewport);
  rendering.is_raw = is_raw_;
  // The boxes belong to the picture that the model was given.
  if (prediction_ && is_raw_ == picture_name_.empty()) {
    rendering.objects =
        objects_for_display(*prediction_, {rendering.part, rendering.size}, most_shown);
  }
  if (!blobs_name_.empty()) rendering.blobs = blobs_;
  return rendering;
}

std::optional<std::string> Preview::snapshot() {
  std::unique_lock lock(mutex_);
  if (!has_picture()) return std::nullopt;
  const Image picture = full_depth_picture(*latest_, format_);
  lock.unlock();
  return encode_png(picture.host());
}

}  // namespace cugrab::detail
