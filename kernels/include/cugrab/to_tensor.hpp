#pragma once

#include <array>
#include <optional>

#include "cugrab/operation.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab {

enum class ChannelOrder { rgb, bgr };

struct TensorOptions {
  TensorLayout layout = TensorLayout::nchw;
  TensorType type = TensorType::f32;
  ChannelOrder order = ChannelOrder::rgb;
  std::optional<double> scale{};  ///< By default, what maps the full range to 0 to 1.
  /// In the tensor's order of channels. Mono uses the first.
  std::array<double, 3> mean{0, 0, 0};
  std::array<double, 3> deviation{1, 1, 1};
};

/// (sample * scale - mean) / deviation. Mono or RGB to a tensor of as many channels, under the
/// rules of an `Operation`.
class ToTensor {
 public:
  ToTensor(const Device& device, const ImageSpec& in, const TensorOptions& options = {});

  [[nodiscard]] const TensorSpec& output() const noexcept { return output_; }

  void operator()(const InputImage& in, Tensor& out, OptionalStream stream = {}) const;

  // Internal.
  [[nodiscard]] const detail::Launcher& launcher() const noexcept { return launcher_; }

 private:
  detail::Launcher launcher_;
  TensorSpec output_;
};

inline void tensor(const InputImage& in, Tensor& out, const TensorOptions& options = {},
                   OptionalStream stream = {}) {
  ToTensor(out.device(), in.peek().spec(), options)(in, out, stream);
}

}  // namespace cugrab
