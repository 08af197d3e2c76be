#include "rtsp_writer.hpp"

#include <fmt/format.h>
#include <gst/app/gstappsink.h>

#include <condition_variable>
#include <thread>
#include <utility>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "h264_encoder.hpp"
#include "rtsp_server.hpp"
#include "rtsp_viewers.hpp"

namespace cugrab::detail {
namespace {

/// Encodes each picture once for all clients, and not at all while there are none.
class RtspWriter final : public VideoWriter {
 public:
  RtspWriter(std::string address, VideoOptions options)
      : address_(std::move(address)), options_(std::move(options)) {
    RtspAddress parsed = parse_rtsp_address(address_);
    for (const char* needed : {"h264parse", "rtph264pay", "rtpbin", "appsrc"}) {
      static_cast<void>(make_element(needed));
    }
    mount_.emplace(std::move(parsed), RtspViewers::make_factory(viewers_).get());
    repeater_ = std::thread([this] { repeat_while_idle(); });
  }

  ~RtspWriter() override { stop_repeating(); }

  EncoderChoice prepare(const VideoFormat& format) override {
    const std::lock_guard lock(mutex_);
    return encoder_ = choose_encoder(options_, pictures_.emplace(format));
  }

  void write(const ImageView& picture, std::chrono::nanoseconds time) override {
    const std::lock_guard lock(mutex_);
    repeats_.rethrow_if_failed();
    latest_ = pictures_->convert(picture);
    latest_time_ = time;
    encode_latest();
  }

  void finish() override {
    stop_repeating();
    // The clients get a moment to receive the last frames.
    if (viewers_->end()) std::this_thread::sleep_for(std::chrono::milliseconds(300));
    mount_.reset();
    repeats_.rethrow_if_failed();
  }

 private:
  void start() {
    ElementChain& chain = chain_.emplace();
    append_encoder(chain, encoder_.name, options_, pictures_->format());
    GstElement* sink =
        chain.append("appsink", {{"caps", "video/x-h264,stream-format=avc,alignment=au"},
                                 {"sync", "false"},
                                 {"async", "false"}});
    GstAppSinkCallbacks callbacks{};
    callbacks.new_sample = [](GstAppSink* from, gpointer viewers) {
      const GstMiniOwner<GstSample> sample(GST(gst_app_sink_pull_sample)(from));
      if (sample) static_cast<RtspViewers*>(viewers)->send(sample.get());
      return GST_FLOW_OK;
    };
    GST(gst_app_sink_set_callbacks)(GST_APP_SINK(sink), &callbacks, viewers_.get(), nullptr);
    chain.start(pictures_->caps());
  }

  void encode_latest() {
    last_sent_ = Clock::now();
    const RtspViewers::Need need = viewers_->need();
    if (need == RtspViewers::Need::nothing) return;
    // The buffer gets a time of its own, and shares the picture's memory.
    GstMiniOwner<GstBuffer> buffer(GST(gst_buffer_new)());
    GST(gst_buffer_copy_into)(buffer.get(), latest_.get(), GST_BUFFER_COPY_MEMORY, 0, -1);
    GST(gst_buffer_add_parent_buffer_meta)(buffer.get(), latest_.get());
    times_.stamp(buffer.get(), latest_time_, pictures_->format());
    try {
      if (!chain_) start();
      if (need == RtspViewers::Need::key_frame) chain_->request_key_frame();
      chain_->push(std::move(buffer));
    } catch (const ChainError& error) {
      throw Error(fmt::format("cannot encode for '{}': {}.", address_, error.what()));
    }
  }

  /// A client cannot join without a frame, and gives up on a silent stream. A camera that waits for
  /// its trigger therefore has its last picture repeated.
  void repeat_while_idle() {
    constexpr std::chrono::milliseconds idle_time(500);
    std::unique_lock lock(mutex_);
    while (!stopped_.wait_for(lock, idle_time / 5, [this] { return is_stopped_; })) {
      if (!latest_ || Clock::now() - last_sent_ < idle_time) continue;
      if (!repeats_.attempt([this] { encode_latest(); })) return;
    }
  }

  void stop_repeating() {
    {
      const std::lock_guard lock(mutex_);
      is_stopped_ = true;
    }
    stopped_.notify_all();
    if (repeater_.joinable()) repeater_.join();
  }

  std::string address_;
  VideoOptions options_;
  std::shared_ptr<RtspViewers> viewers_ = std::make_shared<RtspViewers>();
  std::optional<RtspMount> mount_;

  std::mutex mutex_;
  EncoderChoice encoder_;
  std::optional<YuvPictures> pictures_;
  std::optional<ElementChain> chain_;
  BufferTimes times_;
  GstMiniOwner<GstBuffer> latest_;
  std::chrono::nanoseconds latest_time_{0};
  Clock::time_point last_sent_;
  FirstFailure repeats_;
  bool is_stopped_ = false;
  std::condition_variable stopped_;
  std::thread repeater_;
};

}  // namespace

std::unique_ptr<VideoWriter> open_rtsp_writer(const std::string& address,
                                              const VideoOptions& options) {
  return std::make_unique<RtspWriter>(address, options);
}

}  // namespace cugrab::detail
