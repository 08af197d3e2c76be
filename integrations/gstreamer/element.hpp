#pragma once

#include <gst/gst.h>

#include <exception>
#include <string>

GST_DEBUG_CATEGORY_EXTERN(cugrab_debug);
#define GST_CAT_DEFAULT cugrab_debug

// This is what the plugin's elements have in common.
namespace cugrab::plugin {

[[nodiscard]] GType source_type();
[[nodiscard]] GType filter_type();
[[nodiscard]] GType device_provider_type();

constexpr const char* author = "The cugrab maintainers";
constexpr const char* device_help = "Where the pipeline runs: auto, cpu, cuda or cuda:N";

/// Every property is read when its element leaves the state READY.
constexpr auto property_flags = static_cast<GParamFlags>(
    static_cast<unsigned>(G_PARAM_READWRITE) | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY);

/// Registers a subclass, whose instances are `Instance` and whose class adds nothing to `Class`.
template <class Instance, class Class, void (*init_class)(Class*), void (*init)(Instance*)>
GType register_type(GType parent, const char* name) {
  return g_type_register_static_simple(
      parent, name, sizeof(Class),
      [](void* type, void* /*data*/) { init_class(static_cast<Class*>(type)); }, sizeof(Instance),
      [](GTypeInstance* instance, void* /*type*/) { init(reinterpret_cast<Instance*>(instance)); },
      GTypeFlags{});
}

void add_pad_template(GstElementClass* type, const char* name, GstPadDirection direction);
void add_text_property(GObjectClass* type, unsigned id, const char* name, const char* help,
                       const char* initial = "");
[[nodiscard]] std::string text_of(const GValue* value);

void post_error(GstElement* element, const std::exception& error);
void post_warning(GstElement* element, const std::string& text);

/// Does the work and returns true, or else posts its exception on the bus. GStreamer's callbacks
/// must not throw.
template <class Work>
bool attempt(void* element, const Work& work) noexcept {
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    post_error(GST_ELEMENT(element), error);
    return false;
  }
}

/// Answers a query for a CUDA context with cugrab's own context on that device, if it has one.
[[nodiscard]] bool answer_context_query(GstQuery* query, const std::string& device);
/// Gives that context to all elements of the pipeline that have none yet.
void announce_context(GstElement* element, const std::string& device);

/// Returns whether downstream's answer says that it follows a video meta, and removes the pools
/// from that answer, since the elements deliver cugrab's own memory.
[[nodiscard]] bool read_allocation_answer(GstQuery* query);

}  // namespace cugrab::plugin
