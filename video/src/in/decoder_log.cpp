#include "decoder_log.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "cugrab/internal/text.hpp"
#include "gstreamer.hpp"

namespace cugrab::detail {
namespace {

constexpr const char* ffmpeg_category = "libav";

bool& decoder_has_complained() {
  thread_local bool has_complained = false;
  return has_complained;
}

bool reports_damage(GstDebugLevel level, std::string_view line) {
  if (level != GST_LEVEL_ERROR) return starts_with(line, "concealing ");
  // Cameras get their metadata wrong, and a stream that starts at an open group of pictures refers
  // to frames before its start. Neither changes a pixel.
  constexpr std::array<std::string_view, 4> harmless{"SEI", "VUI", "APP fields", "mmco: unref"};
  return std::none_of(harmless.begin(), harmless.end(), [&](std::string_view word) {
    return line.find(word) != std::string_view::npos;
  });
}

/// `printer` is null if GStreamer's own function still prints the log.
void read_log_line(GstDebugCategory* category, GstDebugLevel level, const gchar* file,
                   const gchar* function, gint line, GObject* object, GstDebugMessage* message,
                   gpointer printer) {
  if (std::string_view(GST(gst_debug_category_get_name)(category)) != ffmpeg_category) {
    if (printer == nullptr) return;
    return reinterpret_cast<GstLogFunction>(printer)(category, level, file, function, line, object,
                                                     message, nullptr);
  }
  const char* text = level <= GST_LEVEL_INFO ? GST(gst_debug_message_get)(message) : nullptr;
  if (text != nullptr && reports_damage(level, text)) decoder_has_complained() = true;
}

void install_log_reader() {
  GstLogFunction printer = nullptr;
  if (std::getenv("GST_DEBUG") == nullptr && GST(gst_debug_remove_log_function)(nullptr) > 0) {
    printer = GST(gst_debug_log_default);
  }
  GST(gst_debug_add_log_function)(read_log_line, reinterpret_cast<gpointer>(printer), nullptr);
  GST(gst_debug_set_active)(TRUE);
  GST(gst_debug_set_threshold_for_name)(ffmpeg_category, GST_LEVEL_INFO);
}

}  // namespace

void watch_decoder_log() {
  [[maybe_unused]] static const bool is_installed = (install_log_reader(), true);
}

bool take_decoder_complaint() noexcept { return std::exchange(decoder_has_complained(), false); }

}  // namespace cugrab::detail
