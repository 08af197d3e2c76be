#pragma once

#include <exception>
#include <mutex>
#include <optional>

#include "cugrab/internal/model_session.hpp"

namespace cugrab::detail {

/// Enqueues a copy between two addresses that the stream's device can access.
void copy_bytes(Stream& stream, void* from, void* to, std::size_t bytes);

/// Device memory for the inputs and the outputs of a batch. Destroying it waits for its stream.
struct BatchMemory {
  std::vector<Buffer> buffers;
  ModelInputs in{};
  void* out = nullptr;
  /// This CUDA graph replays a run in this memory, until the model runs at another batch size.
  std::shared_ptr<void> replay{};
  std::size_t replay_epoch = 0;
};

/// Enqueues a session's runs on a stream, whether its provider computes on the GPU or the CPU.
class ModelRunner : Immovable {
 public:
  /// Loads the model with the first permitted provider that works.
  ModelRunner(Stream stream, const std::filesystem::path& path, const ModelOptions& options);
  ~ModelRunner();

  [[nodiscard]] Stream& stream() noexcept { return stream_; }
  [[nodiscard]] const TensorSpec& input() const noexcept { return session_->input; }
  [[nodiscard]] std::size_t input_count() const noexcept { return session_->input_count; }
  /// Returns 0 if the batch size is dynamic.
  [[nodiscard]] std::size_t fixed_batch() const noexcept { return session_->fixed_batch; }
  [[nodiscard]] bool has_open_size() const noexcept { return session_->has_open_size; }
  [[nodiscard]] std::size_t prediction_bytes() const noexcept { return offsets_.back(); }
  /// Returns the file's name, in quotation marks.
  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] const std::vector<ArraySpec>& outputs() const noexcept { return session_->outputs; }
  [[nodiscard]] const std::shared_ptr<const ModelMetadata>& metadata() const noexcept {
    return session_->metadata;
  }
  [[nodiscard]] Provider provider() const noexcept { return provider_; }
  [[nodiscard]] const std::string& description() const noexcept { return description_; }

  /// Enqueues a run in the order of the stream `caller`. The device must be able to access `in` and
  /// `out`. The run sets `failure`, which must live as long as `out`.
  void enqueue(const ModelInputs& in, void* out, std::exception_ptr& failure, Stream& caller);
  /// Gives `to` the value that an enqueued run gives `from`, in the order of `stream`.
  void copy_failure(const std::exception_ptr& from, std::exception_ptr& to, Stream& stream) const;

  [[nodiscard]] std::optional<std::string> find_batch_obstacle();
  /// Allocates all that batches of up to `size` images need. `last_user` is the stream that reads
  /// their outputs.
  [[nodiscard]] BatchMemory allocate_batch(std::size_t size, Stream& last_user);
  /// Runs a batch, so that the provider chooses its kernels, and then tries to record the run as a
  /// CUDA graph, which spares most of the time that launching takes. Returns whether it could.
  bool prepare_replay(BatchMemory& batch, std::size_t size);
  /// Enqueues a run on the model's own stream.
  void enqueue_batch(const BatchMemory& batch, std::size_t size, std::exception_ptr& failure);
  /// Enqueues the copy of one image's outputs, from a batch that ran at `size` to a prediction.
  void copy_result(const BatchMemory& batch, std::size_t size, std::size_t slot, void* out,
                   Stream& stream) const;

 private:
  void open(const std::filesystem::path& path, const ModelOptions& options);
  void reserve_staging(std::size_t size);
  void enqueue_run(const ModelInputs& in, void* out, std::size_t size, std::exception_ptr& failure);
  [[nodiscard]] std::exception_ptr run(const ModelInputs& in, void* out, std::size_t size) noexcept;

  Stream stream_;
  std::string name_;
  std::string description_;
  Provider provider_ = Provider::cpu;
  std::unique_ptr<ModelSession> session_;
  std::vector<std::size_t> offsets_;
  /// These are host copies of the inputs and then of the outputs, for a GPU stream whose model uses
  /// the CPU provider.
  std::vector<Buffer> staging_;
  /// A single image runs in this batch if the batch size is fixed above 1.
  std::optional<BatchMemory> padded_;
  std::size_t run_size_ = 0;
  std::size_t epoch_ = 0;  ///< It counts the changes of the batch size.
  std::mutex mutex_;
};

}  // namespace cugrab::detail
