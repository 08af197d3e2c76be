#pragma once

#include <atomic>

#include "cugrab/internal/batcher.hpp"

namespace cugrab::detail {

/// A model that the pipelines of a device have in common.
class SharedModel : public ModelRunner {
 public:
  using ModelRunner::ModelRunner;

  [[nodiscard]] Batcher& batcher() noexcept { return batcher_; }
  /// Returns the count of the pipelines' stages that use the model.
  [[nodiscard]] std::atomic<int>& clients() noexcept { return clients_; }

 private:
  std::atomic<int> clients_{0};
  Batcher batcher_{*this};
};

/// Throws `InputError` if the options for batches are out of range.
void require_valid_batching(const ModelOptions& options);

/// Returns the copy that some pipeline already uses for this file and these options, or else loads
/// the model. A file whose content has changed is loaded again.
[[nodiscard]] std::shared_ptr<SharedModel> share_model(const Device& device,
                                                       const std::filesystem::path& path,
                                                       const ModelOptions& options);

}  // namespace cugrab::detail
