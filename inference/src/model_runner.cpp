#include "cugrab/internal/model_runner.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "cugrab/internal/stream_state.hpp"
#include "run_capture.hpp"

#if CUGRAB_HAS_CUDA
#include "cugrab/internal/cuda_call.hpp"
#endif

namespace cugrab::detail {
namespace {

const char* title(Provider provider) {
  constexpr std::array titles{"", "CUDA", "TensorRT", "CPU"};
  return titles.at(static_cast<std::size_t>(provider));
}

std::vector<Provider> candidates(Provider wanted, const Device& device) {
  if (device.is_gpu() && wanted == Provider::automatic) {
    return {Provider::cuda, Provider::tensorrt, Provider::cpu};
  }
  if (device.is_gpu()) return {wanted};
  if (wanted == Provider::automatic || wanted == Provider::cpu) return {Provider::cpu};
  throw InputError(fmt::format("the {} provider needs a GPU, and the device is {}.", title(wanted),
                               device.info().id));
}

/// Runs `work`, and then restores the thread's current CUDA device, which the GPU providers change.
template <class Work>
void on_its_gpu([[maybe_unused]] const Stream& stream, const Work& work) {
#if CUGRAB_HAS_CUDA
  std::optional<CurrentDevice> current;
  if (stream.device().is_gpu()) current.emplace(stream);
#endif
  work();
}

}  // namespace

void copy_bytes(Stream& stream, void* from, void* to, std::size_t bytes) {
  Internals::backend(stream.device())
      ->copy_rows(Internals::state(stream)->handle.get(), {from, bytes}, {to, bytes});
}

ModelRunner::ModelRunner(Stream stream, const std::filesystem::path& path,
                         const ModelOptions& options)
    : stream_(std::move(stream)), name_(InputFile(path).quoted_name()) {
  require_onnx_runtime();
  on_its_gpu(stream_, [&] { open(path, options); });
  offsets_ = array_offsets(outputs());
  reserve_staging(1);
  if (fixed_batch() > 1) padded_ = allocate_batch(fixed_batch(), stream_);
}

ModelRunner::~ModelRunner() {
  try {
    stream_.synchronize();
  } catch (const Error&) {
    // A failed stream runs nothing more, so it is safe to destroy the session.
  }
}

void ModelRunner::open(const std::filesystem::path& path, const ModelOptions& options) {
  const std::vector<Provider> providers = candidates(options.provider, stream_.device());
  std::string passed_over;
  for (const Provider provider : providers) {
    try {
      session_ = open_session(path, options, provider, stream_);
    } catch (const InputError& error) {
      if (provider == providers.back()) {
        throw InputError(fmt::format("the {} provider cannot load the model {}: {}",
                                     title(provider), name_, error.what()));
      }
      if (!passed_over.empty()) continue;
      passed_over = fmt::format(" Not on {}: {}", title(provider), error.what());
      continue;
    }
    provider_ = provider;
    description_ = fmt::format("{} runs on ONNX Runtime's {} provider.{}", name_, title(provider),
                               passed_over);
    return;
  }
}

void ModelRunner::reserve_staging(std::size_t size) {
  const Device& device = stream_.device();
  if (!device.is_gpu() || provider_ != Provider::cpu) return;
  if (!staging_.empty() && staging_.back().size_bytes() >= size * prediction_bytes()) return;
  std::vector<Buffer> larger;
  while (larger.size() < input_count()) {
    larger.emplace_back(device, size * input().size_bytes(), Memory::mapped);
  }
  larger.emplace_back(device, size * prediction_bytes(), Memory::mapped);
  stream_.synchronize();
  staging_ = std::move(larger);
}

std::optional<std::string> ModelRunner::find_batch_obstacle() {
  const std::lock_guard lock(mutex_);
  run_size_ = 0;
  std::optional<std::string> obstacle;
  on_its_gpu(stream_, [&] { obstacle = session_->find_batch_obstacle(); });
  return obstacle;
}

BatchMemory ModelRunner::allocate_batch(std::size_t size, Stream& last_user) {
  const std::lock_guard lock(mutex_);
  reserve_staging(size);
  BatchMemory batch;
  const auto add = [&](std::size_t bytes) {
    return batch.buffers.emplace_back(stream_.device(), size * bytes, Memory::device).on(last_user);
  };
  for (std::size_t i = 0; i < input_count(); ++i) batch.in.at(i) = add(input().size_bytes());
  batch.out = add(prediction_bytes());
  return batch;
}

void ModelRunner::enqueue(const ModelInputs& in, void* out, std::exception_ptr& failure,
                          Stream& caller) {
  const std::lock_guard lock(mutex_);
  const bool is_other = &caller != &stream_;
  if (is_other) stream_.wait(caller);
  if (padded_) {
    for (std::size_t i = 0; i < input_count(); ++i) {
      copy_bytes(stream_, in.at(i), padded_->in.at(i), input().size_bytes());
    }
    enqueue_run(padded_->in, padded_->out, fixed_batch(), failure);
    copy_result(*padded_, fixed_batch(), 0, out, stream_);
  } else {
    enqueue_run(in, out, 1, failure);
  }
  if (is_other) caller.wait(stream_);
}

bool ModelRunner::prepare_replay(BatchMemory& batch, std::size_t size) {
  const std::lock_guard lock(mutex_);
  batch.replay = nullptr;
  if (provider_ == Provider::cpu) return false;
  // The provider settles where its intermediate results lie only in its second run.
  std::exception_ptr failure;
  for (int i = 0; i < 2; ++i) enqueue_run(batch.in, batch.out, size, failure);
  stream_.synchronize();
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    if (failure || provider_ != Provider::cuda) return false;
    on_its_gpu(stream_, [&] {
      batch.replay = capture_run(stream_, [&] { return !run(batch.in, batch.out, size); });
    });
    batch.replay_epoch = epoch_;
    // This run takes any error that a refused capture has left in the provider's CUDA runtime.
    if (!batch.replay) enqueue_run(batch.in, batch.out, size, failure);
    stream_.synchronize();
  }
  return batch.replay != nullptr;
}

