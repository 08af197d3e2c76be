#pragma once

#include <atomic>
#include <cstdint>

#include "gstreamer.hpp"

namespace cugrab::detail {

/// What the decoders of one pipeline share with its reader.
struct DamageRecord {
  /// A live stream is sound again from its next key frame. Any other stream stays damaged.
  std::atomic<bool> is_live{false};
  /// It counts the times that data was missing or could not be decoded.
  std::atomic<std::uint64_t> faults{0};
};

/// Has each video decoder that is in the pipeline, or joins it later, flag as corrupted every frame
/// that may depend on damaged or missing data. `record` must last until the pipeline has stopped.
void watch_for_damage(GstBin* pipeline, DamageRecord& record);

}  // namespace cugrab::detail
