#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "cugrab/results.hpp"

namespace cugrab::python {

/// Python keeps results for as long as it likes, so each call gets its own. Those that come back
/// serve again once the streams that read them have passed. Safe to use from any thread.
class ResultPool : public std::enable_shared_from_this<ResultPool> {
 public:
  ResultPool(Device device, std::vector<OutputInfo> outputs)
      : device_(std::move(device)), outputs_(std::move(outputs)) {}

  [[nodiscard]] const std::vector<OutputInfo>& outputs() const noexcept { return outputs_; }

  /// Waits if the GPU is several calls behind.
  [[nodiscard]] std::shared_ptr<Results> take();

 private:
  [[nodiscard]] std::unique_ptr<Results> take_returned();
  void give_back(std::unique_ptr<Results> results) noexcept;

  Device device_;
  std::vector<OutputInfo> outputs_;
  std::mutex mutex_;
  std::deque<std::unique_ptr<Results>> returned_;
};

}  // namespace cugrab::python
