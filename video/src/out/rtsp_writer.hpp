#pragma once

#include "cugrab/internal/video_writer.hpp"

namespace cugrab::detail {

[[nodiscard]] std::unique_ptr<VideoWriter> open_rtsp_writer(const std::string& address,
                                                            const VideoOptions& options);

}  // namespace cugrab::detail
