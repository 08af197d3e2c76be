#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "cugrab/internal/immovable.hpp"
#include "output_name.hpp"
#include "stages/chain.hpp"

namespace cugrab::app {

/// To a file, or to standard output. False if that is a pipe whose reader has gone.
[[nodiscard]] bool save_result(const OutputName& name, std::uint64_t number, const Result& result);

/// Encodes and writes results on threads of its own, from a fixed set of images.
class SaveQueue : detail::Immovable {
 public:
  /// Sets aside results of the kind that `chain` makes.
  SaveQueue(OutputName name, const Chain& chain);
  ~SaveQueue();

  /// Trades `result` for a free image and queues it. When there is none, either waits or leaves
  /// `result` alone and counts it as unsaved. Allocates nothing.
  void submit(Result& result, std::uint64_t number, bool wait);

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

  OutputName name_;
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
