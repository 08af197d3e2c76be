#include "cugrab/recording.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/owned_frame.hpp"
#include "cugrab/internal/recording_reader.hpp"
#include "genicam_chunk_decoder.hpp"

namespace cugrab {
namespace detail {

struct RecordingState {
  RecordingState(const std::filesystem::path& folder, Device for_device)
      : reader(folder), device(std::move(for_device)) {
    if (reader.description().empty()) return;
    // The recorded camera's registers are gone, so a chunk's formula cannot read them.
    chunk_decoder = make_genicam_chunk_decoder(
        reader.description(), [](std::uint64_t, std::size_t, void*) { return false; });
  }

  void require_frame(std::size_t index) const {
    if (index < reader.size()) return;
    throw InputError(fmt::format("the recording {} has no frame {}. Its last frame is {}.",
                                 reader.quoted_name(), index, reader.size() - 1));
  }

  RecordingReader reader;
  Device device;
  std::shared_ptr<ChunkDecoder> chunk_decoder;
};

namespace {

void require_recording(const std::filesystem::path& folder) {
  if (is_recording(folder)) return;
  std::error_code ignored;
  if (!std::filesystem::exists(folder, ignored)) {
    throw InputError(fmt::format("the recording '{}' does not exist.", folder.string()));
  }
  // Several cameras, and a ring's saves, each get a folder of their own.
  std::set<std::filesystem::path> inner;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (is_recording(entry.path())) inner.insert(entry.path());
  }
  if (!inner.empty()) {
    throw InputError(fmt::format("'{}' holds {} recording(s). Open one of them, such as '{}'.",
                                 folder.string(), inner.size(), inner.begin()->string()));
  }
  throw InputError(
      fmt::format("'{}' is not a recording, which is a folder with a recording.json. Open images "
                  "and videos as the camera 'file:PATH'.",
                  folder.string()));
}

}  // namespace
}  // namespace detail

Recording::Recording(const std::filesystem::path& folder, const Device& device) {
  detail::require_recording(folder);
  state_ = std::make_shared<detail::RecordingState>(folder, device);
}

std::size_t Recording::size() const noexcept { return state_->reader.size(); }

Frame Recording::frame(std::size_t index) const {
  state_->require_frame(index);
  return detail::read_frame(state_->reader, index, state_->device, state_->chunk_decoder);
}

std::optional<ImageSpec> Recording::spec(std::size_t index) const {
  state_->require_frame(index);
  const detail::FrameRecord record = state_->reader.record(index);
  if (record.part_count == 0) return std::nullopt;
  return ImageSpec{record.parts[0].layout.size, record.parts[0].layout.format};
}

const std::vector<std::string>& Recording::warnings() const noexcept {
  return state_->reader.flaws();
}

}  // namespace cugrab
