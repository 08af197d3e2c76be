#include "caps.hpp"
#include "cugrab/camera.hpp"
#include "element.hpp"

namespace cugrab::plugin {
namespace {

GstElement* create_source(GstDevice* device, const char* name) {
  GstElement* source = gst_element_factory_make("cugrabsrc", name);
  GstStructure* facts = gst_device_get_properties(device);
  if (source != nullptr) {
    g_object_set(source, "camera", gst_structure_get_string(facts, "cugrab.id"), nullptr);
  }
  gst_structure_free(facts);
  return source;
}

void init_device_class(GstDeviceClass* type) { type->create_element = create_source; }
void init_device(GstDevice* /*device*/) {}

/// The caps are those of any camera, because opening this camera could disturb its present user.
void* make_device(const CameraInfo& camera) {
  static const GType type =
      register_type<GstDevice, GstDeviceClass, init_device_class, init_device>(GST_TYPE_DEVICE,
                                                                               "GstCugrabDevice");
  GstStructure* facts = gst_structure_new_empty("cugrab");
  const auto add = [&](const char* name, const std::string& value) {
    const Owned<char> text(g_utf8_make_valid(value.c_str(), -1));
    if (!value.empty()) gst_structure_set(facts, name, G_TYPE_STRING, text.get(), nullptr);
  };
  add("device.api", "cugrab");
  add("device.vendor.name", camera.vendor);
  add("device.product.name", camera.model);
  add("device.serial", camera.serial);
  add("cugrab.id", camera.id);
  add("cugrab.transport", camera.transport);
  add("cugrab.address", camera.address);
  add("cugrab.problem", camera.problem);
  const Owned<char> name(g_utf8_make_valid((camera.vendor + " " + camera.model).c_str(), -1));
  void* device = g_object_new(type, "display-name", name.get(), "device-class", "Video/Source",
                              "caps", all_caps(false).get(), "properties", facts, nullptr);
  gst_structure_free(facts);
  return device;
}

GList* probe_cameras(GstDeviceProvider* provider) {
  GList* devices = nullptr;
  try {
    for (const CameraInfo& camera : list_cameras()) {
      devices = g_list_append(devices, make_device(camera));
    }
  } catch (const std::exception& error) {
    GST_ERROR_OBJECT(provider, "The cameras cannot be listed: %s", error.what());
  }
  return devices;
}

void init_provider_class(GstDeviceProviderClass* type) {
  type->probe = probe_cameras;
  gst_device_provider_class_set_static_metadata(type, "cugrab cameras", "Source/Video",
                                                "Lists the cameras that cugrabsrc opens", author);
}

void init_provider(GstDeviceProvider* /*provider*/) {}

}  // namespace

GType device_provider_type() {
  static const GType type =
      register_type<GstDeviceProvider, GstDeviceProviderClass, init_provider_class, init_provider>(
          GST_TYPE_DEVICE_PROVIDER, "GstCugrabDeviceProvider");
  return type;
}

}  // namespace cugrab::plugin
