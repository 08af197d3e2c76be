#include "buffer_wrapper.hpp"

#include <cstring>
#include <mutex>
#include <optional>

#include "cugrab/copy.hpp"
#include "cugrab/error.hpp"

namespace cugrab::plugin {
namespace {

// GStreamer's CUDA elements read most formats through textures, whose rows are aligned like this.
constexpr std::size_t texture_pitch_bytes = 32;

}  // namespace

/// Keeps one buffer's pixels alive. They are in the frame, in the results, or in the copy.
struct BufferWrapper::Hold {
  Lease frame;
  ResultLease results;
  std::optional<Buffer> copy;  ///< It stays for the hold's next use.
  bool is_copy_cuda = false;
  std::shared_ptr<Holds> owner;  ///< It is empty while the hold is spare.
};

struct BufferWrapper::Holds {
  std::mutex mutex;
  std::vector<std::unique_ptr<Hold>> spare;
  std::size_t count = 0;
  std::atomic<std::size_t> held_frames{0};
};

void BufferWrapper::Return::operator()(Hold* hold) const noexcept {
  const std::shared_ptr<Holds> owner = std::move(hold->owner);
  if (hold->frame) {
    hold->frame.release();
    --owner->held_frames;
  }
  hold->results.release();
  const std::lock_guard lock(owner->mutex);
  owner->spare.emplace_back(hold);  // `take_hold` has reserved the room.
}

BufferWrapper::BufferWrapper(Stream& stream)
    : stream_(stream),
      cuda_(CudaMemory::find(stream.device())),
      holds_(std::make_shared<Holds>()) {}

BufferWrapper::HoldPointer BufferWrapper::take_hold() {
  const std::lock_guard lock(holds_->mutex);
  if (holds_->spare.empty()) {
    holds_->spare.reserve(++holds_->count);
    holds_->spare.push_back(std::make_unique<Hold>());
  }
  holds_->spare.back()->owner = holds_;
  HoldPointer hold(holds_->spare.back().release());
  holds_->spare.pop_back();
  return hold;
}

Owned<GstBuffer> BufferWrapper::wrap(Lease frame, std::size_t most_held) {
  HoldPointer hold = take_hold();
  ImageView view = format_.is_cuda ? frame.on(stream_) : frame.host();
  if (can_share(view) && holds_->held_frames < most_held) {
    hold->frame = std::move(frame);
    ++holds_->held_frames;
  } else {
    view = copy_into(*hold, view);
  }
  return make_buffer(std::move(hold), view);
}

Owned<GstBuffer> BufferWrapper::wrap(ResultLease results) {
  HoldPointer hold = take_hold();
  const Image& image = results->image();
  ImageView view = format_.is_cuda ? image.on(stream_) : image.host();
  if (can_share(view)) {
    hold->results = std::move(results);
  } else {
    view = copy_into(*hold, view);
  }
  return make_buffer(std::move(hold), view);
}

bool BufferWrapper::can_share(const ImageView& view) const {
  if (format_.is_cuda) {
    // Managed memory may be attached to cugrab's stream alone.
    return view.memory() != Memory::managed && view.pitch() % texture_pitch_bytes == 0;
  }
  return view.pitch() == format_.default_pitch ||
         (allows_video_meta_ && format_.video != GST_VIDEO_FORMAT_UNKNOWN);
}

ImageView BufferWrapper::copy_into(Hold& hold, const ImageView& view) {
  const bool is_cuda = format_.is_cuda;
  const std::size_t pitch =
      is_cuda ? GST_ROUND_UP_N(view.row_bytes(), texture_pitch_bytes) : format_.default_pitch;
  const std::size_t bytes = pitch * view.height();
  if (!hold.copy || hold.copy->size_bytes() != bytes || hold.is_copy_cuda != is_cuda) {
    hold.copy.emplace(is_cuda ? stream_.device() : Device::open("cpu"), bytes, Memory::device);
    hold.is_copy_cuda = is_cuda;
  }
  void* pixels = is_cuda ? hold.copy->on(stream_, Access::write) : hold.copy->host();
  const ImageView target(pixels, view.size(), view.format(), pitch, hold.copy->memory());
  is_cuda ? copy(view, target, stream_) : copy_rows(view, target);
  return target;
}

Owned<GstBuffer> BufferWrapper::make_buffer(HoldPointer hold, const ImageView& view) {
  const std::size_t bytes = view.pitch() * view.height();
  const auto release = [](void* owner) { Return()(static_cast<Hold*>(owner)); };
  GstVideoInfo layout;
  gst_video_info_init(&layout);
  const bool is_video = format_.video != GST_VIDEO_FORMAT_UNKNOWN;
  if (is_video) gst_video_info_set_format(&layout, format_.video, view.width(), view.height());
  layout.stride[0] = static_cast<int>(view.pitch());
  layout.size = bytes;

  if (format_.is_cuda) stream_.synchronize();
  GstMemory* memory = format_.is_cuda
                          ? cuda_->wrap(layout, view.data(), hold.get(), release)
                          : gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, view.data(), bytes, 0,
                                                   bytes, hold.get(), release);
  if (memory == nullptr) throw DeviceError("GStreamer could not wrap an image as CUDA memory.");
  std::ignore = hold.release();  // NOLINT(bugprone-unused-return-value): the memory owns it now.
  Owned<GstBuffer> buffer(gst_buffer_new());
  gst_buffer_append_memory(buffer.get(), memory);
  if (is_video && (format_.is_cuda || view.pitch() != format_.default_pitch)) {
    gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, format_.video,
                                   view.width(), view.height(), 1, layout.offset, layout.stride);
  }
  return buffer;
}

void copy_rows(const ImageView& from, const ImageView& to) {
  for (int y = 0; y < from.height(); ++y) std::memcpy(to.row(y), from.row(y), from.row_bytes());
}

}  // namespace cugrab::plugin
