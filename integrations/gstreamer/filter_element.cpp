#include <gst/base/gstbasetransform.h>

#include "element.hpp"
#include "filter.hpp"

// This file is the GObject side of cugrabfilter. `Filter` does the work.
namespace cugrab::plugin {
namespace {

constexpr unsigned pipeline_property = 1;
constexpr unsigned device_property = 2;

struct FilterState {
  std::mutex mutex;  ///< It guards the other members, since queries come on any thread.
  std::string pipeline;
  std::string device = "auto";
  std::shared_ptr<Filter> filter;

  std::string& property(unsigned id) { return id == pipeline_property ? pipeline : device; }
};

struct FilterElement {
  GstBaseTransform parent;
  FilterState* state;
};

GstBaseTransformClass* filter_parent() {
  return static_cast<GstBaseTransformClass*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

FilterState& filter_state(void* element) { return *static_cast<FilterElement*>(element)->state; }

std::string property_of(void* element, unsigned id) {
  const std::lock_guard lock(filter_state(element).mutex);
  return filter_state(element).property(id);
}

/// The result is null unless the element has started.
std::shared_ptr<Filter> filter_of(void* element) {
  const std::lock_guard lock(filter_state(element).mutex);
  return filter_state(element).filter;
}

void replace_filter(void* element, std::shared_ptr<Filter> filter) {
  const std::lock_guard lock(filter_state(element).mutex);
  filter_state(element).filter.swap(filter);
}

/// Does some work with the filter, and returns whether that has succeeded.
template <class Work>
gboolean with_filter(void* element, const Work& work) {
  const auto filter = filter_of(element);
  return static_cast<gboolean>(filter && attempt(element, [&] { work(*filter); }));
}

void set_filter_property(GObject* object, unsigned id, const GValue* value, GParamSpec* /*spec*/) {
  const std::lock_guard lock(filter_state(object).mutex);
  filter_state(object).property(id) = text_of(value);
}

void get_filter_property(GObject* object, unsigned id, GValue* value, GParamSpec* /*spec*/) {
  g_value_set_string(value, property_of(object, id).c_str());
}

GstStateChangeReturn change_filter_state(GstElement* element, GstStateChange change) {
  if (change == GST_STATE_CHANGE_NULL_TO_READY) {
    announce_context(element, property_of(element, device_property));
  }
  return GST_ELEMENT_CLASS(filter_parent())->change_state(element, change);
}

gboolean start_filter(GstBaseTransform* element) {
  return static_cast<gboolean>(attempt(element, [&] {
    replace_filter(element, std::make_shared<Filter>(GST_ELEMENT(element),
                                                     property_of(element, pipeline_property),
                                                     property_of(element, device_property)));
  }));
}

gboolean stop_filter(GstBaseTransform* element) {
  replace_filter(element, nullptr);
  return TRUE;
}

GstCaps* transform_filter_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* caps,
                               GstCaps* wanted) {
  Owned<GstCaps> other(gst_pad_get_pad_template_caps(element->srcpad));
  with_filter(element, [&](Filter& filter) {
    other = direction == GST_PAD_SINK ? filter.outputs_for(caps) : filter.inputs_for(caps);
  });
  if (wanted != nullptr) other = intersect(other.get(), wanted);
  return other.release();
}

gboolean set_filter_caps(GstBaseTransform* element, GstCaps* input, GstCaps* output) {
  return with_filter(element, [&](Filter& filter) { filter.set_caps(input, output); });
}

/// The base class refuses caps without saying why.
gboolean handle_filter_event(GstBaseTransform* element, GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
    GstCaps* caps = nullptr;
    gst_event_parse_caps(event, &caps);
    const auto check = [&](Filter& filter) { filter.require_output_for(caps, element->srcpad); };
    if (with_filter(element, check) == FALSE) {
      gst_event_unref(event);
      return FALSE;
    }
  }
  return filter_parent()->sink_event(element, event);
}

/// The base class would follow downstream's order, and so might convert where nothing asks for it.
GstCaps* fixate_filter_caps(GstBaseTransform* element, GstPadDirection direction, GstCaps* caps,
                            GstCaps* allowed) {
  const Owned<GstCaps> given(allowed);
  return gst_caps_fixate(transform_filter_caps(element, direction, caps, given.get()));
}

gboolean propose_filter_allocation(GstBaseTransform* element, GstQuery* /*downstream*/,
                                   GstQuery* query) {
  return with_filter(element, [&](Filter& filter) { filter.propose_allocation(query); });
}

gboolean decide_filter_allocation(GstBaseTransform* element, GstQuery* query) {
  return with_filter(
      element, [&](Filter& filter) { filter.allow_video_meta(read_allocation_answer(query)); });
}

gboolean query_filter(GstBaseTransform* element, GstPadDirection direction, GstQuery* query) {
  if (GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
      answer_context_query(query, property_of(element, device_property))) {
    return TRUE;
  }
  return filter_parent()->query(element, direction, query);
}

/// The pipeline runs here, because the output buffer wraps its result.
GstFlowReturn make_filter_output(GstBaseTransform* element, GstBuffer* input, GstBuffer** output) {
  const auto process = [&](Filter& filter) { *output = filter.process(input).release(); };
  if (with_filter(element, process) == FALSE) return GST_FLOW_ERROR;
  filter_parent()->copy_metadata(element, input, *output);
  return GST_FLOW_OK;
}

GstFlowReturn keep_filter_output(GstBaseTransform* /*element*/, GstBuffer* /*input*/,
                                 GstBuffer* /*output*/) {
  return GST_FLOW_OK;
}

void finalize_filter(GObject* object) {
  delete &filter_state(object);
  G_OBJECT_CLASS(filter_parent())->finalize(object);
}

void init_filter_class(GstBaseTransformClass* type) {
  GObjectClass* object = G_OBJECT_CLASS(type);
  object->set_property = set_filter_property;
  object->get_property = get_filter_property;
  object->finalize = finalize_filter;
  add_text_property(object, pipeline_property, "pipeline",
                    "The stages that process each picture, such as 'blur size=5 | sobel'");
  add_text_property(object, device_property, "device", device_help, "auto");

  GstElementClass* element = GST_ELEMENT_CLASS(type);
  element->change_state = change_filter_state;
  add_pad_template(element, "sink", GST_PAD_SINK);
  add_pad_template(element, "src", GST_PAD_SRC);
  gst_element_class_set_static_metadata(element, "cugrab filter", "Filter/Effect/Video",
                                        "Runs a cugrab pipeline on the GPU or the CPU", author);

  type->start = start_filter;
  type->stop = stop_filter;
  type->transform_caps = transform_filter_caps;
  type->fixate_caps = fixate_filter_caps;
  type->sink_event = handle_filter_event;
  type->set_caps = set_filter_caps;
  type->propose_allocation = propose_filter_allocation;
  type->decide_allocation = decide_filter_allocation;
  type->query = query_filter;
  type->prepare_output_buffer = make_filter_output;
  type->transform = keep_filter_output;
}

void init_filter(FilterElement* element) { element->state = new FilterState; }

}  // namespace

GType filter_type() {
  static const GType type =
      register_type<FilterElement, GstBaseTransformClass, init_filter_class, init_filter>(
          GST_TYPE_BASE_TRANSFORM, "GstCugrabFilter");
  return type;
}

}  // namespace cugrab::plugin
