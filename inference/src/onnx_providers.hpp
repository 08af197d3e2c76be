#pragma once

#include "cugrab/model.hpp"
#include "onnx_runtime.hpp"

namespace cugrab::detail {

/// Returns a hash of the model's content, including weights in a file beside it.
[[nodiscard]] std::uint64_t model_fingerprint(const std::filesystem::path& model);

/// Returns options that put a GPU provider's work on `stream`. Throws `InputError` if the provider
/// is missing.
[[nodiscard]] OrtOwner<OrtSessionOptions> session_options(const std::filesystem::path& model,
                                                          Provider provider, const Stream& stream);

/// Describes the memory that the provider computes in.
[[nodiscard]] OrtOwner<OrtMemoryInfo> memory_info(Provider provider, const Device& device);

/// Returns the folder for a model's TensorRT engines. TensorRT's own cache ignores the weights, so
/// the folder is named after the content of the model and of the weight files beside it.
[[nodiscard]] std::filesystem::path engine_folder(const std::filesystem::path& model);

}  // namespace cugrab::detail
