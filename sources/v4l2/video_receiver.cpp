#include "video_receiver.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab::detail {
namespace {

std::optional<std::chrono::nanoseconds> period_of(const VideoSettings& settings) {
  const double hz = settings.rate_hz().value_or(0);
  return hz > 0 ? std::optional(from_seconds(1 / hz)) : std::nullopt;
}

/// `from` and `to` may be the same.
void shift_samples(const std::uint8_t* from, std::uint8_t* to, std::size_t bytes,
                   const VideoLayout& layout) {
  // This clears each sample's upper bits, and the bits that the shift brings from its neighbour.
  const auto mask =
      static_cast<std::uint64_t>(max_sample(layout.image.format)) * 0x0001000100010001;
  const auto shift = [&](std::size_t at, std::size_t count) {
    std::uint64_t samples = 0;
    std::memcpy(&samples, from + at, count);
    samples = samples >> layout.cpu_shift & mask;
    std::memcpy(to + at, &samples, count);
  };
  std::size_t at = 0;
  for (; at + sizeof mask <= bytes; at += sizeof mask) shift(at, sizeof mask);
  shift(at, bytes - at);
}

}  // namespace

VideoReceiver::VideoReceiver(VideoDevice& device, const ReceiverRequest& request)
    : device_(device),
      layout_(device.settings.layout()),
      flow_sets_(request.flow_sets),
      first_flows_(request.first_flows),
      on_arrival_(request.on_arrival),
      numbering_(period_of(device.settings), device.settings.is_tegra()),
      free_(flow_sets_.size()),
      filled_(flow_sets_.size()) {
  const std::vector<FlowInfo> needs = layout_.needs().flows;
  if (needs.size() != flow_sets_.front().size() || needs[0].size_bytes != request.payload_bytes) {
    throw InputError("another program has just changed the camera's format. Close that program.");
  }
  if (layout_.video->is_jpeg()) {
    decoder_.emplace(first_flows_.front()->device(), layout_.driver.planes[0].size_bytes);
  }
  method_ = device.set_up_queue(layout_, flow_sets_);
  is_direct_ = method_ != CaptureMethod::copy;
  if (decoder_)
    method_ = decoder_->has_gpu() ? CaptureMethod::gpu_decode : CaptureMethod::cpu_decode;
  slots_.resize(device.queue.slots());
  device.receiver = this;
}

VideoReceiver::~VideoReceiver() {
  const std::lock_guard lock(device_.mutex);
  stop();
  // A pool that is made of the driver's buffers may serve the next run too.
  if (method_ != CaptureMethod::driver_buffers) static_cast<void>(device_.queue.release());
  device_.receiver = nullptr;
}

void VideoReceiver::start() {
  if (thread_.joinable()) return;
  check_driver(give_to_driver(), "take a buffer");
  check_driver(device_.queue.start(), "start");
  is_stopping_ = false;
  thread_ = std::thread([this] { run(); });
}

void VideoReceiver::stop() noexcept {
  is_stopping_ = true;
  device_.node->wake();
  if (thread_.joinable()) thread_.join();
  device_.queue.stop();
  const std::lock_guard lock(mutex_);
  for (std::optional<std::size_t>& slot : slots_) {
    if (slot && is_direct_) free_.add(*slot);
    slot.reset();
  }
  queued_ = 0;
}

