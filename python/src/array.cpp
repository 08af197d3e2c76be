#include "array.hpp"

#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/prediction_state.hpp"

namespace cugrab::python {
namespace {

void lay_out_densely(Contents& contents) {
  auto stride = static_cast<std::int64_t>(size_of(contents.type));
  contents.strides.resize(contents.shape.size());
  for (std::size_t axis = contents.shape.size(); axis-- > 0; stride *= contents.shape[axis]) {
    contents.strides[axis] = stride;
  }
}

}  // namespace

const detail::Layout& Contents::layout() const {
  if (!image) throw InputError("this array is not an image. Pass a frame, or a stage's image.");
  return *image;
}

Hold hold_image(std::shared_ptr<void> owner, detail::BufferState& buffer,
                const detail::Layout& layout, Memory memory) {
  const auto& [size, format, pitch, offset] = layout;
  Contents contents{std::move(owner), &buffer, offset};
  const int count = channels(format);
  if (pitch == 0) {
    contents.shape = {static_cast<std::int64_t>(dense_bytes({size, format}))};
  } else if (count == 0 || detail::traits(format).packing != detail::Packing::none) {
    contents.shape = {size.height, static_cast<std::int64_t>(row_bytes(size.width, format))};
  } else {
    contents.shape = {size.height, size.width};
    if (count > 1) contents.shape.push_back(count);
    if (bit_depth(format) > 8) contents.type = ElementType::u16;
    if (bit_depth(format) > 16) contents.type = ElementType::f32;
  }
  lay_out_densely(contents);
  if (pitch != 0) contents.strides.front() = static_cast<std::int64_t>(pitch);
  contents.image = layout;
  contents.memory = memory;
  return std::make_shared<Contents>(std::move(contents));
}

Hold hold(std::shared_ptr<void> owner, Image& image) {
  return hold_image(std::move(owner), detail::Internals::buffer(image),
                    {image.size(), image.format(), detail::aligned_pitch(image.spec())},
                    Memory::device);
}

Hold hold(std::shared_ptr<void> owner, Tensor& tensor) {
  const std::array<int, 4> shape = tensor.spec().shape();
  Contents contents{std::move(owner),
                    &detail::Internals::buffer(tensor),
                    0,
                    tensor.spec().type == TensorType::f32 ? ElementType::f32 : ElementType::f16,
                    {shape.begin(), shape.end()}};
  lay_out_densely(contents);
  contents.tensor = &tensor;
  return std::make_shared<Contents>(std::move(contents));
}

Hold hold(std::shared_ptr<void> owner, const Prediction& prediction, std::size_t index) {
  const detail::PredictionState& state = detail::Internals::state(prediction);
  Contents contents{std::move(owner), &detail::Internals::state(state.buffer), state.offsets[index],
                    state.arrays[index].type, state.arrays[index].shape};
  lay_out_densely(contents);
  return std::make_shared<Contents>(std::move(contents));
}

std::string describe(const Contents& contents) {
  const std::string kind = contents.image
                               ? to_string(ImageSpec{contents.image->size, contents.image->format})
                               : to_string(ArraySpec{"", contents.shape, contents.type});
  return kind + " on " + contents.buffer->device().info().id;
}

Hold Array::hold() const {
  if (!held) throw InputError("there are no pixels: this was released, or has only chunks.");
  if (held->buffer->device().is_gpu()) held->process.require_own("this GPU array");
  return held;
}

}  // namespace cugrab::python
