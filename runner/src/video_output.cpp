#include "cugrab/internal/video_output.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "cugrab/convert.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/write_log.hpp"
#include "cugrab/resize.hpp"

namespace cugrab::detail {
namespace {

void require_usable(const std::string& target, const VideoOptions& options) {
  if (!is_video(target) || (!is_rtsp_address(target) && target.find("://") != std::string::npos)) {
    throw InputError(fmt::format(
        "'{}' names no video. End a file's name with .mp4 or .mkv, or give rtsp://HOST:PORT/NAME.",
        target));
  }
  if (options.bitrate_kbps && (*options.bitrate_kbps < 1 || *options.bitrate_kbps > 2'000'000)) {
    throw InputError(fmt::format("a video's bit rate is from 1 to 2000000 kbit/s, not {}.",
                                 *options.bitrate_kbps));
  }
  const bool has_usable_rate =
      !options.rate_hz || (*options.rate_hz >= 1e-3 && *options.rate_hz <= 1e4);
  if (!has_usable_rate) {
    throw InputError(fmt::format("a video's rate is from 0.001 to 10000 frames a second, not {}.",
                                 *options.rate_hz));
  }
}

}  // namespace

bool is_video(const std::string& target) {
  const std::string extension = std::filesystem::path(target).extension();
  return is_rtsp_address(target) || equal_ignoring_case(extension, ".mp4") ||
         equal_ignoring_case(extension, ".mkv");
}

Graph::Node as_video_picture(const Graph::Node& image) {
  return image.converted(Takes::picture).then<Convert>(SampleType::u8);
}

VideoOutput::VideoOutput(const std::string& target, const VideoOptions& options)
    : target_(target), fixed_rate_hz_(options.rate_hz) {
  require_usable(target, options);
  writer_ = VideoWriter::open(target, options);
}

const EncoderChoice& VideoOutput::prepare(VideoFormat format) {
  if (encoder_) return *encoder_;
  format.rate_hz = fixed_rate_hz_.value_or(format.rate_hz);
  size_ = format.size;
  return encoder_.emplace(writer_->prepare(format));
}

ImageView VideoOutput::fitted_picture(const ImageView& image) {
  const bool has_size = image.size() == size_;
  if (has_size && (image.format() == PixelFormat::mono8 || image.format() == PixelFormat::rgb8)) {
    return image;
  }
  if (!has_size && !std::exchange(has_warned_of_size_, true)) {
    write_log(LogLevel::warning,
              fmt::format("the video '{}' is {}, so pictures of {} are scaled to fit.", target_,
                          to_string(size_), to_string(image.size())));
  }
  if (!fitter_ || fitter_->input() != image.spec()) {
    Graph graph;
    const Graph::Node picture = as_video_picture(graph.input());
    const ResizeOptions fit{size_, Filter::bilinear, Fit::letterbox};
    (has_size ? picture : picture.then<Resize>(fit)).output("picture");
    fitter_.emplace(Device::open("cpu"), image.spec(), graph);
  }
  fitter_->submit(image);
  return fitter_->next().image().host();
}

void VideoOutput::write(const ImageView& image, std::chrono::nanoseconds time) {
  const ImageView picture = fitted_picture(image);
  if (fixed_rate_hz_) time = from_seconds(static_cast<double>(count_) / *fixed_rate_hz_);
  if (count_++ == 0) origin_ = time;
  writer_->write(picture, time - origin_);
}

}  // namespace cugrab::detail
