#include "element_chain.hpp"

#include <gst/video/video.h>

namespace cugrab::detail {

ElementChain::ElementChain()
    : pipeline_(make_element("pipeline")),
      bus_(GST(gst_element_get_bus)(pipeline_.get())),
      inlet_(GST(gst_pad_new)("src", GST_PAD_SRC)) {
  g_object_ref_sink(inlet_.get());
}

ElementChain::~ElementChain() {
  GST(gst_element_set_state)(pipeline_.get(), GST_STATE_NULL);
  GST(gst_pad_set_active)(inlet_.get(), FALSE);
}

GstElement* ElementChain::append(const char* factory, Properties properties) {
  const GstOwner<GstElement> element = make_element(factory);
  for (const auto& [name, value] : properties) {
    GST(gst_util_set_object_arg)(G_OBJECT(element.get()), name, value.c_str());
  }
  GST(gst_bin_add)(GST_BIN(pipeline_.get()), element.get());
  if (last_ == nullptr) {
    const GstOwner<GstPad> pad(GST(gst_element_get_static_pad)(element.get(), "sink"));
    GST(gst_pad_link)(inlet_.get(), pad.get());
  } else if (GST(gst_element_link)(last_, element.get()) == FALSE) {
    throw ChainError("it does not turn pictures into H.264");
  }
  return last_ = element.get();
}

void ElementChain::start(GstCaps* caps) {
  GST(gst_pad_set_active)(inlet_.get(), TRUE);
  if (GST(gst_element_set_state)(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    fail("it does not start");
  }
  GstSegment segment;
  GST(gst_segment_init)(&segment, GST_FORMAT_TIME);
  for (GstEvent* event : {GST(gst_event_new_stream_start)("cugrab"), GST(gst_event_new_caps)(caps),
                          GST(gst_event_new_segment)(&segment)}) {
    GST(gst_pad_push_event)(inlet_.get(), event);
  }
}

void ElementChain::push(GstMiniOwner<GstBuffer> buffer) {
  const GstFlowReturn flow = GST(gst_pad_push)(inlet_.get(), buffer.release());
  if (flow == GST_FLOW_NOT_NEGOTIATED) fail("it does not take pictures of this size and rate");
  if (flow != GST_FLOW_OK) fail("it has stopped");
  has_ended_after({});
}

void ElementChain::request_key_frame() {
  constexpr GstClockTime now = GST_CLOCK_TIME_NONE;
  GST(gst_pad_push_event)
  (inlet_.get(), GST(gst_video_event_new_downstream_force_key_unit)(now, now, now, TRUE, 0));
}

void ElementChain::finish(std::chrono::nanoseconds patience) {
  has_ended_after({});
  GST(gst_pad_push_event)(inlet_.get(), GST(gst_event_new_eos)());
  if (!has_ended_after(patience)) throw ChainError("it does not finish");
}

bool ElementChain::has_ended_after(std::chrono::nanoseconds patience) {
  const auto wanted = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  const GstMiniOwner<GstMessage> message(
      GST(gst_bus_timed_pop_filtered)(bus_.get(), patience.count(), wanted));
  if (!message) return false;
  if (std::optional<std::string> error = error_in(message.get())) {
    if (!error->empty() && error->back() == '.') error->pop_back();
    throw ChainError(*error);
  }
  return true;
}

void ElementChain::fail(const char* fallback) {
  has_ended_after(std::chrono::milliseconds(100));
  throw ChainError(fallback);
}

}  // namespace cugrab::detail