void ModelRunner::enqueue_batch(const BatchMemory& batch, std::size_t size,
                                std::exception_ptr& failure) {
  const std::lock_guard lock(mutex_);
  if constexpr (CUGRAB_HAS_CUDA != 0) {
    if (batch.replay && batch.replay_epoch == epoch_ && size == run_size_) {
      failure = nullptr;
      return on_its_gpu(stream_, [&] { replay_run(batch.replay.get(), stream_); });
    }
  }
  enqueue_run(batch.in, batch.out, size, failure);
}

void ModelRunner::copy_result(const BatchMemory& batch, std::size_t size, std::size_t slot,
                              void* out, Stream& stream) const {
  for (std::size_t i = 0; i < outputs().size(); ++i) {
    const std::size_t bytes = outputs()[i].size_bytes();
    copy_bytes(stream, static_cast<std::byte*>(batch.out) + size * offsets_[i] + slot * bytes,
               static_cast<std::byte*>(out) + offsets_[i], bytes);
  }
}

void ModelRunner::copy_failure(const std::exception_ptr& from, std::exception_ptr& to,
                               Stream& stream) const {
  if (provider_ == Provider::cpu) {
    detail::enqueue(stream, [from = &from, to = &to] { *to = *from; });
  } else {
    to = from;
  }
}

void ModelRunner::enqueue_run(const ModelInputs& in, void* out, std::size_t size,
                              std::exception_ptr& failure) {
  if (std::exchange(run_size_, size) != size) ++epoch_;
  if (provider_ != Provider::cpu) return on_its_gpu(stream_, [&] { failure = run(in, out, size); });
  // Only this stream touches the staging buffers, so its order is enough to protect them.
  const bool is_staged = !staging_.empty();
  ModelInputs near_in = in;
  for (std::size_t i = 0; is_staged && i < input_count(); ++i) {
    near_in.at(i) = staging_[i].host();
    copy_bytes(stream_, in.at(i), near_in.at(i), size * input().size_bytes());
  }
  void* near_out = is_staged ? staging_.back().host() : out;
  detail::enqueue(stream_, [this, near_in, near_out, size, outcome = &failure] {
    *outcome = run(near_in, near_out, size);
  });
  if (is_staged) copy_bytes(stream_, near_out, out, size * prediction_bytes());
}

std::exception_ptr ModelRunner::run(const ModelInputs& in, void* out, std::size_t size) noexcept {
  try {
    session_->run(in, out, size);
    return nullptr;
  } catch (const std::exception& error) {
    return std::make_exception_ptr(
        Error(fmt::format("the model {} failed: {}", name_, error.what())));
  }
}

}  // namespace cugrab::detail
