#include "gstreamer.hpp"

#include <fmt/format.h>

#include <string_view>

#include "cugrab/error.hpp"
#include "cugrab/internal/shared_library.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

constexpr const char* video_packages =
    "gstreamer1.0-plugins-base gstreamer1.0-plugins-good gstreamer1.0-plugins-bad "
    "gstreamer1.0-plugins-ugly gstreamer1.0-libav";

const char* library_of(std::string_view function) {
  if (starts_with(function, "gst_app_")) return "libgstapp-1.0.so.0";
  if (starts_with(function, "gst_video_")) return "libgstvideo-1.0.so.0";
  if (starts_with(function, "gst_rtsp_")) return "libgstrtspserver-1.0.so.0";
  if (starts_with(function, "gst_discoverer_") || starts_with(function, "gst_missing_plugin_") ||
      starts_with(function, "gst_is_missing_plugin_") || starts_with(function, "gst_pb_utils_")) {
    return "libgstpbutils-1.0.so.0";
  }
  return "libgstreamer-1.0.so.0";
}

void* load_function(const char* function) {
  const char* library = library_of(function);
  if (void* address = SharedLibrary::open({library}).find<void>(function)) return address;
  const bool serves_rtsp = starts_with(function, "gst_rtsp_");
  throw InputError(
      fmt::format("video needs GStreamer, and its {} is missing. Run: sudo apt-get install {}",
                  library, serves_rtsp ? "libgstrtspserver-1.0-0" : video_packages));
}

void initialize() {
  auto* const init = reinterpret_cast<decltype(gst_init_check)*>(load_function("gst_init_check"));
  GError* failure = nullptr;
  if (init(nullptr, nullptr, &failure) != FALSE) return;
  const std::unique_ptr<GError, void (*)(GError*)> owned(failure, g_error_free);
  throw Error(
      fmt::format("GStreamer did not start: {}.", failure != nullptr ? failure->message : ""));
}

}  // namespace

void* find_in_gstreamer(const char* function) {
  // A failed attempt is made again at the next call.
  [[maybe_unused]] static const bool is_initialized = (initialize(), true);
  return load_function(function);
}

void UnrefMiniObject::operator()(void* object) const noexcept {
  // This cannot fail, since GStreamer has made the object.
  static auto* const unref = SharedLibrary::open({library_of("gst_mini_object_unref")})
                                 .find<void(GstMiniObject*)>("gst_mini_object_unref");
  unref(static_cast<GstMiniObject*>(object));
}

bool has_element(const char* factory) {
  return GstOwner<GstElementFactory>(GST(gst_element_factory_find)(factory)) != nullptr;
}

GstOwner<GstElement> make_element(const char* factory) {
  if (GstElement* element = GST(gst_element_factory_make)(factory, nullptr)) {
    return GstOwner<GstElement>(static_cast<GstElement*>(g_object_ref_sink(element)));
  }
  throw InputError(fmt::format("GStreamer has no element '{}'. Run: sudo apt-get install {}",
                               factory, video_packages));
}

std::optional<std::string> error_in(GstMessage* message) {
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR) return std::nullopt;
  GError* failure = nullptr;
  GST(gst_message_parse_error)(message, &failure, nullptr);
  const std::unique_ptr<GError, void (*)(GError*)> owned(failure, g_error_free);
  return failure->message;
}

}  // namespace cugrab::detail
