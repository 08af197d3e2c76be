#include "job.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "cugrab/error.hpp"

namespace cugrab::detail {
namespace {

Plane as_plane(const ImageView& view) {
  return {view.data(), view.pitch(), view.width(), view.height()};
}

bool overlap(const ImageView& a, const ImageView& b) {
  const auto begin = [](const ImageView& view) {
    return reinterpret_cast<std::uintptr_t>(view.data());
  };
  const auto end = [&](const ImageView& view) {
    return begin(view) + view.pitch() * (view.height() - 1) + view.row_bytes();
  };
  if (end(a) <= begin(b) || end(b) <= begin(a)) return false;
  if (a.pitch() != b.pitch()) return true;

  // Two parts of one image may lie side by side.
  const ImageView& first = begin(a) <= begin(b) ? a : b;
  const ImageView& second = begin(a) <= begin(b) ? b : a;
  const std::size_t column = (begin(second) - begin(first)) % first.pitch();
  return column < first.row_bytes() || column + second.row_bytes() > first.pitch();
}

}  // namespace

Job prepare_job(std::string_view operation, const InputImage& in, const OutputImage& out,
                PixelFormat out_format, Stream& stream) {
  const ImageView& source = in.peek();
  const ImageView& target = out.peek();
  if (target.size() != source.size() || target.format() != out_format) {
    throw InputError(fmt::format("{0} of a {1} {2} image needs a {1} {3} output, not {4} {5}.",
                                 operation, to_string(source.size()), to_string(source.format()),
                                 to_string(out_format), to_string(target.size()),
                                 to_string(target.format())));
  }
  if (overlap(source, target)) {
    throw InputError(fmt::format(
        "{} cannot work in place, but its input and output overlap. Give it a separate output.",
        operation));
  }
  in.require_usable_on(stream);
  out.require_usable_on(stream);

  const bool cached = source.memory() == Memory::device;
  return {as_plane(in.on(stream)), as_plane(out.on(stream)),
          cached ? Reads::cached : Reads::uncached, &stream};
}

}  // namespace cugrab::detail
