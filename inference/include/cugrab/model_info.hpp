#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "cugrab/arrays.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab {

/// Describes an ONNX model.
struct ModelInfo {
  /// These describe the input and the outputs for one image.
  TensorSpec input{};
  std::vector<ArraySpec> outputs{};
  std::size_t input_count = 1;
  /// If the input's size is dynamic, the shapes are for the size at the export, or else 640x640.
  bool has_dynamic_size = false;
  std::size_t batch = 1;  ///< It is 0 if the batch size is dynamic.
  /// The task, such as "detect" or "pose", and the classes' names come from the model's metadata.
  /// They are empty if it has none.
  std::string task{};
  std::map<int, std::string> classes{};
};

/// Loads a model on the CPU and runs it once, to learn its shapes. Throws `InputError` where
/// `Model`'s constructor would. It is safe from any thread.
[[nodiscard]] ModelInfo describe_model(const std::filesystem::path& path);

}  // namespace cugrab
