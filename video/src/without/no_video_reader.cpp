#include "cugrab/internal/video_reader.hpp"
#include "no_gstreamer.hpp"

namespace cugrab::detail {

std::unique_ptr<VideoReader> read_video_file(const std::filesystem::path& /*path*/) {
  refuse_video();
}

std::unique_ptr<VideoReader> read_rtsp_stream(const RtspRequest& /*address*/,
                                              const std::string& /*name*/) {
  refuse_video();
}

std::unique_ptr<VideoReader> read_gstreamer_pipeline(const std::string& /*text*/,
                                                     const std::string& /*name*/) {
  refuse_video();
}

VideoLength measure_video_file(const std::filesystem::path& /*path*/) { refuse_video(); }

std::string require_video_input() { refuse_video(); }

}  // namespace cugrab::detail
