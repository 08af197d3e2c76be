#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "../features/feature_map.hpp"
#include "../payload/aravis_claim.hpp"
#include "../pool_state.hpp"
#include "cugrab/camera.hpp"

namespace cugrab::detail {

class VirtualCamera;

/// An open Aravis stream. Nothing writes to its buffers once it is destroyed.
class Channel : Immovable {
 public:
  Channel(Ref<ArvStream> stream, ByteOrder tag_order)
      : stream_(std::move(stream)), tag_order_(tag_order) {}
  virtual ~Channel() = default;

  [[nodiscard]] ArvStream* stream() const noexcept { return stream_.get(); }

  virtual void will_queue(std::size_t /*flow_set*/) noexcept {}
  [[nodiscard]] virtual Claim claim(ArvBuffer* filled) { return read_claim(filled, tag_order_); }

 protected:
  Ref<ArvStream> stream_;

 private:
  ByteOrder tag_order_;
};

/// A buffer's user data is the index of its flow set.
inline std::size_t flow_set_of(ArvBuffer* buffer) {
  return GPOINTER_TO_SIZE(arv_buffer_get_user_data(buffer));
}

struct ChannelRequest {
  const PoolState& pool;
  const AcquisitionOptions& options;
  std::size_t payload_bytes;
  bool packet_size_chosen;
  std::vector<std::string>& warnings;
};

/// What several cameras may share: a network interface or a USB bus.
struct Medium {
  std::string name;
  int speed_mbps = 0;  ///< 0 if unknown.
};

/// Control of a camera, from when it is opened until it vanishes. Each kind of link has a subclass.
/// `probe` and the lost flag are safe from any thread; for the rest the caller locks.
class Connection : Immovable {
 public:
  virtual ~Connection() = default;

  [[nodiscard]] const CameraInfo& info() const noexcept { return info_; }
  [[nodiscard]] const Medium& medium() const noexcept { return medium_; }
  [[nodiscard]] ArvDevice* device() const noexcept { return device_.get(); }
  [[nodiscard]] const FeatureMap& features() const noexcept { return features_; }
  [[nodiscard]] std::string xml() const;

  [[nodiscard]] Size size() const;
  [[nodiscard]] PixelFormat format() const;
  [[nodiscard]] virtual FlowSetInfo flow_set_info() const;
  [[nodiscard]] virtual int link_speed_mbps() const { return info_.link_speed_mbps; }
  /// Empty if the camera lacks the feature or will not tell.
  [[nodiscard]] std::optional<FeatureValue> try_get(std::string_view feature) const;

  [[nodiscard]] bool is_lost() const noexcept { return lost_; }
  void mark_lost() noexcept { lost_ = true; }
  /// Asks whether the camera is still there, and marks it lost if not. Takes at most a moment.
  ///
  /// Do not connect to Aravis's "control-lost" instead. With a handler, the thread that emits it
  /// holds a reference to the device; if that is the last one, the thread joins itself and GLib
  /// aborts.
  virtual void probe() = 0;

  /// The channel must not outlive this.
  [[nodiscard]] virtual std::unique_ptr<Channel> open_channel(const ChannelRequest& request) = 0;

 protected:
  Connection(Ref<ArvDevice> device, std::string transport);

  [[nodiscard]] static Ref<ArvStream> create_stream(ArvDevice* device);

  Ref<ArvDevice> device_;
  CameraInfo info_;
  Medium medium_;

 private:
  [[nodiscard]] std::int64_t integer(const char* feature) const;

  FeatureMap features_;
  std::atomic<bool> lost_{false};
};

/// A camera that has just been opened, and the way back to it.
struct Source {
  std::shared_ptr<VirtualCamera> emulator;  ///< Null for a real camera.
  /// Looks briefly for the same camera. Gives null, or throws, until it is there and free.
  std::function<std::shared_ptr<Connection>()> find;
  std::shared_ptr<Connection> connection;
};

}  // namespace cugrab::detail
