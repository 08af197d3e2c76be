#include <mutex>

#include "acquiring.hpp"
#include "bindings.hpp"
#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/video_output.hpp"

namespace cugrab::python {
namespace {

/// A video that threads may share. Call it without the GIL.
class SharedVideo : detail::Immovable {
 public:
  SharedVideo(const std::string& target, const VideoOptions& options)
      : output_(std::in_place, target, options), is_stream_(detail::is_rtsp_address(target)) {}

  ~SharedVideo() {
    // A program that wants to hear of a failure closes the video itself.
    static_cast<void>(detail::failure_of([this] { close(); }));
  }

  void add_frame(const Contents& image, const FrameInfo& info, const detail::VideoClock& source) {
    const std::lock_guard lock(mutex_);
    if (!clock_) clock_ = source;
    write(image, clock_->time_of(info), clock_->rate_hz());
  }

  void add(const Contents& image, std::optional<std::int64_t> time_ns) {
    const std::lock_guard lock(mutex_);
    std::chrono::nanoseconds time = detail::Clock::now().time_since_epoch();
    if (time_ns) {
      time = std::chrono::nanoseconds(*time_ns);
    } else if (!is_stream_) {
      time = last_time_ ? *last_time_ + detail::from_seconds(1 / detail::usual_video_rate_hz)
                        : std::chrono::seconds(0);
    }
    if (time_ns && last_time_ && time <= *last_time_) {
      throw InputError("each picture's time must be later than the time of the picture before.");
    }
    write(image, time, detail::usual_video_rate_hz);
  }

  void close() {
    const std::lock_guard lock(mutex_);
    if (output_) std::exchange(output_, std::nullopt)->finish();
  }

  [[nodiscard]] std::pair<std::string, bool> encoder() {
    const std::lock_guard lock(mutex_);
    return {encoder_.name, encoder_.is_hardware};
  }

 private:
  void write(const Contents& image, std::chrono::nanoseconds time, double rate_hz) {
    if (!output_) throw InputError("the video is closed.");
    const ImageView view = image.buffer->host(Access::read, image.layout());
    encoder_ = output_->prepare({view.size(), rate_hz});
    output_->write(view, time);
    last_time_ = time;
  }

  std::mutex mutex_;
  std::optional<detail::VideoOutput> output_;
  bool is_stream_;
  detail::EncoderChoice encoder_;
  std::optional<detail::VideoClock> clock_;
  std::optional<std::chrono::nanoseconds> last_time_;
};

}  // namespace

void bind_video(nb::module_& module) {
  using namespace nb::literals;
  const nb::call_guard<WithoutGil> others_run;
  nb::class_<SharedVideo>(module, "Video")
      .def_static(
          "open",
          [](const std::filesystem::path& target, const std::string& encoder,
             std::optional<int> bitrate_kbps, std::optional<double> rate_hz) {
            return share<SharedVideo>(target.native(),
                                      VideoOptions{encoder, bitrate_kbps, rate_hz});
          },
          "target"_a, "encoder"_a, "bitrate_kbps"_a.none(), "rate_hz"_a.none(), others_run)
      .def("add_frame",
           [](SharedVideo& self, const Array& image, const FrameArray& frame) {
             const Hold hold = image.hold();
             without_gil([&] { self.add_frame(*hold, frame.info, frame.video_clock); });
           })
      .def(
          "add",
          [](SharedVideo& self, const Array& image, std::optional<std::int64_t> time_ns) {
            const Hold hold = image.hold();
            without_gil([&] { self.add(*hold, time_ns); });
          },
          "image"_a, "time_ns"_a.none())
      .def("encoder", &SharedVideo::encoder, others_run)
      .def("close", &SharedVideo::close, others_run);
}

}  // namespace cugrab::python
