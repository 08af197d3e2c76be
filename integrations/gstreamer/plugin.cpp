#include "element.hpp"

GST_DEBUG_CATEGORY(cugrab_debug);

namespace {

gboolean register_features(GstPlugin* plugin) {
  using namespace cugrab::plugin;
  GST_DEBUG_CATEGORY_INIT(cugrab_debug, "cugrab", 0, "cugrab's elements");
  return gst_element_register(plugin, "cugrabsrc", GST_RANK_NONE, source_type()) &
         gst_element_register(plugin, "cugrabfilter", GST_RANK_NONE, filter_type()) &
         gst_device_provider_register(plugin, "cugrabdeviceprovider", GST_RANK_MARGINAL,
                                      device_provider_type());
}

}  // namespace

// The plugin states the oldest GStreamer whose interface it keeps to.
#define PACKAGE "cugrab"
GST_PLUGIN_DEFINE(1, 16, cugrab, "Machine-vision cameras and GPU image processing",
                  register_features, CUGRAB_PLUGIN_VERSION, GST_LICENSE_UNKNOWN, "cugrab", "cugrab")
