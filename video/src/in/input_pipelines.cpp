#include "input_pipelines.hpp"

#include <fmt/format.h>

#include <string_view>

#include "cugrab/error.hpp"
#include "cugrab/internal/passwords.hpp"
#include "cugrab/internal/text.hpp"
#include "sample_pipeline.hpp"
#include "transport_stream_scan.hpp"

namespace cugrab::detail {
namespace {

/// An element that could give any format, as a test source can, takes the first of these.
constexpr const char* readable_caps =
    "video/x-raw,format={RGB,GRAY8,NV12,I420}; video/x-raw; video/x-bayer";

constexpr const char* decoder_packages =
    "sudo apt-get install gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-libav";

/// These are the answers to decodebin's signal autoplug-select, which has no public header.
enum class Autoplug : std::uint8_t { use, expose, skip };

GstElement* add_to_input(GstElement* pipeline, const char* factory) {
  GstElement* element = make_element(factory).release();
  GST(gst_bin_add)(GST_BIN_CAST(pipeline), element);
  g_object_unref(element);  // The pipeline holds it from here on.
  return element;
}

void fail_input(GstElement* element, const std::string& sentences) {
  GST(gst_element_message_full)
  (element, GST_MESSAGE_ERROR, GST(gst_stream_error_quark)(), GST_STREAM_ERROR_FAILED,
   g_strdup(sentences.c_str()), nullptr, "", "", 0);
}

std::string_view media_type_of(const GstCaps* caps) {
  if (caps == nullptr || GST(gst_caps_get_size)(caps) == 0) return {};
  return GST(gst_structure_get_name)(GST(gst_caps_get_structure)(caps, 0));
}

bool is_picture_type(std::string_view type) {
  return starts_with(type, "video/") || starts_with(type, "image/");
}

GstOwner<GstPad> input_pad_of(GstElement* element) {
  return GstOwner<GstPad>(GST(gst_element_get_static_pad)(element, "sink"));
}

bool has_linked_input(GstElement* element) {
  return GST(gst_pad_is_linked)(input_pad_of(element).get()) != FALSE;
}

/// An appsink keeps to the order of the formats that it is offered. This puts its own order first.
GstPadProbeReturn answer_with_readable_caps(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer caps) {
  auto* query = static_cast<GstQuery*>(info->data);
  if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS) return GST_PAD_PROBE_OK;
  GstCaps* offered = nullptr;
  GST(gst_query_parse_caps)(query, &offered);
  auto* own = static_cast<GstCaps*>(caps);
  const GstMiniOwner<GstCaps> common(GST(gst_caps_intersect_full)(
      own, offered != nullptr ? offered : own, GST_CAPS_INTERSECT_FIRST));
  GST(gst_query_set_caps_result)(query, common.get());
  return GST_PAD_PROBE_HANDLED;
}

void accept_readable_caps(GstElement* sink) {
  GstCaps* caps = GST(gst_caps_from_string)(readable_caps);
  g_object_set(sink, "caps", caps, nullptr);
  GST(gst_pad_add_probe)
  (input_pad_of(sink).get(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, answer_with_readable_caps, caps,
   [](gpointer owned) { UnrefMiniObject()(owned); });
}

void link_first_video(GstElement* decoder, GstPad* pad, GstElement* sink) try {
  GstMiniOwner<GstCaps> caps(GST(gst_pad_get_current_caps)(pad));
  if (!caps) caps.reset(GST(gst_pad_query_caps)(pad, nullptr));
  if (!is_picture_type(media_type_of(caps.get())) || has_linked_input(sink)) return;
  GstElement* next = sink;
  // A Jetson's decoder gives memory that only NVIDIA's converter can read.
  if (GST(gst_caps_features_contains)(GST(gst_caps_get_features)(caps.get(), 0), "memory:NVMM") !=
      FALSE) {
    next = add_to_input(GST_ELEMENT_PARENT(sink), "nvvidconv");
    const GstMiniOwner<GstCaps> plain(GST(gst_caps_from_string)("video/x-raw,format=NV12"));
    GST(gst_element_link_filtered)(next, sink, plain.get());
    GST(gst_element_sync_state_with_parent)(next);
  }
  if (GST(gst_pad_link)(pad, input_pad_of(next).get()) != GST_PAD_LINK_OK) {
    fail_input(decoder, "Its decoder gives no frames in main memory.");
  }
} catch (const std::exception& error) {
  fail_input(decoder, error.what());
}

void require_linked_video(GstElement* from, GstElement* next) {
  if (!has_linked_input(next)) fail_input(from, "It has no video.");
}

void report_missing_decoder(GstElement* decoder, GstPad* /*pad*/, GstCaps* caps, GstElement* sink) {
  const std::string_view type = media_type_of(caps);
  if (has_linked_input(sink) || (!is_picture_type(type) && type != "application/x-rtp")) return;
  fail_input(decoder, fmt::format("GStreamer has no element that reads {}. Run: {}", type,
                                  decoder_packages));
}

int select_input_element(GstElement* /*decoder*/, GstPad* /*pad*/, GstCaps* caps,
                         GstElementFactory* factory, gpointer decodes) {
  const auto is_a = [&](GstElementFactoryListType type) {
    return GST(gst_element_factory_list_is_type)(factory, type) != FALSE;
  };
  const bool is_wanted = decodes != nullptr && is_picture_type(media_type_of(caps));
  if (is_a(GST_ELEMENT_FACTORY_TYPE_DECODER) && !is_wanted)
    return static_cast<int>(Autoplug::expose);
  // This decoder conceals damage without a word.
  const bool is_silent = std::string_view(GST_OBJECT_NAME(factory)) == "jpegdec";
  return static_cast<int>(is_silent && has_element("avdec_mjpeg") ? Autoplug::skip : Autoplug::use);
}

/// Adds a decodebin and the appsink that its video goes to, and returns the decodebin.
GstElement* add_decoder_and_sink(GstElement* pipeline, VideoSamples samples) {
  GstElement* decoder = add_to_input(pipeline, "decodebin");
  const GstOwner<GstElement> owned_sink = make_element("appsink");
  GstElement* sink = owned_sink.get();
  g_object_set(sink, "name", SamplePipeline::sink_name, nullptr);
  GST(gst_bin_add)(GST_BIN_CAST(pipeline), sink);
  const bool decodes = samples == VideoSamples::decoded;
  if (decodes) accept_readable_caps(sink);
  g_signal_connect(decoder, "autoplug-select", G_CALLBACK(select_input_element),
                   decodes ? sink : nullptr);
  g_signal_connect(decoder, "pad-added", G_CALLBACK(link_first_video), sink);
  g_signal_connect(decoder, "no-more-pads", G_CALLBACK(require_linked_video), sink);
  g_signal_connect(decoder, "unknown-type", G_CALLBACK(report_missing_decoder), sink);
  return decoder;
}

GstPadProbeReturn end_at_transport_fault(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer scan) {
  auto* buffer = static_cast<GstBuffer*>(info->data);
  const std::uint64_t end = buffer->offset + GST(gst_buffer_get_size)(buffer);
  const auto fault = static_cast<TransportStreamScan*>(scan)->find_fault_before(end);
  if (!fault || *fault >= end) return GST_PAD_PROBE_OK;
  if (*fault > buffer->offset) {
    GST(gst_buffer_resize)(buffer, 0, static_cast<gssize>(*fault - buffer->offset));
    return GST_PAD_PROBE_OK;
  }
  UnrefMiniObject()(buffer);
  GST_PAD_PROBE_INFO_FLOW_RETURN(info) = GST_FLOW_EOS;
  return GST_PAD_PROBE_HANDLED;
}

/// The demuxer of MPEG-TS would skip damage without a sign, so it gets only the bytes before it.
/// Returns the element that the file's bytes come from.
GstElement* guard_transport_stream(GstElement* source, const std::filesystem::path& path) {
  auto scan = std::make_unique<TransportStreamScan>(path);
  if (!scan->is_transport_stream()) return source;
  // Behind a queue, the demuxer reads the file in order.
  GstElement* queue = add_to_input(GST_ELEMENT_PARENT(source), "queue");
  GST(gst_element_link)(source, queue);
  GST(gst_pad_add_probe)
  (input_pad_of(queue).get(), GST_PAD_PROBE_TYPE_BUFFER, end_at_transport_fault, scan.release(),
   [](gpointer owned) { delete static_cast<TransportStreamScan*>(owned); });
  return queue;
}

gboolean select_rtsp_video(GstElement* /*source*/, guint /*index*/, GstCaps* caps,
                           gpointer /*unused*/) {
  const char* media = GST(gst_structure_get_string)(GST(gst_caps_get_structure)(caps, 0), "media");
  return static_cast<gboolean>(media != nullptr && std::string_view(media) == "video");
}

void link_rtsp_stream(GstElement* /*source*/, GstPad* pad, GstElement* decoder) {
  if (!has_linked_input(decoder)) GST(gst_pad_link)(pad, input_pad_of(decoder).get());
}

/// Packets that come in order then pass at once, and the latency only limits their backlog.
void start_without_buffering(GstBin* /*source*/, GstBin* /*bin*/, GstElement* element,
                             gpointer /*unused*/) {
  constexpr const char* property = "faststart-min-packets";
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), property) == nullptr) return;
  g_object_set(element, property, 1U, nullptr);
}

