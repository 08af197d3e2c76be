#include "cugrab/frame.hpp"

#include <fmt/format.h>

#include "cugrab/internal/camera_feature.hpp"
#include "cugrab/internal/chunk_decoder.hpp"
#include "frame_loan.hpp"

namespace cugrab {
namespace {

const detail::FrameLoan& loan_of(const Lease& lease) {
  return static_cast<const detail::FrameLoan&>(detail::Internals::loan(lease));
}

detail::ChunkDecoder& decoder_of(const detail::FrameContents& contents) {
  if (contents.chunk_decoder) return *contents.chunk_decoder;
  throw InputError("the frame's recording has no camera.xml, which names its chunks.");
}

}  // namespace

const detail::Part& detail::FrameLoan::part(std::size_t index) const {
  if (index < contents.part_count) return contents.parts[index];
  if (contents.part_count == 0) {
    throw InputError("the frame has chunks and no image. Enable one of the camera's components.");
  }
  throw InputError(fmt::format("a frame of {} parts has no part {}.", contents.part_count, index));
}

const void* Frame::base() const { return loan_of(lease_).flows.front().base(); }

std::size_t Frame::part_count() const { return loan_of(lease_).contents.part_count; }

Lease Frame::part(std::size_t index) const {
  static_cast<void>(loan_of(lease_).part(index));
  return {lease_, index};
}

PartKind Frame::part_kind(std::size_t index) const { return loan_of(lease_).part(index).kind; }

FeatureValue Frame::chunk_value(std::string_view name) const {
  const detail::FrameContents& contents = loan_of(lease_).contents;
  return decoder_of(contents).value(contents.chunks, name);
}

std::chrono::nanoseconds Frame::chunk_time(std::string_view name) const {
  const detail::FrameContents& contents = loan_of(lease_).contents;
  return decoder_of(contents).time(contents.chunks, name);
}

bool Frame::has_chunk(std::string_view name) const {
  return detail::unless_refused([&] { return chunk_value(name); });
}

}  // namespace cugrab
