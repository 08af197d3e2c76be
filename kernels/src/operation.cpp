#include "cugrab/operation.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "cugrab/copy.hpp"
#include "cugrab/error.hpp"
#include "prepare.hpp"

namespace cugrab {
namespace {

bool overlap(const detail::ByteRows& a, const detail::ByteRows& b) {
  const auto begin = [](const auto& rows) { return reinterpret_cast<std::uintptr_t>(rows.data); };
  const auto end = [&](const auto& rows) {
    return begin(rows) + rows.pitch * (rows.count - 1) + rows.bytes;
  };
  if (end(a) <= begin(b) || end(b) <= begin(a)) return false;
  if (a.pitch != b.pitch) return true;

  // Two parts of one image may lie side by side.
  const detail::ByteRows& first = begin(a) <= begin(b) ? a : b;
  const detail::ByteRows& second = begin(a) <= begin(b) ? b : a;
  const std::size_t column = (begin(second) - begin(first)) % first.pitch;
  return column < first.bytes || column + second.bytes > first.pitch;
}

/// Scratch memory is lent as images. This format's wide pixels let one image hold 3 GiB.
ImageSpec image_of_at_least(std::size_t bytes) {
  constexpr int width = 8192;
  const std::size_t pitch = row_bytes(width, PixelFormat::rgb32f);
  return {{width, static_cast<int>((bytes + pitch - 1) / pitch)}, PixelFormat::rgb32f};
}

std::string_view advice_for(const detail::FormatTraits& format, bool takes_rgb) {
  using detail::Family;
  if (format.packing != detail::Packing::none) return "Unpack it first.";
  switch (format.family) {
    case Family::unknown: return "cugrab does not know that format: set another PixelFormat.";
    case Family::bayer: return "Demosaic it first.";
    case Family::real: return "Convert it to 8 or 16 bits first.";
    default: return takes_rgb ? "Convert it with rgb first." : "Convert it with gray first.";
  }
}

}  // namespace

void Operation::operator()(const InputImage& in, const OutputImage& out,
                           OptionalStream stream) const {
  launcher_.with_stream(in, stream, [&](Stream& on) {
    const ImageView& target = out.peek();
    if (target.spec() != output_) {
      throw InputError(fmt::format("{} of a {} image needs a {} output, not {}.", launcher_.name(),
                                   to_string(input()), to_string(output_),
                                   to_string(target.spec())));
    }
    if (overlap(detail::ByteRows(in.peek()), detail::ByteRows(target))) {
      throw InputError(fmt::format(
          "{} cannot work in place, but its input and output overlap. Give it a separate output.",
          launcher_.name()));
    }
    if (output_ == input()) detail::require_same_rows(launcher_.name(), in.peek(), target);
    out.require_usable_on(on);
    launcher_.enqueue(in, detail::as_plane(out.on(on)), on);
  });
}

namespace detail {

Plane as_plane(const ImageView& view) {
  const auto pitch = static_cast<std::ptrdiff_t>(view.pitch());
  if (view.height() > 1 && pitch != static_cast<int>(pitch)) {
    throw InputError(
        fmt::format("a pitch of {} bytes is too large. It must be below 2 GiB.", pitch));
  }
  return {view.data(), pitch, view.width(), view.height()};
}

void Launcher::check(const InputImage& in, const Stream& stream) const {
  if (in.peek().spec() != input_) {
    throw InputError(fmt::format("this {} was prepared for a {} image, not {}. Prepare another.",
                                 name_, to_string(input_), to_string(in.peek().spec())));
  }
  require_device(stream.device());
  in.require_usable_on(stream);
}

void Launcher::require_device(const Device& output) const {
  if (output == device_) return;
  throw InputError(fmt::format("this {} was prepared for {}, not {}. Use one device.", name_,
                               device_.info().id, output.info().id));
}

std::shared_ptr<Stream> Launcher::own_stream() const {
  std::shared_ptr<Stream> stream = std::atomic_load(&own_stream_);
  if (stream) return stream;
  stream = std::make_shared<Stream>(device_);
  std::atomic_store(&own_stream_, stream);
  return stream;
}

void Launcher::enqueue(const InputImage& in, const Plane& out, Stream& stream) const {
  const ImageView source = in.on(stream);
  const Reads reads = source.memory() == Memory::device ? Reads::cached : Reads::uncached;
  const void* table = kernel_.table ? kernel_.table->on(stream, Access::read) : nullptr;
  ScratchPool& scratch = Internals::state(stream)->scratch;
  Job job{{as_plane(source), out, table}, reads, &stream, name_};
  std::optional<Scratch> workspace;
  if (kernel_.workspace_bytes > 0) {
    job.workspace =
        workspace.emplace(scratch.take(image_of_at_least(kernel_.workspace_bytes), stream))
            .view()
            .data();
  }
  if (kernel_.reads_once || reads == Reads::cached || !device_.is_gpu()) {
    return kernel_.enqueue(kernel_.constants.data(), job);
  }
  // Each small or repeated read would cross the bus, so the image crosses it once beforehand.
  // Scratch for packed rows that end inside a byte would have them share it, as the source's may
  // not.
  const bool as_bytes = !source.rows_share_bytes() && dense_pitch(input_) == 0;
  const ImageSpec padded{{(input_.size.width + 3) / 4 * 4, input_.size.height}, input_.format};
  const Scratch near = scratch.take(as_bytes ? padded : input_, stream);
  const ImageView copied =
      as_bytes ? near.view().crop({0, 0, input_.size.width, input_.size.height}) : near.view();
  copy(source, copied, stream);
  job.in = as_plane(copied);
  job.reads = Reads::cached;
  kernel_.enqueue(kernel_.constants.data(), job);
}

std::string type_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  if (!name) throw std::bad_alloc();
  return name.get();
}

void require_format(const char* operation, const ImageSpec& in,
                    std::initializer_list<Family> families) {
  require_valid_size("the image", in.size.width, in.size.height);
  const FormatTraits format = traits(in.format);
  const auto takes = [&](Family family) {
    return std::find(families.begin(), families.end(), family) != families.end();
  };
  if (format.family == Family::yuv && takes(Family::yuv) && in.size.width % 2 != 0) {
    throw InputError(
        fmt::format("a {} image ends in half a pair of pixels. Use an even width.", to_string(in)));
  }
  if (format.packing == Packing::none && takes(format.family)) return;

  constexpr std::array<std::string_view, 7> names{
      "", "Mono", "Bayer", "RGB", "BGR8, RGBa8, BGRa8", "YUV422", "float"};
  std::string taken;
  for (const Family family : families) {
    taken.append(taken.empty() ? "" : " or ").append(names[static_cast<std::size_t>(family)]);
  }
  const bool wants_mosaic = families.size() == 1 && takes(Family::bayer) &&
                            format.packing == Packing::none && format.family != Family::unknown;
  throw InputError(wants_mosaic ? ErrorCode::not_bayer : ErrorCode::other,
                   fmt::format("{} takes {}, not {}. {}", operation, taken, to_string(in.format),
                               wants_mosaic ? "If it is a Bayer mosaic, declare its pattern."
                                            : advice_for(format, takes(Family::rgb))));
}

void require_range(const char* operation, const char* option, double value, double low,
                   double high) {
  if (value >= low && value <= high) return;
  throw InputError(
      fmt::format("{} takes {} from {} to {}, not {}.", operation, option, low, high, value));
}

void require_reference(const char* operation, const char* role, const ImageView& reference,
                       const ImageSpec& in) {
  const std::string subject = fmt::format("{}'s {}", operation, role);
  require_format(subject.c_str(), reference.spec(), {Family::mono, Family::bayer, Family::rgb});
  if (reference.memory() == Memory::device) {
    throw InputError(fmt::format("{} is a view of 'device' memory. Pass host().", subject));
  }
  if (reference.size() == in.size) return;
  throw InputError(fmt::format("{} is {}, but its input is {}. Make it at the same size.", subject,
                               to_string(reference.spec()), to_string(in)));
}

}  // namespace detail
}  // namespace cugrab