/// A pipeline that was written for OpenCV ends in an appsink of its own.
std::string_view without_last_appsink(std::string_view text) {
  const std::size_t link = text.rfind('!');
  if (link == std::string_view::npos) return text;
  const std::string_view last = trim(text.substr(link + 1));
  return last == "appsink" || starts_with(last, "appsink ") ? text.substr(0, link) : text;
}

const char* advice_on_pipeline_text(const GError& failure) {
  if (failure.code == GST_PARSE_ERROR_NO_SUCH_ELEMENT) {
    return "Check its name with gst-inspect-1.0, or install the plugin that has it.";
  }
  if (std::string_view(failure.message).find(SamplePipeline::sink_name) != std::string_view::npos) {
    return "Its last element must give raw video in main memory: end it with decodebin, "
           "videoconvert or nvvidconv, and with no sink.";
  }
  return "Write it as for gst-launch-1.0, without the sink.";
}

}  // namespace

GstOwner<GstElement> build_file_input(const std::filesystem::path& path, VideoSamples samples) {
  GstOwner<GstElement> pipeline = make_element("pipeline");
  GstElement* source = add_to_input(pipeline.get(), "filesrc");
  g_object_set(source, "location", path.c_str(), nullptr);
  GST(gst_element_link)
  (guard_transport_stream(source, path), add_decoder_and_sink(pipeline.get(), samples));
  return pipeline;
}

