#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "cugrab/internal/text.hpp"
#include "file_source.hpp"
#include "video_image.hpp"
#include "video_sources.hpp"

namespace cugrab::detail {
namespace {

/// Decodes one frame ahead, to know when the next frame is due and which frame is the last.
class VideoFile final : public StoredFrames {
 public:
  explicit VideoFile(const std::filesystem::path& path)
      : path_(std::filesystem::absolute(path)),
        name_(fmt::format("'{}'", path.string())),
        reader_(read_video_file(path)),
        image_(name_, first_frame().spec),
        first_time_(reader_->frame().time) {}

  [[nodiscard]] std::string model() const override { return "Video file"; }

  void describe(Description& description) const override {
    image_.describe(description);
    describe_playback(description);
    describe_replay_speed(description);
  }

  [[nodiscard]] std::optional<std::uint64_t> length(
      const Registers& /*settings*/) const noexcept override {
    return std::nullopt;
  }

  [[nodiscard]] std::uint64_t payload_bytes(const Registers& settings) const noexcept override {
    return dense_bytes(settings.image());
  }

  [[nodiscard]] Clock::duration due(const Registers& settings,
                                    std::uint64_t /*index*/) const noexcept override {
    constexpr double longest_s = 1e9;
    const double speed = settings.real(Register::replay_speed);
    const double seconds = std::chrono::duration<double>(next_time_.load() - first_time_).count();
    return from_seconds(speed > 0 ? std::clamp(seconds / speed, 0.0, longest_s) : 0);
  }

  void prepare(const Registers& settings) override {
    if (!reader_ || position_ > 0) rewind();
    failure_ = nullptr;
    pass_start_ = {};
    skip_to(settings.get(Register::start_frame));
    next_time_ = reader_->frame().time;
  }

  std::vector<std::string> take_warnings() override { return {}; }

  PayloadReport read(const Registers& settings, std::uint64_t index,
                     std::uint8_t* buffer) override {
    if (failure_) std::rethrow_exception(failure_);
    if (!reader_) rewind();
    const DecodedFrame frame = reader_->frame();
    image_.require_match(frame, position_);
    image_.write(*reader_, settings.image().format, buffer);
    ++position_;

    PayloadReport report = report_of(settings.image());
    report.id = index + 1;
    report.time = pass_start_ + frame.time;
    try {
      report.ends_pass = !advance();
      if (report.ends_pass) end_pass(frame);
      next_time_ = pass_start_ + (reader_ ? reader_->frame().time : first_time_);
    } catch (const Error&) {
      failure_ = std::current_exception();  // This frame is good, and is delivered first.
    }
    return report;
  }

 private:
  /// Returns false at the end of the file.
  bool advance() {
    const VideoReader::Found found = reader_->next(from_now(longest_file_wait));
    if (found != VideoReader::Found::nothing_yet) return found == VideoReader::Found::frame;
    throw InputError(fmt::format("GStreamer has stalled on {} after {} frames. It may be damaged.",
                                 name_, position_));
  }

  const DecodedFrame& first_frame() {
    advance();  // A reader throws if it ends without a frame.
    return reader_->frame();
  }

  /// Decodes the frames before `start`, because not every container can seek exactly.
  void skip_to(std::uint64_t start) {
    // Counting the frames is far quicker than decoding them all and then failing.
    constexpr std::uint64_t far = 500;
    if (start >= far) {
      const std::uint64_t frames = measure_video_file(path_).frames;
      if (start >= frames) refuse_start_frame(start, frames);
    }
    while (position_ < start) {
      ++position_;
      if (!advance()) refuse_start_frame(start, position_);
    }
  }

  /// Not every container can seek exactly, so the file is opened again.
  void rewind() {
    reader_.reset();
    position_ = 0;
    reader_ = read_video_file(path_);
    try {
      first_frame();
    } catch (...) {
      reader_.reset();
      throw;
    }
  }

  /// The times go on rising when the file loops.
  void end_pass(const DecodedFrame& last) {
    const std::chrono::nanoseconds span = last.time - first_time_;
    const auto intervals = static_cast<std::int64_t>(std::max<std::uint64_t>(position_ - 1, 1));
    pass_start_ += span + (last.duration.count() > 0 ? last.duration : span / intervals);
    reader_.reset();
  }

  std::filesystem::path path_;
  std::string name_;
  std::uint64_t position_ = 0;           ///< It is the number of the next frame.
  std::unique_ptr<VideoReader> reader_;  ///< It holds the next frame, and is null between passes.
  VideoImage image_;
  std::exception_ptr failure_;

  std::chrono::nanoseconds first_time_;
  std::chrono::nanoseconds pass_start_{0};
  std::atomic<std::chrono::nanoseconds> next_time_{first_time_};
};

}  // namespace

bool is_video_file(const std::filesystem::path& path) {
  const auto extensions = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts"};
  const std::string own = path.extension().string();
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         std::any_of(extensions.begin(), extensions.end(),
                     [&](const char* extension) { return equal_ignoring_case(own, extension); });
}

OpenedSource open_video_file(const std::filesystem::path& path) {
  return play_stored_frames(std::make_unique<VideoFile>(path));
}

}  // namespace cugrab::detail
