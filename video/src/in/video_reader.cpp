#include "cugrab/internal/video_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "container_check.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "input_pipelines.hpp"
#include "sample_converter.hpp"
#include "sample_pipeline.hpp"

namespace cugrab::detail {
namespace {

std::chrono::nanoseconds duration_of_sample(GstBuffer* buffer) {
  return std::chrono::nanoseconds(GST_BUFFER_DURATION_IS_VALID(buffer) ? buffer->duration : 0);
}

/// The result is empty if the buffer has no time, or lies outside the part that is to be played.
std::optional<std::chrono::nanoseconds> time_of_sample(GstSample* sample) {
  const GstSegment* segment = GST(gst_sample_get_segment)(sample);
  if (segment->format != GST_FORMAT_TIME) return std::nullopt;
  const GstClockTime time = GST(gst_segment_to_running_time)(
      segment, GST_FORMAT_TIME, GST(gst_sample_get_buffer)(sample)->pts);
  return time != GST_CLOCK_TIME_NONE ? std::optional(std::chrono::nanoseconds(time)) : std::nullopt;
}

class PipelineReader final : public VideoReader {
 public:
  /// `file` is empty unless the pipeline reads a video file.
  PipelineReader(GstOwner<GstElement> pipeline, std::string name, std::filesystem::path file = {})
      : name_(std::move(name)), file_(std::move(file)), pipeline_(std::move(pipeline)) {}

  [[nodiscard]] bool is_live() const noexcept override { return pipeline_.is_live(); }
  [[nodiscard]] const DecodedFrame& frame() const noexcept override { return frame_; }

  Found next(Clock::time_point deadline) override {
    sample_.reset();
    while ((sample_ = pull(deadline))) {
      GstBuffer* buffer = GST(gst_sample_get_buffer)(sample_.get());
      follow_caps();
      if (is_live()) count_skipped_numbers(buffer);
      if (!converter_->fits(buffer)) fail("A buffer is smaller than its caps say.");
      if (!GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_CORRUPTED)) {
        describe(buffer);
        return Found::frame;
      }
      if (!is_live()) fail({});
      ++lost_;
      if (Clock::now() >= deadline) return Found::nothing_yet;
    }
    if (!pipeline_.has_ended()) return Found::nothing_yet;
    if (pipeline_.error()) fail(*pipeline_.error());
    if ((!is_live() && pipeline_.decoder_faults() > 0) || container_fault()) fail({});
    if (count_ == 0) fail("It has ended without a frame.");
    return Found::end;
  }

  void write(PixelFormat format, std::uint8_t* pixels) override {
    converter_->write(GST(gst_sample_get_buffer)(sample_.get()), format, pixels);
  }

 private:
  /// decodebin swallows an error that a demuxer reports in the moment when it is plugged in, and
  /// then waits for ever. The container may still tell what is wrong.
  GstMiniOwner<GstSample> pull(Clock::time_point deadline) {
    if (count_ == 0 && !file_.empty()) {
      GstMiniOwner<GstSample> first =
          pipeline_.pull(std::min(deadline, from_now(std::chrono::seconds(10))));
      if (first || pipeline_.has_ended()) return first;
      if (container_fault()) fail({});
    }
    return pipeline_.pull(deadline);
  }

  void follow_caps() {
    GstCaps* caps = GST(gst_sample_get_caps)(sample_.get());
    if (caps == nullptr) fail("Its buffers have no caps. Add rawvideoparse, or a decoder.");
    if (caps == caps_.get()) return;
    try {
      converter_.emplace(caps, file_.empty() ? "" : pipeline_.orientation());
    } catch (const InputError& refusal) {
      throw InputError(fmt::format("cannot read {}: {}", name_, refusal.what()));
    }
    if (!file_.empty() && declares_full_range(file_)) converter_->assume_full_range();
    caps_.reset(GST_CAPS_CAST(GST(gst_mini_object_ref)(GST_MINI_OBJECT_CAST(caps))));
  }

  /// A camera's element numbers its frames in their offsets, and skips those that it has lost.
  void count_skipped_numbers(const GstBuffer* buffer) {
    const bool is_numbered =
        buffer->offset != GST_BUFFER_OFFSET_NONE && buffer->offset_end == buffer->offset + 1;
    if (is_numbered && buffer->offset > next_number_) lost_ += buffer->offset - next_number_;
    // Without numbers, the flag is all that shows a loss, such as a leaky queue's.
    has_gap_ = has_gap_ || (!is_numbered && GST_BUFFER_IS_DISCONT(buffer));
    next_number_ = is_numbered ? buffer->offset_end : GST_BUFFER_OFFSET_NONE;
  }

