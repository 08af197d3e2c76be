#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/camera.hpp"
#include "cugrab/internal/chunk_decoder.hpp"
#include "cugrab/internal/feature_map.hpp"
#include "cugrab/internal/receiver.hpp"

namespace cugrab::detail {

/// Controls a camera, a simulator or a file, from when it is opened until it vanishes. This class
/// and `Receiver` are all that the core knows of where frames come from.
///
/// The core holds the camera's lock around each call, except for the calls that are marked as safe
/// from any thread.
class Source : Immovable {
 public:
  virtual ~Source() = default;

  [[nodiscard]] virtual const CameraInfo& info() const noexcept = 0;
  [[nodiscard]] virtual int link_speed_mbps() const { return info().link_speed_mbps; }

  // These give access to the features.

  [[nodiscard]] virtual const FeatureMap& features() const noexcept = 0;
  [[nodiscard]] virtual FeatureInfo info_of(const Feature& feature) const {
    return features().info(feature);
  }
  [[nodiscard]] virtual const std::string& xml() const noexcept = 0;
  /// Returns the reason for the last refused write, if the source knows more than the feature did.
  [[nodiscard]] virtual std::exception_ptr take_refusal() { return nullptr; }

  // These describe the frames that the present settings give.

  [[nodiscard]] virtual Size size() const = 0;
  [[nodiscard]] virtual PixelFormat format() const = 0;
  [[nodiscard]] virtual FlowSetInfo flow_set_info() const = 0;
  /// Tells whether a frame may have fewer rows than `size()` says, as a line-scan camera's may.
  [[nodiscard]] virtual bool may_end_frames_early() const { return false; }
  /// Returns the number of frames in one pass over a file. It is empty if that is not known.
  [[nodiscard]] virtual std::optional<std::uint64_t> length() const { return std::nullopt; }
  /// A live source loses the frames that find no free buffer. Any other source waits for its
  /// consumer, and has a `length`, marks the frame that ends a pass, or says when it `has_ended`.
  [[nodiscard]] virtual bool is_live() const { return !length(); }
  /// Only a source that is not live is asked.
  [[nodiscard]] virtual Timeline timeline() const { return {Timeline::Origin::untimed}; }
  /// A source without times of its own stamps each frame with the moment at which it was read.
  /// Only a source that is not live is asked.
  [[nodiscard]] virtual bool has_own_times() const noexcept { return true; }
  [[nodiscard]] virtual FrameIds frame_ids() const noexcept { return FrameIds::wide; }
  /// Returns the id of a run's first frame, if the source knows it beforehand.
  [[nodiscard]] virtual std::optional<std::uint64_t> first_frame_id() const { return std::nullopt; }
  [[nodiscard]] virtual std::shared_ptr<ChunkDecoder> make_chunk_decoder(
      RegisterReader read_register) const = 0;

  // A run calls these in order: limit_run, open_receiver, lock_parameters, start, stop and
  // lock_parameters.

  /// Says how many frames the next run delivers at most, so that a pipe is not read beyond them.
  virtual void limit_run(std::optional<std::uint64_t> /*frames*/) {}
  /// Throws `InputError` if the settings cannot give frames. The source outlives the receiver.
  [[nodiscard]] virtual std::unique_ptr<Receiver> open_receiver(const ReceiverRequest& request) = 0;
  /// While they are locked, the size and the format cannot be changed.
  virtual void lock_parameters(bool locked) noexcept = 0;
  virtual void start() = 0;
  virtual void stop() = 0;

  /// Returns sentences, each after a space, on why a source that answers may send no frames.
  [[nodiscard]] virtual std::string silence_causes() const { return {}; }
  /// The core calls this when a request has thrown `NoAnswer`.
  virtual void on_no_answer() { mark_lost(); }

  // The rest are safe from any thread.

  /// Asks whether the camera is still there, and marks it lost once it is clearly not. Returns
  /// whether it has answered, and takes at most a moment.
  virtual bool probe() { return !is_lost(); }
  [[nodiscard]] bool is_lost() const noexcept { return is_lost_; }
  void mark_lost() noexcept { is_lost_ = true; }

  /// Tells whether another program supplies the frames. A pause is then no fault, unless
  /// `silence_causes` names a cause.
  [[nodiscard]] virtual bool is_fed() const noexcept { return false; }
  /// Tells whether the receiver has been given the last frame that will ever come. The run then
  /// ends after that frame, with the error of `throw_if_failed` if there is one.
  [[nodiscard]] virtual bool has_ended() const noexcept { return false; }
  /// Counts the frames that are known to be lost since the last frame was popped. No gap in the ids
  /// shows them if the run ends now.
  [[nodiscard]] virtual std::uint64_t lost_since_last_frame() const noexcept { return 0; }
  /// Says how many frames the consumer has taken in a run that is over. The receiver still exists,
  /// so a source that cannot read a frame twice may save the others for its next run.
  virtual void on_run_over(std::uint64_t /*delivered*/) noexcept {}

  /// Throws the error that has stopped the frames, such as a damaged file's.
  virtual void throw_if_failed() const {}
  [[nodiscard]] virtual std::vector<std::string> take_warnings() { return {}; }

 private:
  std::atomic<bool> is_lost_{false};
};

/// A source that has just been opened, with the means to open it again after it has vanished.
struct OpenedSource {
  std::shared_ptr<Source> source;
  /// Looks briefly for the same camera. It returns null, or throws, until the camera is there and
  /// free. A source that is never lost needs none.
  std::function<std::shared_ptr<Source>()> find{};
};

/// Returns a camera that is known by `id`, and that takes its frames from the source.
[[nodiscard]] Camera make_camera(std::string id, OpenedSource opened);

/// Returns a second handle to the same camera.
[[nodiscard]] Camera share_camera(const Camera& camera);

/// Calls `action` with the camera's source, under the camera's lock. Throws `CameraError` while the
/// camera is away.
void with_source(const Camera& camera, const std::function<void(const Source&)>& action);

}  // namespace cugrab::detail
