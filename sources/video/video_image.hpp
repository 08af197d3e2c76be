#pragma once

#include <cstdint>
#include <string>

#include "cugrab/internal/video_reader.hpp"
#include "description.hpp"

namespace cugrab::detail {

/// The size and format of a video's first frame, which all its frames must have.
class VideoImage {
 public:
  /// `name` stands for the video in messages.
  VideoImage(std::string name, const ImageSpec& own) : name_(std::move(name)), own_(own) {}

  /// Adds Width, Height and PixelFormat.
  void describe(Description& description) const;
  [[nodiscard]] ImageSpec in_format(PixelFormat chosen) const { return {own_.size, chosen}; }

  [[nodiscard]] bool matches(const DecodedFrame& frame) const { return frame.spec == own_; }
  /// Throws `InputError` unless the frame, which follows `frames_before` others, matches.
  void require_match(const DecodedFrame& frame, std::uint64_t frames_before) const;

  /// Writes the reader's frame in the format that PixelFormat has.
  void write(VideoReader& reader, PixelFormat chosen, std::uint8_t* pixels) const;

 private:
  std::string name_;
  ImageSpec own_;
};

}  // namespace cugrab::detail
