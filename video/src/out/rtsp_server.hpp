#pragma once

#include <gst/rtsp-server/rtsp-server.h>

#include <memory>

#include "cugrab/internal/immovable.hpp"
#include "gstreamer.hpp"
#include "rtsp_address.hpp"

namespace cugrab::detail {

class RtspServer;

/// Serves a factory's streams at an address for as long as it lives. The mounts of one host and
/// port share a server, which has a thread of its own.
class RtspMount : Immovable {
 public:
  /// Throws `InputError` if the port is busy, the host is another machine or the name is taken.
  RtspMount(RtspAddress address, GstRTSPMediaFactory* factory);
  ~RtspMount();

 private:
  RtspAddress address_;
  RtspServer* server_;
};

}  // namespace cugrab::detail
