#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "cugrab/event.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/model_runner.hpp"

namespace cugrab::detail {

/// One pipeline's use of a model. The batcher's lock guards it.
struct BatchMember {
  std::size_t limit = 1;
  Clock::duration deadline{};
  /// This thread sent the member's latest frame, and is taken to send its next frame too.
  std::thread::id thread = std::this_thread::get_id();
  int missed_deadlines = 0;
};

/// Follows one frame whose run may be enqueued later, together with other pipelines' frames.
struct ModelTicket {
  explicit ModelTicket(const Device& device) : event(device) {}

  /// The ticket's owner sets this from the frame's start until it has awaited the run.
  bool is_pending = false;

  const BatchMember* member = nullptr;
  void* in = nullptr;
  void* out = nullptr;  ///< This is null if the frame failed before its tensor was written.
  std::exception_ptr* failure = nullptr;
  Event event;  ///< It follows the work that writes the tensor.
  bool is_written = false;
  std::thread::id waiter{};
  /// The run has been enqueued once this is set. The event follows the frame's outputs.
  const Event* done = nullptr;
  std::exception_ptr launch_failure{};
};

/// Gathers the frames of the pipelines that share a model, and enqueues each batch from a thread of
/// its own. A batch is due when it is full, when nobody else can be expected to add a frame, or
/// when its deadline has passed. All calls are thread-safe.
class Batcher : Immovable {
 public:
  explicit Batcher(ModelRunner& model) : model_(model) {}
  ~Batcher();

  /// Adds a member. The second member has the model tried on a batch, and starts the thread.
  void join(BatchMember& member);
  /// The member's tickets must have been awaited.
  void leave(const BatchMember& member) noexcept;
  /// Has a GPU provider prepare for full batches, which can take a second. Call it before the
  /// cameras start, because no thread may synchronize the whole GPU while a graph is recorded.
  void warm_up();
  /// Says for people how the frames run.
  [[nodiscard]] std::string describe();

  /// Returns the slot for a frame's tensor, which `stream` may write from now on. Call `commit`
  /// next, because the batch cannot run until then. Returns null if the frame should run alone.
  /// `blocks` says that the caller will await the frame before it starts another.
  [[nodiscard]] void* claim(BatchMember& member, ModelTicket& ticket, Stream& stream, bool blocks);
  void commit(ModelTicket& ticket) noexcept;
  /// Blocks until the frame's batch has been enqueued.
  void await(ModelTicket& ticket) noexcept;

 private:
  struct Batch {
    explicit Batch(const Device& device) : done(device) {}

    std::vector<ModelTicket*> tickets{};
    Clock::time_point deadline{};
    std::exception_ptr failure{};
    Event done;
    BatchMemory memory{};
  };

  [[nodiscard]] Batch& batch(std::size_t number) { return batches_[number % batches_.size()]; }
  [[nodiscard]] std::size_t wanted_capacity() const;
  void make_room(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] bool runs_alone(const BatchMember& member, bool blocks);
  [[nodiscard]] bool expects_more(const Batch& open) const;
  void close_when_due(std::unique_lock<std::mutex>& lock);
  [[nodiscard]] std::size_t run_size(std::size_t frames);
  void launch(Batch& closed, std::size_t size);
  void serve();

  ModelRunner& model_;
  std::mutex joining_;  ///< It is taken before `mutex_`.
  std::mutex mutex_;
  std::condition_variable changed_;   ///< The batcher's thread waits for this.
  std::condition_variable launched_;  ///< The members wait for this.
  std::vector<BatchMember*> members_;
  std::optional<std::string> obstacle_;
  std::size_t capacity_ = 1;
  std::size_t allocated_ = 0;
  std::size_t warm_capacity_ = 0;
  std::size_t padded_size_ = 1;
  std::size_t single_runs_ = 0;
  bool is_paused_ = false;
  bool is_ending_ = false;

  /// This stream hands out the results, so that the model's stream can start the next batch.
  std::optional<Stream> results_stream_;
  /// This is a ring, which these two counts index. The batch after the closed batches takes frames.
  std::deque<Batch> batches_;
  std::size_t closed_count_ = 0;
  std::size_t launched_count_ = 0;
  std::thread thread_;
};

}  // namespace cugrab::detail
