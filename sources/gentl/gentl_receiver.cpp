#include "gentl_receiver.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "handover_queue.hpp"
#include "producer_numbering.hpp"
#include "wait_turns.hpp"

namespace cugrab::detail::gentl {
namespace {

/// This limit matters only to a producer that misses an interruption.
constexpr std::chrono::milliseconds longest_wait(250);

class GentlReceiver final : public Receiver {
 public:
  GentlReceiver(DataStream& stream, const std::vector<std::size_t>& sizes, CameraFacts facts,
                const ReceiverRequest& request, std::atomic<PixelFormat>& first_format)
      : stream_(stream),
        api_(stream.api()),
        progress_(request.progress),
        first_format_(&first_format),
        buffers_(stream, request.flow_sets, sizes),
        slots_(request.flow_sets.size()),
        filled_(slots_.size()),
        turns_(request.options.queue == Queue::ordered && !request.options.realtime),
        reader_(stream, std::move(facts), sizes.size()),
        numbering_(stream.camera().link() == "GEV") {
    stream.forget_failure();
    stream.camera().require(api_.register_event(stream.handle(), new_buffer_event, &event_),
                            "offer its frames");
    thread_ = std::thread([this] { run(); });
  }

  ~GentlReceiver() override {
    turns_.close();
    api_.interrupt_wait(event_);
    turns_.await_consumer();
    thread_.join();
    stream_.stop();
    api_.unregister_event(stream_.handle(), new_buffer_event);
  }

  void push(std::size_t flow_set) noexcept override {
    Slot& slot = slots_[flow_set];
    slot.underruns = stream_.underruns().value_or(0);
    slot.is_queued = true;
    const Status status = api_.queue(stream_.handle(), buffers_[flow_set].handle);
    if (status != Status::ok) stream_.note_failure(status, "take a buffer back");
  }

  std::optional<Received> pop() noexcept override { return filled_.pop(); }

  bool try_begin_wait(bool is_idle) noexcept override {
    return turns_.try_begin_consumer_turn(is_idle);
  }

  void wait_on_this_thread(Clock::duration limit) noexcept override {
    const auto rounded = std::chrono::ceil<std::chrono::milliseconds>(limit);
    turns_.end_consumer_turn(receive(std::clamp(rounded, {}, longest_wait)));
  }

  void end_waits() noexcept override {
    if (turns_.exclude_consumers()) api_.interrupt_wait(event_);
  }

  bool review() noexcept override {
    turns_.review();
    return false;
  }

  bool has_turned_frames_away(bool pool_was_full) noexcept override {
    // A producer may offer the count and never raise it.
    const std::uint64_t underruns = stream_.underruns().value_or(0);
    return underruns > 0 ? underruns > gaps_ : pool_was_full;
  }

 private:
  struct Slot {
    std::atomic<bool> is_queued{false};
    std::uint64_t underruns = 0;  ///< This is the stream's count when the buffer was queued.
    ChunkStore chunks;
  };

  void run() noexcept {
    while (turns_.await_thread_turn()) {
      if (!receive(longest_wait)) continue;
      turns_.on_thread_took_frame();
      progress_.on_finished();
    }
  }

  /// Returns whether a frame has come within `limit`.
  bool receive(std::chrono::milliseconds limit) noexcept {
    NewBuffer event;
    std::size_t size = sizeof event;
    const Status status = api_.wait_for_event(event_, &event, &size, limit.count());
    if (status == Status::ok) return take(event.buffer);
    if (status == Status::aborted || status == Status::no_data) {
      std::this_thread::sleep_for(std::min(limit, std::chrono::milliseconds(1)));
    } else if (status != Status::timeout) {
      stream_.note_failure(status, "deliver a frame");
      turns_.close();
    }
    return false;
  }

  /// Ignores a buffer that the producer does not hold. Buffers mostly return in the order of the
  /// pool, so the search starts after the last one.
  bool take(Handle buffer) noexcept {
    for (std::size_t tried = 0; tried < slots_.size(); ++tried) {
      last_index_ = (last_index_ + 1) % slots_.size();
      if (buffers_[last_index_].handle == buffer && slots_[last_index_].is_queued.exchange(false)) {
        describe(last_index_);
        return true;
      }
    }
    return false;
  }

  void describe(std::size_t index) noexcept {
    const Clock::time_point arrival = Clock::now();
    PayloadReport report = reader_.read(buffers_[index], slots_[index].chunks);
    // A damaged frame may lack the packet that carries its id.
    if (!report.whole && has_ids_ && report.id.value_or(0) == 0) {
      report.id.reset();
    } else {
      has_ids_ = report.id.value_or(0) != 0;
      report.id = numbering_.next(report.id, slots_[index].underruns);
      gaps_ = numbering_.gaps();
    }
    if (report.whole && report.part_count == 1 && first_format_ != nullptr) {
      *std::exchange(first_format_, nullptr) = report.parts.front().format;
    }
    filled_.push({index, report, arrival});
  }

  DataStream& stream_;
  const Api& api_;
  ProgressListener& progress_;
  std::atomic<PixelFormat>* first_format_;  ///< It is null once the format is stored.
  AnnouncedBuffers buffers_;
  std::vector<Slot> slots_;
  HandoverQueue<Received> filled_;
  std::atomic<std::uint64_t> gaps_{0};
  WaitTurns turns_;
  Handle event_ = nullptr;

  // Only the thread whose turn it is uses these.
  BufferReader reader_;
  ProducerNumbering numbering_;
  bool has_ids_ = false;
  std::size_t last_index_ = 0;

  std::thread thread_;
};

}  // namespace

std::unique_ptr<Receiver> make_gentl_receiver(DataStream& stream,
                                              const std::vector<std::size_t>& sizes,
                                              CameraFacts facts, const ReceiverRequest& request,
                                              std::atomic<PixelFormat>& first_format) {
  return std::make_unique<GentlReceiver>(stream, sizes, std::move(facts), request, first_format);
}

}  // namespace cugrab::detail::gentl
