#include "capture.hpp"

#include <algorithm>
#include <cmath>

#include "camera_caps.hpp"
#include "element.hpp"

namespace cugrab::plugin {
namespace {

// The camera keeps one buffer to fill and one to follow it, however many frames downstream holds.
constexpr std::size_t buffers_kept = 2;
// A wait for a frame cannot be interrupted, so it looks this often for a flush.
constexpr std::chrono::milliseconds flush_check{50};

Camera open_camera(const SourceSettings& settings) {
  Camera camera = Camera::open(settings.camera);
  if (!settings.load.empty()) camera.load(settings.load);
  set_features(camera, settings.features);
  return camera;
}

GstClockTime period_of(double rate_hz) {
  return rate_hz > 0 ? static_cast<GstClockTime>(std::llround(1e9 / rate_hz)) : GST_CLOCK_TIME_NONE;
}

}  // namespace

Capture::Capture(GstBaseSrc* element, const SourceSettings& settings)
    : element_(element),
      buffer_count_(settings.buffers),
      memory_(parse_memory(settings.memory)),
      stages_(settings.pipeline),
      stream_(Device::open(settings.device)),
      camera_(open_camera(settings)),
      offers_cuda_(CudaMemory::find(stream_.device()) != nullptr),
      caps_(offered_caps(camera_, stages_, offers_cuda_)),
      rate_hz_(frame_rate_hz(camera_)) {}

void Capture::answer_latency(GstQuery* query) const {
  const GstClockTime period = period_of(rate_hz_);
  if (is_live() && GST_CLOCK_TIME_IS_VALID(period)) {
    gst_query_set_latency(query, TRUE, period, period * buffer_count_);
  } else {
    gst_query_set_latency(query, static_cast<gboolean>(is_live()), 0, GST_CLOCK_TIME_NONE);
  }
}

bool Capture::negotiate() {
  const Owned<GstCaps> present(gst_pad_get_current_caps(element_->srcpad));
  if (input_ && present) {
    const Owned<GstCaps> accepted(gst_pad_peer_query_caps(element_->srcpad, present.get()));
    if (gst_caps_is_empty(accepted.get()) == FALSE) return true;
  }
  // A file would start again from its first frame.
  if (acquisition_ && !is_live()) return agree_on_caps(input_);
  acquisition_.reset();
  previous_.reset();
  return agree_on_caps(std::nullopt);
}

bool Capture::agree_on_caps(const std::optional<ImageSpec>& frame) {
  const Owned<GstCaps> offered = offered_caps(camera_, stages_, offers_cuda_, frame);
  const Owned<GstCaps> accepted(gst_pad_peer_query_caps(element_->srcpad, offered.get()));
  Owned<GstCaps> allowed = intersect(offered.get(), accepted.get());
  if (gst_caps_is_empty(allowed.get()) != FALSE) {
    const Owned<GstCaps> wanted(gst_pad_peer_query_caps(element_->srcpad, nullptr));
    const Owned<GstCaps> summary(gst_caps_simplify(gst_caps_copy(offered.get())));
    throw InputError("the camera '" + camera_.info().id + "' offers " + describe(summary.get()) +
                     ", but downstream takes only " + describe(wanted.get()) + ".");
  }
  const Owned<GstCaps> caps = settle_caps(std::move(allowed), camera_, stages_, frame);
  const BufferFormat format = parse_caps(caps.get());
  const ImageSpec input = frame ? *frame : camera_.spec();
  GST_INFO_OBJECT(element_, "%s becomes %s", to_string(input).c_str(),
                  describe(caps.get()).c_str());

  input_.reset();
  processor_.reset();
  if (!stages_.is_empty() || input != format.spec) {
    processor_.emplace(stream_.device(), stages_, input, format.spec, memory_);
    for (const std::string& text : processor_->warnings())
      post_warning(GST_ELEMENT(element_), text);
  }
  wrapper_.set_format(format);
  int frames = 0;
  int seconds = 1;
  gst_structure_get_fraction(gst_caps_get_structure(caps.get(), 0), "framerate", &frames, &seconds);
  rate_hz_ = static_cast<double>(frames) / seconds;
  if (gst_base_src_set_caps(element_, caps.get()) == FALSE) return false;
  input_ = input;
  gst_element_post_message(GST_ELEMENT(element_), gst_message_new_latency(GST_OBJECT(element_)));
  return true;
}

void Capture::start() {
  AcquisitionOptions options;
  options.on_event = [element = GST_ELEMENT(element_)](const CameraEvent& event) {
    if (event.kind != CameraEvent::Kind::reconnected) return post_warning(element, event.message);
    GST_ELEMENT_INFO(element, RESOURCE, READ, ("%s", event.message.c_str()), (nullptr));
  };
  FlowSetPool pool(stream_.device(), camera_.flow_set_info(), buffer_count_, memory_);
  acquisition_.emplace(camera_, pool, Until{}, options);
}

GstFlowReturn Capture::next(const std::atomic<bool>& is_flushing, GstBuffer** buffer) {
  if (!acquisition_) start();
  Frame frame;
  while (!frame) {
    if (is_flushing) return GST_FLOW_FLUSHING;
    WaitResult waited = acquisition_->wait_for(flush_check);
    if (waited.status == WaitStatus::end) return GST_FLOW_EOS;
    const bool is_old = is_live() && waited.frame.info().arrival < oldest_wanted_.load();
    if (!is_old) frame = std::move(waited.frame);
  }
  // The images in a folder may differ from one another.
  if (input_ != frame.spec() && !agree_on_caps(frame.spec())) {
    return GST_PAD_IS_FLUSHING(element_->srcpad) ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
  }
  Owned<GstBuffer> made = processor_ ? wrapper_.wrap(processor_->run(frame, stream_))
                                     : wrapper_.wrap(frame.lease(), buffer_count_ - buffers_kept);
  stamp(made.get(), frame.info());
  *buffer = made.release();
  return GST_FLOW_OK;
}

void Capture::stamp(GstBuffer* buffer, const FrameInfo& frame) {
  GST_BUFFER_PTS(buffer) = is_live() ? live_time(frame) : stored_time(frame);
  GST_BUFFER_DURATION(buffer) = period_of(rate_hz_);
  GST_BUFFER_OFFSET(buffer) = frame.id;
  GST_BUFFER_OFFSET_END(buffer) = frame.id + 1;
  gst_buffer_add_reference_timestamp_meta(buffer, camera_clock_.get(), frame.camera_time.count(),
                                          GST_CLOCK_TIME_NONE);
  if (!previous_ || frame.sequence != previous_->sequence + 1 ||
      frame.connection != previous_->connection) {
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DISCONT);
  }
  previous_ = frame;
  previous_time_ = GST_BUFFER_PTS(buffer);
}

/// Returns the pipeline's running time at the frame's arrival.
GstClockTime Capture::live_time(const FrameInfo& frame) const {
  const Owned<GstClock> clock(gst_element_get_clock(GST_ELEMENT(element_)));
  if (!clock) return GST_CLOCK_TIME_NONE;
  const auto running = GST_CLOCK_DIFF(gst_element_get_base_time(GST_ELEMENT(element_)),
                                      gst_clock_get_time(clock.get()));
  const std::chrono::nanoseconds age = std::chrono::steady_clock::now() - frame.arrival;
  return std::max<GstClockTimeDiff>(running - age.count(), 0);
}

/// A file's frames follow the rate in the caps, or else their own times.
GstClockTime Capture::stored_time(const FrameInfo& frame) const {
  if (!previous_) return 0;
  if (rate_hz_ > 0) return previous_time_ + period_of(rate_hz_);
  const auto step = frame.camera_time - previous_->camera_time;
  return previous_time_ + std::max<GstClockTimeDiff>(step.count(), 1);
}

}  // namespace cugrab::plugin
