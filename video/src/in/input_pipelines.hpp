#pragma once

#include <filesystem>
#include <string>

#include "cugrab/internal/video_reader.hpp"
#include "gstreamer.hpp"

// These build the pipelines that a `SamplePipeline` runs. They throw `InputError`.
namespace cugrab::detail {

enum class VideoSamples { decoded, encoded };

/// The pipeline gives the file's first video stream, and leaves its other streams alone.
[[nodiscard]] GstOwner<GstElement> build_file_input(const std::filesystem::path& path,
                                                    VideoSamples samples);
[[nodiscard]] GstOwner<GstElement> build_rtsp_input(const RtspRequest& address);
[[nodiscard]] GstOwner<GstElement> build_text_input(const std::string& text,
                                                    const std::string& name);

}  // namespace cugrab::detail
