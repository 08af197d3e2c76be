#include "element.hpp"

#include "caps.hpp"
#include "cuda_memory.hpp"
#include "cugrab/error.hpp"

namespace cugrab::plugin {
namespace {

Owned<GstContext> cuda_context_of(const std::string& device) {
  try {
    const CudaMemory* memory = CudaMemory::find(Device::open(device));
    return memory == nullptr ? nullptr : memory->context();
  } catch (const std::exception&) {
    return nullptr;  // The element reports a bad device when it starts.
  }
}

}  // namespace

void add_pad_template(GstElementClass* type, const char* name, GstPadDirection direction) {
  const Owned<GstCaps> caps = all_caps(true);
  gst_element_class_add_pad_template(
      type, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
}

void add_text_property(GObjectClass* type, unsigned id, const char* name, const char* help,
                       const char* initial) {
  g_object_class_install_property(type, id,
                                  g_param_spec_string(name, name, help, initial, property_flags));
}

std::string text_of(const GValue* value) {
  const char* text = g_value_get_string(value);
  return text == nullptr ? "" : text;
}

void post_error(GstElement* element, const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) {
    GST_ELEMENT_ERROR(element, RESOURCE, SETTINGS, ("%s", error.what()), (nullptr));
  } else if (dynamic_cast<const CameraError*>(&error) != nullptr) {
    GST_ELEMENT_ERROR(element, RESOURCE, READ, ("%s", error.what()), (nullptr));
  } else {
    GST_ELEMENT_ERROR(element, RESOURCE, FAILED, ("%s", error.what()), (nullptr));
  }
}

void post_warning(GstElement* element, const std::string& text) {
  GST_ELEMENT_WARNING(element, RESOURCE, FAILED, ("%s", text.c_str()), (nullptr));
}

bool answer_context_query(GstQuery* query, const std::string& device) {
  const char* type = nullptr;
  gst_query_parse_context_type(query, &type);
  if (g_strcmp0(type, CudaMemory::context_type) != 0) return false;
  const Owned<GstContext> context = cuda_context_of(device);
  if (context) gst_query_set_context(query, context.get());
  return context != nullptr;
}

void announce_context(GstElement* element, const std::string& device) {
  if (Owned<GstContext> context = cuda_context_of(device)) {
    gst_element_post_message(element,
                             gst_message_new_have_context(GST_OBJECT(element), context.release()));
  }
}

bool read_allocation_answer(GstQuery* query) {
  while (gst_query_get_n_allocation_pools(query) > 0) {
    gst_query_remove_nth_allocation_pool(query, 0);
  }
  return gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr) != FALSE;
}

}  // namespace cugrab::plugin
