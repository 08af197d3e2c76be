#include <fmt/format.h>
#include <glib.h>

#include <utility>

#include "cugrab/internal/passwords.hpp"
#include "cugrab/internal/text.hpp"
#include "stream_source.hpp"
#include "video_sources.hpp"

namespace cugrab::detail {
namespace {

/// A stream can be decoded only from a key frame on, and those may be many seconds apart.
constexpr std::chrono::seconds longest_first_wait{20};

/// Text with a percent sign that starts no escape is taken as it is.
std::string unescaped(const std::string& text) {
  const std::unique_ptr<char, void (*)(gpointer)> plain(
      g_uri_unescape_string(text.c_str(), nullptr), g_free);
  return plain ? plain.get() : text;
}

/// GStreamer quotes the location in its messages, so the password is kept out of it.
RtspRequest split_rtsp_address(const std::string& address) {
  const std::size_t start = address.find("://") + 3;
  const std::size_t at = address.rfind('@');
  const std::string scheme = start == std::string_view("rtsp://").size() ? "rtsp://" : "rtsps://";
  if (at == std::string::npos) return {scheme + address.substr(start), {}, {}};
  const std::string credentials = address.substr(start, at - start);
  const std::size_t colon = credentials.find(':');
  return {scheme + address.substr(at + 1), unescaped(credentials.substr(0, colon)),
          colon == std::string::npos ? "" : unescaped(credentials.substr(colon + 1))};
}

std::shared_ptr<Source> start_stream(StreamSource::Kind kind, const std::string& name,
                                     std::unique_ptr<VideoReader> reader) {
  if (reader->next(from_now(longest_first_wait)) != VideoReader::Found::frame) {
    throw InputError(fmt::format("{} has given no frame within {} s. Check that it has video.",
                                 name, longest_first_wait.count()));
  }
  return std::make_shared<StreamSource>(kind, name, std::move(reader));
}

/// Connects to a stream again. An attempt goes on from one call to the next, so no call takes long.
class Reconnection {
 public:
  Reconnection(RtspRequest address, std::string name)
      : address_(std::move(address)), name_(std::move(name)) {}

  std::shared_ptr<Source> find() {
    using namespace std::chrono_literals;
    if (!attempt_ || Clock::now() > started_ + longest_first_wait) {
      if (Clock::now() < started_ + 500ms) return nullptr;
      attempt_.reset();
      started_ = Clock::now();
      attempt_ = read_rtsp_stream(address_, name_);
    }
    std::unique_ptr<VideoReader> reader = std::move(attempt_);
    if (reader->next(from_now(1s)) == VideoReader::Found::frame) {
      return std::make_shared<StreamSource>(StreamSource::Kind::network, name_, std::move(reader));
    }
    attempt_ = std::move(reader);
    return nullptr;
  }

 private:
  RtspRequest address_;
  std::string name_;
  std::unique_ptr<VideoReader> attempt_;
  Clock::time_point started_;
};

}  // namespace

bool is_rtsp_name(std::string_view name) {
  return equal_ignoring_case(name.substr(0, 7), "rtsp://") ||
         equal_ignoring_case(name.substr(0, 8), "rtsps://");
}

OpenedSource open_rtsp_stream(const std::string& address) {
  const std::string name = fmt::format("'{}'", without_passwords(address));
  const RtspRequest parts = split_rtsp_address(address);
  return {start_stream(StreamSource::Kind::network, name, read_rtsp_stream(parts, name)),
          [again = std::make_shared<Reconnection>(parts, name)] { return again->find(); }};
}

OpenedSource open_gstreamer_pipeline(std::string_view text) {
  const std::string name = fmt::format("'gst:{}'", without_passwords(text));
  return {start_stream(StreamSource::Kind::pipeline, name,
                       read_gstreamer_pipeline(std::string(text), name))};
}

}  // namespace cugrab::detail
