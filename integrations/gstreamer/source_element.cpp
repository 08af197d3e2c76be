#include <gst/base/gstpushsrc.h>

#include <array>
#include <mutex>

#include "capture.hpp"
#include "element.hpp"

// This file is the GObject side of cugrabsrc. `Capture` does the work.
namespace cugrab::plugin {
namespace {

struct SourceState {
  std::mutex mutex;  ///< It guards the settings and the pointer, since queries come on any thread.
  SourceSettings settings;
  std::shared_ptr<Capture> capture;
  std::atomic<bool> is_flushing{false};
};

struct SourceElement {
  GstPushSrc parent;
  SourceState* state;
};

struct SourceProperty {
  const char* name;
  std::string SourceSettings::*member;
  const char* help;
};

constexpr std::array<SourceProperty, 6> source_properties{
    {{"camera", &SourceSettings::camera,
      "A serial number, an address, sim, file:PATH or any other name that 'cugrab grab -c' takes. "
      "Without it, the only camera that is connected"},
     {"features", &SourceSettings::features,
      "The camera's features, separated by spaces, such as 'ExposureTime=5000 Gain=6'"},
     {"load", &SourceSettings::load, "A .pfs file of settings, which is applied before features"},
     {"pipeline", &SourceSettings::pipeline,
      "The stages that process each frame, such as 'demosaic | gamma value=srgb'"},
     {"device", &SourceSettings::device, device_help},
     {"memory", &SourceSettings::memory,
      "The kind of the camera's buffers: auto, mapped, write-combined, registered, managed or "
      "staged"}}};
constexpr unsigned buffers_property = source_properties.size() + 1;

GstBaseSrcClass* source_parent() {
  return static_cast<GstBaseSrcClass*>(g_type_class_peek(GST_TYPE_PUSH_SRC));
}

SourceState& source_state(void* element) { return *static_cast<SourceElement*>(element)->state; }

SourceSettings settings_of(void* element) {
  const std::lock_guard lock(source_state(element).mutex);
  return source_state(element).settings;
}

/// The result is null unless the element is paused or playing.
std::shared_ptr<Capture> capture_of(void* element) {
  const std::lock_guard lock(source_state(element).mutex);
  return source_state(element).capture;
}

void replace_capture(void* element, std::shared_ptr<Capture> capture) {
  const std::lock_guard lock(source_state(element).mutex);
  source_state(element).capture.swap(capture);
}

void set_source_property(GObject* object, unsigned id, const GValue* value, GParamSpec* /*spec*/) {
  SourceState& state = source_state(object);
  const std::lock_guard lock(state.mutex);
  if (id == buffers_property) {
    state.settings.buffers = g_value_get_uint(value);
  } else {
    state.settings.*source_properties.at(id - 1).member = text_of(value);
  }
}

void get_source_property(GObject* object, unsigned id, GValue* value, GParamSpec* /*spec*/) {
  const SourceSettings settings = settings_of(object);
  if (id == buffers_property) {
    g_value_set_uint(value, settings.buffers);
  } else {
    g_value_set_string(value, (settings.*source_properties.at(id - 1).member).c_str());
  }
}

/// The camera is opened before the base class acts, because that needs to know whether it is live.
GstStateChangeReturn change_source_state(GstElement* element, GstStateChange change) {
  if (change == GST_STATE_CHANGE_NULL_TO_READY) {
    announce_context(element, settings_of(element).device);
  } else if (change == GST_STATE_CHANGE_READY_TO_PAUSED) {
    const bool is_open = attempt(element, [&] {
      auto capture = std::make_shared<Capture>(GST_BASE_SRC(element), settings_of(element));
      gst_base_src_set_live(GST_BASE_SRC(element), static_cast<gboolean>(capture->is_live()));
      replace_capture(element, std::move(capture));
    });
    if (!is_open) return GST_STATE_CHANGE_FAILURE;
  } else if (change == GST_STATE_CHANGE_PAUSED_TO_PLAYING) {
    capture_of(element)->drop_old_frames();
  }
  const auto result = GST_ELEMENT_CLASS(source_parent())->change_state(element, change);
  if (change == GST_STATE_CHANGE_PAUSED_TO_READY ||
      (change == GST_STATE_CHANGE_READY_TO_PAUSED && result == GST_STATE_CHANGE_FAILURE)) {
    replace_capture(element, nullptr);
  }
  return result;
}

GstCaps* source_caps(GstBaseSrc* source, GstCaps* filter) {
  const auto capture = capture_of(source);
  const Owned<GstCaps> any(gst_pad_get_pad_template_caps(source->srcpad));
  return intersect(filter, capture ? capture->caps() : any.get()).release();
}

gboolean negotiate_source(GstBaseSrc* source) {
  bool is_agreed = false;
  attempt(source, [&] { is_agreed = capture_of(source)->negotiate(); });
  return static_cast<gboolean>(is_agreed);
}

gboolean decide_source_allocation(GstBaseSrc* source, GstQuery* query) {
  capture_of(source)->allow_video_meta(read_allocation_answer(query));
  return TRUE;
}

gboolean query_source(GstBaseSrc* source, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
      answer_context_query(query, settings_of(source).device)) {
    return TRUE;
  }
  const auto capture = GST_QUERY_TYPE(query) == GST_QUERY_LATENCY ? capture_of(source) : nullptr;
  if (!capture) return source_parent()->query(source, query);
  capture->answer_latency(query);
  return TRUE;
}

template <bool is_flushing>
gboolean set_flushing(GstBaseSrc* source) {
  source_state(source).is_flushing = is_flushing;
  return TRUE;
}

GstFlowReturn create_buffer(GstPushSrc* source, GstBuffer** buffer) {
  GstFlowReturn flow = GST_FLOW_ERROR;
  attempt(source,
          [&] { flow = capture_of(source)->next(source_state(source).is_flushing, buffer); });
  return flow;
}

void finalize_source(GObject* object) {
  delete &source_state(object);
  G_OBJECT_CLASS(source_parent())->finalize(object);
}

void init_source_class(GstPushSrcClass* type) {
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = set_source_property;
  object->get_property = get_source_property;
  object->finalize = finalize_source;
  static const SourceSettings initial;
  unsigned id = 0;
  for (const SourceProperty& property : source_properties) {
    add_text_property(object, ++id, property.name, property.help,
                      (initial.*property.member).c_str());
  }
  g_object_class_install_property(
      object, buffers_property,
      g_param_spec_uint("buffers", "buffers",
                        "The number of the camera's buffers. Frames are copied while downstream "
                        "holds all but two of them",
                        2, FlowSetPool::max_size, initial.buffers, property_flags));

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  element->change_state = change_source_state;
  add_pad_template(element, "src", GST_PAD_SRC);
  gst_element_class_set_static_metadata(
      element, "cugrab camera source", "Source/Video",
      "Acquires from GigE Vision, USB3 Vision, GenTL and V4L2 cameras without copying", author);

  GstBaseSrcClass* source = GST_BASE_SRC_CLASS(type);
  source->get_caps = source_caps;
  source->negotiate = negotiate_source;
  source->decide_allocation = decide_source_allocation;
  source->query = query_source;
  source->unlock = set_flushing<true>;
  source->unlock_stop = set_flushing<false>;
  type->create = create_buffer;
}

void init_source(SourceElement* element) {
  element->state = new SourceState;
  gst_base_src_set_live(GST_BASE_SRC(element), TRUE);
  gst_base_src_set_format(GST_BASE_SRC(element), GST_FORMAT_TIME);
}

}  // namespace

GType source_type() {
  static const GType type =
      register_type<SourceElement, GstPushSrcClass, init_source_class, init_source>(
          GST_TYPE_PUSH_SRC, "GstCugrabSrc");
  return type;
}

}  // namespace cugrab::plugin
