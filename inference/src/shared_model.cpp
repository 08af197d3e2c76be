#include "cugrab/internal/shared_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/process_mark.hpp"
#include "onnx_providers.hpp"

namespace cugrab::detail {
namespace {

/// The time is part of the key for the sake of weights in files that the fingerprint leaves out.
using ModelKey = std::tuple<std::filesystem::path, std::filesystem::file_time_type, std::uint64_t,
                            Provider, std::vector<std::string>>;

struct LoadedModel {
  ModelKey key;
  std::optional<Size> size;
  std::weak_ptr<SharedModel> model;
  ProcessMark process{};
};

struct LoadedModels {
  std::mutex mutex;
  std::vector<LoadedModel> all;
};

ModelKey key_of(const std::filesystem::path& path, const ModelOptions& options) {
  const InputFile must_be_readable(path);
  std::error_code is_gone;
  return {std::filesystem::canonical(path, is_gone),
          std::filesystem::last_write_time(path, is_gone), model_fingerprint(path),
          options.provider, options.outputs};
}

}  // namespace

void require_valid_batching(const ModelOptions& options) {
  if (options.batch < 1 || options.batch > max_batch_size) {
    throw InputError(
        fmt::format("a batch has from 1 to {} frames, not {}.", max_batch_size, options.batch));
  }
  if (options.deadline.count() < 0 || options.deadline > std::chrono::seconds(10)) {
    throw InputError("a batch's deadline is from 0 to 10000 ms.");
  }
}

std::shared_ptr<SharedModel> share_model(const Device& device, const std::filesystem::path& path,
                                         const ModelOptions& options) {
  if (!options.share) return std::make_shared<SharedModel>(Stream(device), path, options);
  const ModelKey key = key_of(path, options);
  // The list is never destroyed, because another thread may plan while the program exits.
  static auto& loaded = *new LoadedModels;
  // The lock lasts through the loading, so that pipelines which are planned at once share too.
  const std::lock_guard lock(loaded.mutex);
  const auto is_stale = [](const LoadedModel& entry) {
    return entry.model.expired() || entry.process.is_inherited();
  };
  loaded.all.erase(std::remove_if(loaded.all.begin(), loaded.all.end(), is_stale),
                   loaded.all.end());
  for (const LoadedModel& entry : loaded.all) {
    std::shared_ptr<SharedModel> model = entry.key == key ? entry.model.lock() : nullptr;
    if (!model || model->stream().device() != device) continue;
    if (!model->has_open_size() || entry.size == options.size) return model;
  }
  auto model = std::make_shared<SharedModel>(Stream(device), path, options);
  loaded.all.push_back({key, options.size, model});
  return model;
}

}  // namespace cugrab::detail
