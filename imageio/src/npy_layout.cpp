#include "npy_layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <vector>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

void read_type(const std::string& type, NpyLayout& layout) {
  const std::string kind = type.substr(std::min<std::size_t>(1, type.size()));
  if (kind != "u1" && kind != "u2" && kind != "f4" && kind != "f8") {
    throw InputError(
        fmt::format("its type is '{}', and not uint8, uint16, float32 or float64", abridged(type)));
  }
  layout.is_real = kind[0] == 'f';
  layout.is_big_endian = type[0] == '>';
  layout.sample_bytes = kind[1] - '0';
}

/// An axis of length 1, 3 or 4 is taken for the channels if it is the last, or the second of four.
void read_shape(const std::vector<std::uint32_t>& shape, bool is_fortran, NpyLayout& layout) {
  const auto refuse = [&] {
    throw InputError(fmt::format("its shape is ({}), and not that of an image or a stack of images",
                                 abridged(fmt::format("{}", fmt::join(shape, ", ")))));
  };
  const auto is_side = [](std::uint32_t length) { return length >= 1 && length <= UINT16_MAX; };
  if (shape.size() < 2 || shape.size() > 4) refuse();
  // The first of three or four axes may count the images of a long stack.
  const bool is_count = shape.size() > 2 && shape[0] >= 1 && shape[0] <= (1U << 24U);
  if (!std::all_of(shape.begin() + (is_count ? 1 : 0), shape.end(), is_side)) refuse();
  std::vector<NpyLayout::Axis> axes(shape.size());
  std::uint64_t stride = 1;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const std::size_t axis = is_fortran ? i : shape.size() - 1 - i;
    axes[axis] = {shape[axis], stride};
    stride *= shape[axis];
  }
  const auto take_channels = [&](std::size_t axis) {
    if (shape[axis] != 1 && shape[axis] != 3 && shape[axis] != 4) return false;
    layout.channels = axes[axis];
    axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(axis));
    return true;
  };
  if (shape.size() == 3) take_channels(2);
  if (shape.size() == 4 && !take_channels(3) && !take_channels(1)) refuse();
  if (axes.size() == 3) layout.images = axes.front();
  layout.rows = axes.end()[-2];
  layout.columns = axes.back();
}

}  // namespace

NpyLayout parse_npy_header(std::string text) {
  // The dictionary is valid YAML once its tuple is turned into a list.
  std::replace(text.begin(), text.end(), '(', '[');
  std::replace(text.begin(), text.end(), ')', ']');
  try {
    const YAML::Node header = YAML::Load(text);
    NpyLayout layout;
    read_type(header["descr"].as<std::string>(), layout);
    read_shape(header["shape"].as<std::vector<std::uint32_t>>(), header["fortran_order"].as<bool>(),
               layout);
    return layout;
  } catch (const YAML::Exception&) {
    throw InputError("its header does not describe an array of numbers");
  }
}

}  // namespace cugrab::detail
