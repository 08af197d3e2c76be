#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "cugrab/internal/immovable.hpp"
#include "result_writer.hpp"

namespace cugrab::app {

/// Encodes and writes results on threads of its own, from a fixed set of images.
class SaveQueue : detail::Immovable {
 public:
  /// Sets aside results from `make`. The writer must outlive it.
  SaveQueue(ResultWriter& writer, const std::function<Result()>& make);
  ~SaveQueue();

  /// Has `trade` swap a free result for the new one, and queues that. When none is free, either
  /// waits or counts the frame as unsaved. Allocates nothing.
  void submit(const std::function<void(Result&)>& trade, std::uint64_t number, bool wait);

  /// Whether a write has failed or the reader has gone, so that nothing more will be saved.
  [[nodiscard]] bool is_broken();
  [[nodiscard]] bool reader_has_gone();

  [[nodiscard]] std::uint64_t saved();
  [[nodiscard]] std::uint64_t unsaved();

  /// Writes what is queued, then throws the first failure.
  void finish();

 private:
  struct Item {
    Result result;
    std::uint64_t number = 0;
  };

  void work();
  void join() noexcept;

  ResultWriter& writer_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::list<Item> free_;  // Items move between lists by splicing.
  std::list<Item> queued_;
  bool finishing_ = false;
  bool reader_has_gone_ = false;
  std::exception_ptr failure_;
  std::uint64_t saved_ = 0;
  std::uint64_t unsaved_ = 0;
  std::vector<std::thread> workers_;
};

}  // namespace cugrab::app
