#include "cugrab/internal/owned_frame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/recording_reader.hpp"
#include "frame_loan.hpp"

namespace cugrab::detail {
namespace {

/// Nobody waits for these buffers, which are freed with the last lease.
class OwnedLoan final : public FrameLoan {
 public:
  using FrameLoan::FrameLoan;

 private:
  void on_released() noexcept override {}
};

/// Gives each part a new buffer, and calls `fill` with the part's index and memory.
template <class Fill>
Frame make_owned_frame(const Device& device, FrameContents contents, const FrameInfo& info,
                       const Fill& fill) {
  FlowSet flows;
  for (std::size_t i = 0; i < contents.part_count; ++i) {
    Part& part = contents.parts[i];
    part.flow = i;
    part.layout.offset = 0;
    Buffer& buffer = flows.emplace_back(device, span_bytes(part.layout));
    fill(i, static_cast<std::uint8_t*>(buffer.host(Access::write)));
  }
  if (flows.empty()) flows.emplace_back(device, 1);  // A frame of chunks alone has a flow too.
  const auto loan = std::make_shared<OwnedLoan>(std::move(flows));
  loan->contents = std::move(contents);
  return Internals::make<Frame>(Internals::make<Lease>(std::shared_ptr<Loan>(loan)), info);
}

}  // namespace

Frame read_frame(const RecordingReader& recording, std::size_t index, const Device& device,
                 std::shared_ptr<ChunkDecoder> chunk_decoder) {
  const FrameRecord record = recording.record(index);
  FrameContents contents;
  contents.part_count = record.part_count;
  contents.chunks = record.chunks;
  contents.chunk_decoder = std::move(chunk_decoder);
  std::transform(record.parts.begin(), record.parts.end(), contents.parts.begin(),
                 [](const FrameRecord::Image& part) {
                   return Part{part.kind, 0, part.layout};
                 });
  return make_owned_frame(
      device, std::move(contents), record.info, [&](std::size_t i, std::uint8_t* out) {
        const FrameRecord::Image& part = record.parts[i];
        if (part.bytes == span_bytes(part.layout) && recording.read(part, out)) return;
        throw InputError(
            fmt::format("frame {} (id {}) of the recording {} is damaged: it fails its checksum.",
                        index, record.info.id, recording.quoted_name()));
      });
}

}  // namespace cugrab::detail

namespace cugrab {

Frame Frame::copy() const {
  auto& loan = static_cast<detail::FrameLoan&>(detail::Internals::loan(lease_));
  return detail::make_owned_frame(
      loan.flows.front().device(), loan.contents, info_, [&](std::size_t part, std::uint8_t* out) {
        const detail::Layout& layout = loan.layout(part);
        const auto* start = static_cast<const std::uint8_t*>(loan.buffer(part).host(Access::read));
        std::memcpy(out, start + layout.offset, detail::span_bytes(layout));
      });
}

}  // namespace cugrab
