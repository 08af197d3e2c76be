#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/image.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/process_mark.hpp"
#include "cugrab/prediction.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab::python {

/// Describes an array and keeps its buffer alive.
struct Contents {
  std::shared_ptr<void> owner;
  detail::BufferState* buffer = nullptr;
  std::size_t offset = 0;
  ElementType type = ElementType::u8;
  std::vector<std::int64_t> shape{};
  std::vector<std::int64_t> strides{};  ///< The strides are in bytes.

  std::optional<detail::Layout> image{};
  Tensor* tensor = nullptr;
  /// A pipeline is planned for this kind of memory.
  Memory memory = Memory::device;
  detail::ProcessMark process{};

  /// Throws `InputError` unless the array is an image.
  [[nodiscard]] const detail::Layout& layout() const;
};

using Hold = std::shared_ptr<const Contents>;

/// An image of a packed or unknown format appears as an array of its bytes.
[[nodiscard]] Hold hold_image(std::shared_ptr<void> owner, detail::BufferState& buffer,
                              const detail::Layout& layout, Memory memory);
[[nodiscard]] Hold hold(std::shared_ptr<void> owner, Image& image);
[[nodiscard]] Hold hold(std::shared_ptr<void> owner, Tensor& tensor);
[[nodiscard]] Hold hold(std::shared_ptr<void> owner, const Prediction& prediction,
                        std::size_t index);

/// Returns text such as "640x480 Mono8 on cpu".
[[nodiscard]] std::string describe(const Contents& contents);

/// The object that Python sees. Touch it only with the GIL, and copy its hold before releasing the
/// GIL.
struct Array {
  Hold held;
  /// This keeps a loan alive for consumers that can keep the memory only by keeping this object.
  std::shared_ptr<void> lent{};

  /// Throws `InputError` if the array has been released.
  [[nodiscard]] Hold hold() const;
};

}  // namespace cugrab::python
