#pragma once

// FFmpeg's decoders conceal damage, and say so only in their log, which GStreamer passes on.
namespace cugrab::detail {

/// Starts to read that log, for the rest of the process.
void watch_decoder_log();

/// Tells whether a decoder has reported damage on this thread since the last call.
[[nodiscard]] bool take_decoder_complaint() noexcept;

}  // namespace cugrab::detail
