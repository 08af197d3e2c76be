#include "cugrab/internal/video_writer.hpp"
#include "no_gstreamer.hpp"

namespace cugrab::detail {

std::unique_ptr<VideoWriter> VideoWriter::open(const std::string& /*target*/,
                                               const VideoOptions& /*options*/) {
  refuse_video();
}

}  // namespace cugrab::detail