GstOwner<GstElement> build_rtsp_input(const RtspRequest& address) {
  GstOwner<GstElement> pipeline = make_element("pipeline");
  GstElement* source = add_to_input(pipeline.get(), "rtspsrc");
  GstElement* decoder = add_decoder_and_sink(pipeline.get(), VideoSamples::decoded);
  constexpr guint64 timeout_us = 5'000'000;
  g_object_set(source, "location", address.location.c_str(), "tcp-timeout", timeout_us,
               "drop-on-latency", TRUE, nullptr);
  GST(gst_util_set_object_arg)(G_OBJECT(source), "protocols", "tcp");
  if (!address.user.empty()) {
    g_object_set(source, "user-id", address.user.c_str(), "user-pw", address.password.c_str(),
                 nullptr);
  }
  g_signal_connect(source, "select-stream", G_CALLBACK(select_rtsp_video), nullptr);
  g_signal_connect(source, "pad-added", G_CALLBACK(link_rtsp_stream), decoder);
  g_signal_connect(source, "deep-element-added", G_CALLBACK(start_without_buffering), nullptr);
  return pipeline;
}

GstOwner<GstElement> build_text_input(const std::string& text, const std::string& name) {
  if (trim(text).empty()) {
    throw InputError("'gst:' needs a GStreamer pipeline, as in 'gst:videotestsrc'.");
  }
  static_cast<void>(make_element("appsink"));  // It names the package if that is missing.
  const std::string whole =
      fmt::format("{} ! appsink name={} caps=\"{}\"", without_last_appsink(text),
                  SamplePipeline::sink_name, readable_caps);
  GError* failure = nullptr;
  GstElement* parsed =
      GST(gst_parse_launch_full)(whole.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &failure);
  const std::unique_ptr<GError, void (*)(GError*)> owned(failure, g_error_free);
  GstOwner<GstElement> pipeline(
      parsed != nullptr ? static_cast<GstElement*>(g_object_ref_sink(parsed)) : nullptr);
  if (failure != nullptr) {
    throw InputError(fmt::format("{} is no pipeline that GStreamer can build: {}. {}", name,
                                 without_passwords(failure->message),
                                 advice_on_pipeline_text(*failure)));
  }
  const bool is_bin =
      pipeline && g_type_is_a(G_OBJECT_TYPE(parsed), GST(gst_bin_get_type)()) != FALSE;
  const GstOwner<GstElement> sink(
      is_bin ? GST(gst_bin_get_by_name)(GST_BIN_CAST(parsed), SamplePipeline::sink_name) : nullptr);
  if (!sink) throw InputError(fmt::format("{} ends inside a quotation. Close it.", name));
  accept_readable_caps(sink.get());
  return pipeline;
}

}  // namespace cugrab::detail
