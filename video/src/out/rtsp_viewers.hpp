#pragma once

#include <gst/rtsp-server/rtsp-server.h>

#include <list>
#include <memory>
#include <mutex>
#include <optional>

#include "cugrab/internal/immovable.hpp"
#include "gstreamer.hpp"

namespace cugrab::detail {

/// Hands one H.264 stream to its RTSP clients. Each client has its own bounded queue, so a client
/// that stalls loses frames and holds up nobody. It is safe from any thread.
class RtspViewers : Immovable {
 public:
  enum class Need { nothing, frames, key_frame };

  /// Returns a factory whose clients join `viewers`.
  [[nodiscard]] static GstOwner<GstRTSPMediaFactory> make_factory(
      const std::shared_ptr<RtspViewers>& viewers);

  [[nodiscard]] Need need();
  /// Queues an encoded frame for each client, without blocking.
  void send(GstSample* sample);
  /// Tells the clients that the stream is over, and returns whether there are any.
  bool end();

 private:
  struct Viewer : Immovable {
    explicit Viewer(GstElement* element) { g_weak_ref_init(&source, element); }
    ~Viewer() { g_weak_ref_clear(&source); }

    void send(GstElement* element, GstSample* sample);

    GWeakRef source{};  ///< The server owns this appsrc, and frees it when the client has left.
    bool awaits_key_frame = true;
    GstClockTimeDiff offset = 0;  ///< It leads from the frames' times to this client's times.
    GstClockTimeDiff last_time = -1;
  };

  void add(GstRTSPMedia* media);
  template <class Visit>
  void for_each(const Visit& visit);

  std::mutex mutex_;
  std::list<Viewer> viewers_;
};

}  // namespace cugrab::detail
