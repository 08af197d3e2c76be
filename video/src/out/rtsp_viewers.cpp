#include "rtsp_viewers.hpp"

#include <gst/app/gstappsrc.h>

#include <algorithm>
#include <cstdlib>

namespace cugrab::detail {
namespace {

constexpr guint64 most_queued_bytes = guint64{2} << 20U;

guint64 queued_bytes(GstElement* source) {
  return GST(gst_app_src_get_current_level_bytes)(GST_APP_SRC(source));
}

/// A source that is starting has its clock before it has its base time. A frame that was timed then
/// would lie far in the future, and the client's pipeline would wait for it.
bool is_playing(GstElement* source) {
  GstState state = GST_STATE_NULL;
  GST(gst_element_get_state)(source, &state, nullptr, 0);
  return state == GST_STATE_PLAYING;
}

/// A client that has fallen behind gets frames again only when it has caught up.
bool can_take(GstElement* source, bool awaits_key_frame) {
  return is_playing(source) && queued_bytes(source) <= (awaits_key_frame ? 0 : most_queued_bytes);
}

}  // namespace

GstOwner<GstRTSPMediaFactory> RtspViewers::make_factory(
    const std::shared_ptr<RtspViewers>& viewers) {
  using Shared = std::shared_ptr<RtspViewers>;
  GstOwner<GstRTSPMediaFactory> factory(GST(gst_rtsp_media_factory_new)());
  // The key frames carry their parameter sets already. The payloader would repeat those before each
  // slice, and FFmpeg would then take the slices for separate frames.
  GST(gst_rtsp_media_factory_set_launch)
  (factory.get(),
   "( appsrc name=source is-live=true format=time ! "
   "rtph264pay name=pay0 pt=96 )");
  GST(gst_rtsp_media_factory_set_protocols)
  (factory.get(),
   static_cast<GstRTSPLowerTrans>(GST_RTSP_LOWER_TRANS_UDP | GST_RTSP_LOWER_TRANS_TCP));
  const auto join = +[](GstRTSPMediaFactory* /*factory*/, GstRTSPMedia* media, gpointer shared) {
    (*static_cast<Shared*>(shared))->add(media);
  };
  g_signal_connect_data(
      factory.get(), "media-configure", G_CALLBACK(join), new Shared(viewers),
      [](gpointer shared, GClosure* /*closure*/) { delete static_cast<Shared*>(shared); },
      GConnectFlags{});
  return factory;
}

void RtspViewers::add(GstRTSPMedia* media) {
  const GstOwner<GstElement> bin(GST(gst_rtsp_media_get_element)(media));
  const GstOwner<GstElement> source(GST(gst_bin_get_by_name)(GST_BIN(bin.get()), "source"));
  const std::lock_guard lock(mutex_);
  viewers_.emplace_back(source.get());
}

template <class Visit>
void RtspViewers::for_each(const Visit& visit) {
  const std::lock_guard lock(mutex_);
  viewers_.remove_if([&](Viewer& viewer) {
    const GstOwner<GstElement> source(static_cast<GstElement*>(g_weak_ref_get(&viewer.source)));
    if (source) visit(viewer, source.get());
    return !source;
  });
}

RtspViewers::Need RtspViewers::need() {
  Need most = Need::nothing;
  for_each([&](const Viewer& viewer, GstElement* source) {
    const bool can_start = viewer.awaits_key_frame && can_take(source, true);
    most = std::max(most, can_start ? Need::key_frame : Need::frames);
  });
  return most;
}

void RtspViewers::send(GstSample* sample) {
  for_each([&](Viewer& viewer, GstElement* source) { viewer.send(source, sample); });
}

bool RtspViewers::end() {
  bool has_any = false;
  for_each([&](const Viewer& /*viewer*/, GstElement* source) {
    GST(gst_app_src_end_of_stream)(GST_APP_SRC(source));
    has_any = true;
  });
  return has_any;
}

void RtspViewers::Viewer::send(GstElement* element, GstSample* sample) {
  GstBuffer* frame = GST(gst_sample_get_buffer)(sample);
  const GstOwner<GstClock> clock(GST(gst_element_get_clock)(element));
  awaits_key_frame =
      !clock || !can_take(element, awaits_key_frame) ||
      (awaits_key_frame && GST_BUFFER_FLAG_IS_SET(frame, GST_BUFFER_FLAG_DELTA_UNIT));
  if (awaits_key_frame) return;

  // The frames keep their own spacing, unless the camera's clock strays from the server's clock.
  constexpr GstClockTimeDiff most_stray = 250 * GST_MSECOND;
  const GstClockTimeDiff now =
      GST_CLOCK_DIFF(GST(gst_element_get_base_time)(element), GST(gst_clock_get_time)(clock.get()));
  const auto own_time = static_cast<GstClockTimeDiff>(frame->pts);
  if (last_time < 0 || std::abs(own_time + offset - now) > most_stray) offset = now - own_time;
  last_time = std::max<GstClockTimeDiff>(own_time + offset, last_time + 25 * GST_USECOND);

  // The copy shares the frame's memory.
  auto* copy = GST_BUFFER_CAST(GST(gst_mini_object_copy)(GST_MINI_OBJECT_CAST(frame)));
  copy->pts = copy->dts = last_time;
  GST(gst_app_src_set_caps)(GST_APP_SRC(element), GST(gst_sample_get_caps)(sample));
  awaits_key_frame = GST(gst_app_src_push_buffer)(GST_APP_SRC(element), copy) != GST_FLOW_OK;
}

}  // namespace cugrab::detail
