#pragma once

#include <gst/gst.h>

#include <memory>
#include <optional>
#include <string>

/// Gives a function of GStreamer's core, app, video, pbutils or RTSP server library, as in
/// `GST(gst_bin_add)(bin, element)`. cugrab does not link these libraries, so that it starts
/// without them. Throws `InputError`, which names the package to install, if the function is
/// missing.
#define GST(function)                                                                          \
  ([] {                                                                                        \
    static auto* const gst_entry =                                                             \
        reinterpret_cast<decltype(function)*>(::cugrab::detail::find_in_gstreamer(#function)); \
    return gst_entry;                                                                          \
  }())

namespace cugrab::detail {

/// Loads and initializes GStreamer on first use, and returns the address of one of its functions.
[[nodiscard]] void* find_in_gstreamer(const char* function);

struct UnrefObject {
  void operator()(gpointer object) const noexcept { g_object_unref(object); }
};

struct UnrefMiniObject {
  void operator()(void* object) const noexcept;
};

/// Owns one reference to an element, a pad, a bus or another GObject.
template <class Object>
using GstOwner = std::unique_ptr<Object, UnrefObject>;

/// Owns one reference to a buffer, a sample, caps or a message.
template <class Object>
using GstMiniOwner = std::unique_ptr<Object, UnrefMiniObject>;

[[nodiscard]] bool has_element(const char* factory);

/// Throws `InputError`, which names the package to install, if there is no such element.
[[nodiscard]] GstOwner<GstElement> make_element(const char* factory);

/// Returns the text of an error message from a bus, or nothing for any other message.
[[nodiscard]] std::optional<std::string> error_in(GstMessage* message);

}  // namespace cugrab::detail
