#include "damage_watch.hpp"

#include <gst/video/gstvideodecoder.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <string_view>
#include <utility>

#include "decoder_log.hpp"
#include "zeroed_data.hpp"

namespace cugrab::detail {
namespace {

/// Follows the packets that go into one decoder, and the frames that come out in another order.
class DecoderWatch {
 public:
  DecoderWatch(GstVideoDecoder* decoder, DamageRecord& record)
      : decoder_(decoder), record_(record) {
    sound_times_.fill(GST_CLOCK_TIME_NONE);
  }

  static GstPadProbeReturn on_input(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer watch) {
    auto& self = *static_cast<DecoderWatch*>(watch);
    const std::lock_guard lock(self.mutex_);
    if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0) {
      self.note_packet(static_cast<GstBuffer*>(info->data));
    } else if (GST_EVENT_TYPE(info->data) == GST_EVENT_SEGMENT) {
      self.starts_segment_ = true;
    } else if (GST_EVENT_TYPE(info->data) == GST_EVENT_CAPS) {
      GstCaps* caps = nullptr;
      GST(gst_event_parse_caps)(static_cast<GstEvent*>(info->data), &caps);
      const std::string_view type =
          GST(gst_structure_get_name)(GST(gst_caps_get_structure)(caps, 0));
      self.has_nal_units_ = type == "video/x-h264" || type == "video/x-h265";
    }
    return GST_PAD_PROBE_OK;
  }

  static GstPadProbeReturn on_output(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer watch) {
    auto& self = *static_cast<DecoderWatch*>(watch);
    const std::lock_guard lock(self.mutex_);
    if (self.packets_ > 0 && take_decoder_complaint()) self.note_fault();
    if ((info->type & GST_PAD_PROBE_TYPE_BUFFER) != 0 &&
        !self.is_sound(GST_BUFFER_PTS(info->data))) {
      info->data = GST(gst_mini_object_make_writable)(static_cast<GstMiniObject*>(info->data));
      GST_BUFFER_FLAG_SET(info->data, GST_BUFFER_FLAG_CORRUPTED);
    }
    return GST_PAD_PROBE_OK;
  }

 private:
  /// No codec holds a frame back for more packets than this.
  static constexpr std::size_t reorder_depth = 32;

  void note_packet(GstBuffer* packet) {
    const bool is_live = record_.is_live;
    const bool is_key = !GST_BUFFER_FLAG_IS_SET(packet, GST_BUFFER_FLAG_DELTA_UNIT);
    // At the first packet, a complaint is left over from the thread's last pipeline.
    if (take_decoder_complaint() && packets_ > 0) note_fault();
    if (packets_ == 0) GST(gst_video_decoder_set_max_errors)(decoder_, is_live ? -1 : 0);

    const bool follows_gap = !std::exchange(starts_segment_, false) &&
                             GST_BUFFER_FLAG_IS_SET(packet, GST_BUFFER_FLAG_DISCONT);
    sound_times_[++packets_ % reorder_depth] = last_time_ = GST_BUFFER_PTS(packet);
    if (follows_gap || GST_BUFFER_FLAG_IS_SET(packet, GST_BUFFER_FLAG_CORRUPTED) ||
        is_zeroed(packet)) {
      note_fault();
    }
    if (is_live && (is_key || packets_ == 1)) is_broken_ = !is_key;
    if (is_broken_) distrust_last_packet();
  }

  [[nodiscard]] bool is_zeroed(GstBuffer* packet) const {
    GstMapInfo map;
    if (!has_nal_units_ || GST(gst_buffer_map)(packet, &map, GST_MAP_READ) == FALSE) return false;
    const bool result = has_zeroed_nal_unit({reinterpret_cast<const char*>(map.data), map.size});
    GST(gst_buffer_unmap)(packet, &map);
    return result;
  }

  void note_fault() {
    if (!std::exchange(is_broken_, true)) {
      ++record_.faults;
      broken_from_ = last_time_;
    }
    distrust_last_packet();
  }

  void distrust_last_packet() {
    sound_times_[packets_ % reorder_depth] = GST_CLOCK_TIME_NONE;
    trusted_from_ = packets_ + reorder_depth;
  }

  [[nodiscard]] bool is_sound(GstClockTime time) const {
    if (packets_ >= trusted_from_) return true;
    if (time == GST_CLOCK_TIME_NONE || (!record_.is_live && time >= broken_from_)) return false;
    return std::find(sound_times_.begin(), sound_times_.end(), time) != sound_times_.end();
  }

  GstVideoDecoder* decoder_;
  DamageRecord& record_;
  std::mutex mutex_;  ///< A hardware decoder gives its frames on a thread of its own.
  std::uint64_t packets_ = 0;
  bool has_nal_units_ = false;
  bool starts_segment_ = true;
  bool is_broken_ = false;
  GstClockTime last_time_ = 0;
  GstClockTime broken_from_ = 0;
  /// Once this many packets have gone in, no damaged frame is left in the decoder.
  std::uint64_t trusted_from_ = 0;
  /// These are the times of the latest packets, except for those that damage may have reached.
  std::array<GstClockTime, reorder_depth> sound_times_{};
};

void watch_if_decoder(GstElement* element, DamageRecord& record) {
  if (g_type_is_a(G_OBJECT_TYPE(element), GST(gst_video_decoder_get_type)()) == FALSE) return;
  auto* decoder = GST_VIDEO_DECODER_CAST(element);
  // FFmpeg's log does not say which decoder or frame a line is about. On one thread that is plain.
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), "max-threads") != nullptr) {
    int threads = 0;
    g_object_get(element, "max-threads", &threads, nullptr);
    if (threads == 0) g_object_set(element, "max-threads", 1, nullptr);
  }
  auto* watch = new DecoderWatch(decoder, record);
  g_object_weak_ref(
      G_OBJECT(element),
      [](gpointer owned, GObject* /*decoder*/) { delete static_cast<DecoderWatch*>(owned); },
      watch);
  constexpr auto everything = GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM;
  GST(gst_pad_add_probe)(decoder->sinkpad, everything, DecoderWatch::on_input, watch, nullptr);
  GST(gst_pad_add_probe)(decoder->srcpad, everything, DecoderWatch::on_output, watch, nullptr);
}

void watch_added_element(GstBin* /*pipeline*/, GstBin* /*bin*/, GstElement* element,
                         gpointer record) {
  watch_if_decoder(element, *static_cast<DamageRecord*>(record));
}

}  // namespace

void watch_for_damage(GstBin* pipeline, DamageRecord& record) {
  watch_decoder_log();
  const auto watch = [](const GValue* element, gpointer shared) {
    watch_if_decoder(static_cast<GstElement*>(g_value_get_object(element)),
                     *static_cast<DamageRecord*>(shared));
  };
  GstIterator* elements = GST(gst_bin_iterate_recurse)(pipeline);
  GST(gst_iterator_foreach)(elements, watch, &record);
  GST(gst_iterator_free)(elements);
  g_signal_connect(pipeline, "deep-element-added", G_CALLBACK(watch_added_element), &record);
}

}  // namespace cugrab::detail
