#pragma once

// These are the model names by which cugrab recognises its own sources. Recordings store them, so
// they must never change.
namespace cugrab::detail {

constexpr const char* feed_model = "Frame feed";
constexpr const char* pipe_model = "Pipe";
constexpr const char* recording_model = "Recording";

}  // namespace cugrab::detail
