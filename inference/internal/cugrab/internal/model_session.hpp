#pragma once

#include <array>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/model_metadata.hpp"
#include "cugrab/model.hpp"

namespace cugrab::detail {

constexpr int max_batch_size = 256;

/// The addresses of a model's inputs. The second is null unless the model takes a pair.
using ModelInputs = std::array<void*, 2>;

/// A model that has been loaded with one provider.
class ModelSession : Immovable {
 public:
  virtual ~ModelSession() = default;

  /// Runs the model on a batch of `size` images, which lie one after another. Each output starts at
  /// `size` times its offset in a `Prediction`. The CPU provider takes host memory and returns when
  /// the run is done. The other providers take GPU memory and only enqueue the run.
  virtual void run(const ModelInputs& in, void* out, std::size_t size) = 0;
  /// Runs trial batches, and returns why the images of a batch do not get results of their own. It
  /// returns nothing if they do.
  [[nodiscard]] virtual std::optional<std::string> find_batch_obstacle() = 0;

  std::size_t input_count = 1;
  std::size_t fixed_batch = 1;  ///< This is 0 if the batch size is dynamic.
  bool has_open_size = false;
  // These describe the input and the outputs of one image.
  TensorSpec input;
  std::vector<ArraySpec> outputs;
  std::shared_ptr<const ModelMetadata> metadata;
};

/// Throws `InputError`, which says how to install ONNX Runtime, if the runtime cannot be loaded.
void require_onnx_runtime();

/// Loads a model. Throws `InputError` if the provider is missing or cannot load the model.
[[nodiscard]] std::unique_ptr<ModelSession> open_session(const std::filesystem::path& path,
                                                         const ModelOptions& options,
                                                         Provider provider, const Stream& stream);

}  // namespace cugrab::detail