void VideoReceiver::throw_if_failed() const {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

void VideoReceiver::push(std::size_t flow_set) noexcept {
  {
    const std::lock_guard lock(mutex_);
    free_.add(flow_set);
  }
  if (is_direct_) device_.node->wake();
}

std::optional<Received> VideoReceiver::pop() noexcept {
  const std::lock_guard lock(mutex_);
  return filled_.take();
}

std::optional<std::size_t> VideoReceiver::take_free() {
  const std::lock_guard lock(mutex_);
  return free_.take();
}

int VideoReceiver::give_to_driver() noexcept {
  while (queued_ < slots_.size()) {
    const std::optional<std::size_t> flow_set = is_direct_ ? take_free() : 0;
    if (!flow_set) break;
    // The driver keeps a slot's pages pinned for as long as the slot's address stays the same.
    auto slot = slots_.begin() + static_cast<std::ptrdiff_t>(*flow_set % slots_.size());
    if (*slot) slot = std::find(slots_.begin(), slots_.end(), std::nullopt);
    *slot = flow_set;
    ++queued_;
    const int error = device_.queue.enqueue(slot - slots_.begin(), flow_sets_[*flow_set]);
    if (error != 0) return error;
  }
  return 0;
}

void VideoReceiver::run() noexcept {
  try {
    for (bool had_no_buffer = false; !is_stopping_;) {
      DequeuedBuffer buffer;
      int error = give_to_driver();
      if (error == 0) {
        device_.node->wait(queued_ > 0);
        error = device_.queue.dequeue(buffer);
      }
      if (error == EAGAIN) continue;
      // A queue that has failed works again only once it has been set up anew, as after unplugging.
      if (error != 0 || !slots_[buffer.slot]) {
        device_.has_failed = true;
        return;
      }
      is_filling_ = true;
      receive(buffer, had_no_buffer);
      is_filling_ = false;
      had_no_buffer = queued_ == 0;
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    is_filling_ = false;
  }
}

void VideoReceiver::receive(const DequeuedBuffer& buffer, bool had_no_buffer) {
  const Clock::time_point arrival = Clock::now();
  const std::optional<std::size_t> own = std::exchange(slots_[buffer.slot], std::nullopt);
  --queued_;
  const auto [id, follows_gap] = numbering_.add(buffer.sequence, buffer.time, had_no_buffer);
  has_hidden_gap_ = has_hidden_gap_ || follows_gap;
  // A frame that finds no free flow set is lost, which the next frame's id shows.
  const std::optional<std::size_t> flow_set = is_direct_ ? own : take_free();
  if (!flow_set) return;

  Received received{*flow_set,
                    {id, buffer.time - device_.clock_offset},
                    arrival,
                    std::exchange(has_hidden_gap_, false)};
  DequeuedBuffer filled = buffer;
  received.report.whole = !buffer.is_damaged && fill(filled, *flow_set);
  if (received.report.whole) layout_.describe(filled.planes, received.report);
  if (received.follows_uncounted_gap) device_.has_unreported_gap = true;
  {
    const std::lock_guard lock(mutex_);
    filled_.add(received);
  }
  on_arrival_();
}

/// Does what is left to do for the flow set to hold the frame, and says in `buffer` where the
/// frame then lies. Returns false if the frame is damaged.
bool VideoReceiver::fill(DequeuedBuffer& buffer, std::size_t flow_set) {
  for (std::size_t i = 0; i < layout_.driver.plane_count; ++i) {
    Extent& extent = buffer.planes[i];
    std::uint8_t* to = flow_sets_[flow_set][i];
    const void* plane = is_direct_ ? to : device_.queue.mapped()[buffer.slot][i].data.get();
    const std::uint8_t* from = static_cast<const std::uint8_t*>(plane) + extent.offset;
    if (decoder_) {
      const MjpegDecoder::Result result =
          decoder_->decode(from, extent.bytes, *first_flows_[flow_set], layout_.image.size);
      if (result == MjpegDecoder::Result::damaged) return false;
      const bool used_gpu = result == MjpegDecoder::Result::by_gpu;
      method_ = used_gpu ? CaptureMethod::gpu_decode : CaptureMethod::cpu_decode;
      extent = {0, 0, dense_bytes(layout_.image)};
      return true;
    }
    if (layout_.cpu_shift > 0) {
      shift_samples(from, to + extent.offset, extent.bytes, layout_);
    } else if (!is_direct_) {
      std::memcpy(to + extent.offset, from, extent.bytes);
    }
  }
  return true;
}

}  // namespace cugrab::detail
