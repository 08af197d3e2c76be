#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/prediction.hpp"
#include "cugrab/stream.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab {

namespace detail {
class ModelRunner;
}

/// An execution provider: the part of ONNX Runtime that runs a model on one kind of hardware.
enum class Provider {
  automatic,  ///< On a GPU, chooses the first of CUDA, TensorRT and the CPU that works.
  cuda,
  tensorrt,  ///< Builds an engine on first use, which can take minutes, and caches the engine.
  cpu,
};

/// Returns "auto", "cuda", "tensorrt" or "cpu".
[[nodiscard]] std::string_view to_string(Provider provider);
/// Parses a name that `to_string` returns. Throws `InputError`, which lists the choices, for any
/// other text.
[[nodiscard]] Provider parse_provider(std::string_view name);

/// Sets how a `Model` is loaded.
struct ModelOptions {
  Provider provider = Provider::automatic;
  /// The size of the input, for a model whose input size is dynamic.
  std::optional<Size> size{};
  /// The names of the outputs to keep. An empty list keeps all outputs.
  std::vector<std::string> outputs{};

  // The remaining options apply to a pipeline's `infer` and `detect` stages. A `Model` ignores
  // them.
  /// Pipelines on one device that name the same file, provider, size and outputs share one copy of
  /// the model. Turn this off to give a pipeline its own copy.
  bool share = true;
  /// At most this many frames, from 1 to 256, run as one batch if the model's batch size allows it.
  int batch = 16;
  /// A frame waits at most this long, up to 10 s, for other pipelines' frames to fill its batch.
  std::chrono::microseconds deadline{2000};
};

/// An ONNX model whose input is an image of 1 or 3 channels, in floats, as NCHW or NHWC. It may
/// have a second input of the same shape, as a stereo model does. The shapes of its outputs must
/// not depend on the image's content. The constructor loads the model and runs it once. If the
/// model's batch size is fixed above 1, each run fills the rest of the batch with zeros.
///
/// A model is safe to use from any thread. Its runs execute one after another, so concurrent runs
/// need a model each. The destructor waits for the runs that have been enqueued.
class Model {
 public:
  /// Loads the model, which keeps `stream` and runs on it. The stream may be a borrowed CUDA
  /// stream. Throws `InputError` if the file is not a model of this kind, or if ONNX Runtime or the
  /// chosen provider is missing.
  Model(Stream stream, const std::filesystem::path& path, const ModelOptions& options = {});
  /// Loads the model on a new stream of `device`.
  Model(const Device& device, const std::filesystem::path& path, const ModelOptions& options = {})
      : Model(Stream(device), path, options) {}

  Model(Model&& other) noexcept;
  Model& operator=(Model&& other) noexcept;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  ~Model();

  /// Returns the stream on which the model runs.
  [[nodiscard]] Stream& stream() noexcept;
  /// Describes the tensor that the model takes.
  [[nodiscard]] const TensorSpec& input() const noexcept;
  /// Returns how many such tensors a run takes, which is 1 or 2.
  [[nodiscard]] std::size_t input_count() const noexcept;
  /// Describes the output arrays. Make the model's `Prediction` from this list.
  [[nodiscard]] const std::vector<ArraySpec>& outputs() const noexcept;

  /// Returns the provider in use, which is never `automatic`.
  [[nodiscard]] Provider provider() const noexcept;
  /// Returns a message for people that names the file and the provider, and says why a faster
  /// provider was not used.
  [[nodiscard]] const std::string& description() const noexcept;

  /// Runs the model on `in`, and writes its outputs to `out`. With a stream, the call only enqueues
  /// the run in that stream's order, even with the CPU provider. Events order the model's own
  /// stream against any other stream. Without a stream, the call waits for the run.
  ///
  /// Throws `InputError`, and enqueues nothing, if `in` does not match `input()` or `out` does not
  /// match `outputs()`.
  void operator()(Tensor& in, Prediction& out, OptionalStream stream = {});
  /// Does the same for a model with two inputs, which it takes in the model's order.
  void operator()(Tensor& first, Tensor& second, Prediction& out, OptionalStream stream = {});

 private:
  void run(Tensor& first, Tensor* second, Prediction& out, OptionalStream stream);

  std::unique_ptr<detail::ModelRunner> runner_;
};

}  // namespace cugrab
