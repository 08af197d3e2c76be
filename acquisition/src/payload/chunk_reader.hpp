#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "../features/feature_map.hpp"
#include "../register_device.hpp"
#include "chunk_store.hpp"

namespace cugrab::detail {

/// Gives a frame's chunks the names, types and units that the camera's description has for them.
/// Safe from any thread, and usable after the camera has gone.
///
/// Aravis's own chunk parser reads the frame's buffer, and past the end of a chunk that is shorter
/// than its register. So this evaluates a copy of the description in which every chunk is a range
/// of addresses on a device of ours.
class ChunkReader final : Port {
 public:
  /// Reads one of the camera's own registers, which a chunk's formula may use. False if it cannot.
  using CameraRead = std::function<bool(std::uint64_t address, std::size_t size, void* out)>;

  ChunkReader(std::string xml, CameraRead read_camera)
      : xml_(std::move(xml)), read_camera_(std::move(read_camera)) {}

  /// Throws `InputError` if there is no such chunk feature, or `chunks` do not hold it.
  [[nodiscard]] FeatureValue value(const ChunkStore& chunks, std::string_view name);

 private:
  Reply read(std::uint64_t address, std::size_t size, void* out) override;
  Reply write(std::uint64_t address, std::size_t size, const void* data) override;

  std::string xml_;
  CameraRead read_camera_;

  std::mutex mutex_;
  const ChunkStore* chunks_ = nullptr;
  bool read_a_chunk_ = false;
  Ref<ArvDevice> device_;  // Made on first use, since most programs read no chunk.
  std::optional<FeatureMap> features_;
};

}  // namespace cugrab::detail
