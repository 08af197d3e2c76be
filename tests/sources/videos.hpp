#pragma once

#include "cugrab/error.hpp"
#include "cugrab/internal/video_reader.hpp"

namespace cugrab::test {

/// GStreamer is optional. Under the thread sanitizer, its own locks would be reported as races.
inline bool can_read_video() {
#ifdef __SANITIZE_THREAD__
  return false;
#else
  try {
    return !detail::require_video_input().empty();
  } catch (const InputError&) {
    return false;
  }
#endif
}

}  // namespace cugrab::test
