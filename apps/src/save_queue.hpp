#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <variant>
#include <vector>

#include "cugrab/internal/immovable.hpp"
#include "cugrab/results.hpp"
#include "output_name.hpp"

namespace cugrab::app {

using Result = std::variant<Image, Tensor>;

[[nodiscard]] Result make_result(const Device& device, const OutputInfo& output);

/// To a file, or to standard output. False if that is a pipe whose reader has gone.
[[nodiscard]] bool save_result(const OutputName& name, std::uint64_t number, const Result& result);

/// Encodes and writes results on threads of its own, from a fixed set of images.
class SaveQueue : detail::Immovable {
 public:
  /// Sets aside results like `output`.
  SaveQueue(OutputName name, const Device& device, const OutputInfo& output);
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