  void describe(GstBuffer* buffer) {
    frame_.spec = converter_->spec();
    frame_.time = time_of_sample(sample_.get()).value_or(frame_.time + frame_.duration);
    frame_.duration = duration_of_sample(buffer);
    frame_.lost_before = std::exchange(lost_, 0);
    const std::uint64_t faults = pipeline_.decoder_faults();
    const bool has_new_faults = std::exchange(faults_seen_, faults) != faults;
    frame_.follows_gap =
        (std::exchange(has_gap_, false) || has_new_faults) && is_live() && count_ > 0;
    ++count_;
  }

  [[nodiscard]] std::optional<std::string> container_fault() const {
    return file_.empty() ? std::nullopt : find_container_fault(file_);
  }

  /// `cause` is empty if the fault is damage that no element has reported.
  [[noreturn]] void fail(const std::string& cause) const {
    const std::string progress =
        count_ == 0 ? "No frame could be read"
                    : fmt::format("{} good frame{} read", count_, count_ == 1 ? " was" : "s were");
    const std::optional<std::string> fault = container_fault();
    if (fault || cause.empty()) {
      throw InputError(fmt::format("{} {}. {}. Use a whole copy of the video.", name_,
                                   fault.value_or("is damaged"), progress));
    }
    if (count_ == 0) throw InputError(fmt::format("cannot read {}. {}", name_, cause));
    throw InputError(fmt::format("{} {}. {}. {}", name_,
                                 file_.empty() ? "has failed" : "is damaged", progress, cause));
  }

  std::string name_;
  std::filesystem::path file_;
  SamplePipeline pipeline_;
  GstMiniOwner<GstSample> sample_;
  GstMiniOwner<GstCaps> caps_;
  std::optional<SampleConverter> converter_;  ///< It is made for `caps_`.
  DecodedFrame frame_;
  std::uint64_t count_ = 0;

  // These tell what a live pipeline has lost since `frame_`.
  std::uint64_t lost_ = 0;
  bool has_gap_ = false;
  std::uint64_t faults_seen_ = 0;
  std::uint64_t next_number_ = GST_BUFFER_OFFSET_NONE;
};

/// Returns the file's name for messages. Throws `InputError` if the file cannot hold a video.
std::string name_of_video_file(const std::filesystem::path& path) {
  const InputFile file(path);
  if (file.remaining_bytes() == 0) file.fail_as_damaged("it is empty");
  return file.quoted_name();
}

}  // namespace

std::unique_ptr<VideoReader> read_video_file(const std::filesystem::path& path) {
  std::string name = name_of_video_file(path);
  return std::make_unique<PipelineReader>(build_file_input(path, VideoSamples::decoded),
                                          std::move(name), path);
}

std::unique_ptr<VideoReader> read_rtsp_stream(const RtspRequest& address, const std::string& name) {
  return std::make_unique<PipelineReader>(build_rtsp_input(address), name);
}

std::unique_ptr<VideoReader> read_gstreamer_pipeline(const std::string& text,
                                                     const std::string& name) {
  return std::make_unique<PipelineReader>(build_text_input(text, name), name);
}

VideoLength measure_video_file(const std::filesystem::path& path) {
  const std::string name = name_of_video_file(path);
  SamplePipeline pipeline(build_file_input(path, VideoSamples::encoded));
  VideoLength length;
  auto start = std::chrono::nanoseconds::max();
  std::chrono::nanoseconds end{0};
  while (const GstMiniOwner<GstSample> sample = pipeline.pull(from_now(longest_file_wait))) {
    GstBuffer* buffer = GST(gst_sample_get_buffer)(sample.get());
    const std::optional<std::chrono::nanoseconds> time = time_of_sample(sample.get());
    const bool is_edited_out = !time && GST_BUFFER_PTS_IS_VALID(buffer);
    if (is_edited_out || GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_DECODE_ONLY)) continue;
    ++length.frames;
    start = std::min(start, time.value_or(end));
    end = std::max(end, time.value_or(end) + duration_of_sample(buffer));
  }
  if (const std::optional<std::string> fault = find_container_fault(path)) {
    length.damage = fmt::format("{} {}.", name, *fault);
  } else if (pipeline.error() || !pipeline.has_ended()) {
    length.damage = fmt::format("cannot read {}. {}", name,
                                pipeline.error().value_or("GStreamer has stalled on it."));
  }
  if (length.frames == 0) throw InputError(length.damage.value_or(name + " has no frame."));
  length.duration = end - start;
  return length;
}

std::string require_video_input() {
  const char* decoder = has_element("nvv4l2decoder") ? "nvv4l2decoder" : "avdec_h264";
  for (const char* element : {"decodebin", "appsink", "qtdemux", "rtspsrc", "h264parse", decoder}) {
    // Asking loads no plugin. Making an element that is missing gives the error that says so.
    if (!has_element(element)) static_cast<void>(make_element(element));
  }
  guint major = 0;
  guint minor = 0;
  guint micro = 0;
  guint nano = 0;
  GST(gst_version)(&major, &minor, &micro, &nano);
  return fmt::format("{}.{}.{}", major, minor, micro);
}

}  // namespace cugrab::detail
