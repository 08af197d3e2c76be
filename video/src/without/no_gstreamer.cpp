#include "no_gstreamer.hpp"

namespace cugrab::detail {

void refuse_video() {
  throw InputError(
      "this cugrab was built without GStreamer, which video needs. Run scripts/setup, or install "
      "libgstreamer-plugins-base1.0-dev and libgstrtspserver-1.0-dev, and build it again.");
}

}  // namespace cugrab::detail
