#include "sample_pipeline.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "cugrab/internal/passwords.hpp"

namespace cugrab::detail {
namespace {

using namespace std::chrono_literals;

/// An error's text is often no more than "Internal data stream error", so its detail is added.
std::string explain_pipeline_error(GstMessage* message) {
  gchar* debug = nullptr;
  GST(gst_message_parse_error)(message, nullptr, &debug);
  const std::unique_ptr<gchar, void (*)(gpointer)> owned(debug, g_free);
  const std::string_view all = debug != nullptr ? debug : "";
  if (all.find("not-negotiated") != std::string_view::npos) {
    return "Its elements agree on no format (not-negotiated).";
  }
  if (all.find("downstream pool failed") != std::string_view::npos) {
    return "GStreamer's decoder cannot give its pixel format, or has run out of memory.";
  }
  std::string text = error_in(message).value_or("");
  if (!text.empty() && text.back() == '.') text.pop_back();
  // The first line of the detail says where in GStreamer's code the error arose.
  if (const std::size_t line = all.find('\n'); line != std::string_view::npos) {
    text.append(" (").append(all.substr(line + 1, all.find('\n', line + 1) - line - 1)).append(")");
  }
  return without_passwords(text) + ".";
}

}  // namespace

SamplePipeline::SamplePipeline(GstOwner<GstElement> pipeline)
    : pipeline_(std::move(pipeline)),
      sink_(GST_APP_SINK_CAST(GST(gst_bin_get_by_name)(GST_BIN_CAST(pipeline_.get()), sink_name))),
      sink_pad_(GST(gst_element_get_static_pad)(GST_ELEMENT_CAST(sink_.get()), "sink")),
      bus_(GST(gst_element_get_bus)(pipeline_.get())) {
  g_object_set(sink_.get(), "sync", FALSE, "max-buffers", 2U, "enable-last-sample", FALSE, nullptr);
  watch_for_damage(GST_BIN_CAST(pipeline_.get()), damage_);
  const auto change = GST(gst_element_set_state);
  const GstStateChangeReturn paused = change(pipeline_.get(), GST_STATE_PAUSED);
  damage_.is_live = paused == GST_STATE_CHANGE_NO_PREROLL;
  has_started_ = paused != GST_STATE_CHANGE_FAILURE &&
                 change(pipeline_.get(), GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE;
}

SamplePipeline::~SamplePipeline() { GST(gst_element_set_state)(pipeline_.get(), GST_STATE_NULL); }

void SamplePipeline::read_bus() {
  while (const GstMiniOwner<GstMessage> message{
      GST(gst_bus_pop_filtered)(bus_.get(), GST_MESSAGE_ERROR)}) {
    if (error_) continue;
    error_ = explain_pipeline_error(message.get());
    last_news_ = Clock::now();
  }
}

GstMiniOwner<GstSample> SamplePipeline::pull(Clock::time_point deadline) {
  while (!has_ended_) {
    const std::chrono::nanoseconds wait =
        std::clamp<Clock::duration>(deadline - Clock::now(), 0ms, 20ms);
    GstMiniOwner<GstSample> sample(GST(gst_app_sink_try_pull_sample)(sink_.get(), wait.count()));
    const bool is_at_end = !sample && GST(gst_app_sink_is_eos)(sink_.get()) != FALSE;
    read_bus();
    if (sample) {
      last_news_ = Clock::now();
      return sample;
    }
    if (!has_started_ && !error_) error_ = "It did not start.";
    // An error overtakes the frames that are still on their way, and no end may follow them.
    const Clock::duration patience = is_live() ? 0ms : 1000ms;
    has_ended_ = is_at_end || !has_started_ || (error_ && Clock::now() - last_news_ >= patience);
    if (Clock::now() >= deadline) break;
  }
  return nullptr;
}

std::string SamplePipeline::orientation() const {
  for (guint index = 0; true; ++index) {
    const GstMiniOwner<GstEvent> event(
        GST(gst_pad_get_sticky_event)(sink_pad_.get(), GST_EVENT_TAG, index));
    if (!event) return {};
    GstTagList* tags = nullptr;
    GST(gst_event_parse_tag)(event.get(), &tags);
    const gchar* value = nullptr;
    if (GST(gst_tag_list_peek_string_index)(tags, GST_TAG_IMAGE_ORIENTATION, 0, &value) != FALSE) {
      return value;
    }
  }
}

}  // namespace cugrab::detail
