#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "cugrab/image.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/prediction.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab::python {

/// Numbers in a buffer, which stays theirs for as long as this exists.
struct Contents {
  std::shared_ptr<void> owner;
  detail::BufferState* buffer = nullptr;
  std::size_t offset = 0;
  ElementType type = ElementType::u8;
  std::vector<std::int64_t> shape{};
  std::vector<std::int64_t> strides{};  ///< In bytes.

  std::optional<detail::Layout> image{};
  Tensor* tensor = nullptr;
  /// What a pipeline is told of where it lies.
  Memory memory = Memory::device;

  /// Throws `InputError` unless it is an image.
  [[nodiscard]] const detail::Layout& layout() const;
};

using Hold = std::shared_ptr<const Contents>;

/// Packed and unknown formats show as their bytes.
[[nodiscard]] Hold hold_image(std::shared_ptr<void> owner, detail::BufferState& buffer,
                              const detail::Layout& layout, Memory memory);
[[nodiscard]] Hold hold(std::shared_ptr<void> owner, Image& image);
[[nodiscard]] Hold hold(std::shared_ptr<void> owner, Tensor& tensor);
[[nodiscard]] Hold hold(std::shared_ptr<void> owner, const Prediction& prediction,
                        std::size_t index);

/// What Python sees. Touch it only with the GIL, and copy its hold before letting that go.
struct Array {
  Hold held;
  /// For those who know no other way to keep the memory than to keep this object.
  std::shared_ptr<void> lent{};

  /// Throws `InputError` if it has been released.
  [[nodiscard]] Hold hold() const;
};

}  // namespace cugrab::python
