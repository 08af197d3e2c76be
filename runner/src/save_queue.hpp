#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "cugrab/internal/immovable.hpp"
#include "cugrab/result_pool.hpp"
#include "cugrab/run_report.hpp"
#include "result_writer.hpp"

namespace cugrab::detail {

/// Holds results until threads of its own have encoded and written them.
class SaveQueue : Immovable {
 public:
  struct Item {
    ResultLease results;
    FrameLabel label{};
    std::chrono::nanoseconds time{0};  ///< Only a video uses the time.
  };

  SaveQueue() = default;
  ~SaveQueue() { join(); }

  /// Returns how many results of this pipeline a queue holds, including those being written.
  [[nodiscard]] static std::size_t limit_for(const Pipeline& pipeline);

  /// Sets the limit, and starts the threads on the first call. The writer must outlive the queue.
  void prepare(ResultWriter& writer, std::size_t limit);
  /// When the queue is full, this either waits or counts the frame as unsaved. It allocates
  /// nothing.
  void submit(Item item, bool wait);
  /// Writes what is queued, and then throws the first failure.
  void finish();

  void set_encoder(const EncoderChoice& encoder);
  /// Returns the counts and the status, without a pattern. It is safe from any thread.
  [[nodiscard]] FileReport report();

 private:
  static constexpr std::size_t max_limit = 32;

  void work(ResultWriter& writer);
  void join() noexcept;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<Item, max_limit> ring_;
  std::size_t oldest_ = 0;
  std::size_t queued_ = 0;
  std::size_t being_written_ = 0;
  std::size_t limit_ = 0;
  bool is_finishing_ = false;
  std::exception_ptr failure_;
  FileReport report_;
  std::vector<std::thread> workers_;
};

}  // namespace cugrab::detail
