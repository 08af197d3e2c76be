#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cugrab/detail/internals.hpp"
#include "cugrab/error.hpp"
#include "cugrab/feature.hpp"
#include "cugrab/flow_set_pool.hpp"
#include "cugrab/image_view.hpp"
#include "cugrab/settings.hpp"

namespace cugrab {

namespace detail {
class CameraState;
}

/// Describes a camera as it was when it was listed or opened.
struct CameraInfo {
  std::string id;  ///< `Camera::open` takes this name.
  std::string vendor;
  std::string model;
  std::string serial;
  /// It is "gige", "usb3", "gentl", "v4l2", "sim", "file", "feed", "rtsp" or "gstreamer".
  std::string transport;
  std::string address;  ///< It is a GigE camera's IP address, and is empty for other cameras.
  /// It is the speed of the camera's own cable, or 0 if that is not known. USB 2 has 480.
  int link_speed_mbps = 0;
  /// If a listed camera cannot be opened, this gives the cause and the fix. It is usually empty.
  std::string problem{};
  bool lacks_permission = false;  ///< The problem is that this user may not open the camera.
};

/// Lists the GigE Vision and USB3 Vision cameras, then those of the GenTL producers, and then the
/// V4L2 cameras. `transport` may be "gige", "usb3", "gentl" or "v4l2", to list only that kind. GigE
/// cameras are found by broadcast, which takes about a second.
[[nodiscard]] std::vector<CameraInfo> list_cameras(std::string_view transport = {});

/// Restarts a camera that this program has not opened. It takes the names that `Camera::open`
/// takes. A USB camera gets a port reset, which needs no answer from it. Any other camera gets its
/// DeviceReset command.
void reset_camera(std::string_view name = {});

/// Controls a GenICam camera, until both this object and its acquisition are gone. It is safe to
/// use from any thread, also while it streams. A call throws `CameraError` if the camera does not
/// answer. If the camera has vanished and is back, the next call finds it again and restores its
/// settings.
class Camera {
 public:
  /// Opens a camera by its serial number, id, user-defined name or IP address. "sim" and "sim-gige"
  /// open a simulator, "gentl:NAME" a GenTL producer's camera, and "/dev/videoN" a V4L2 camera.
  /// "file:PATH" opens an image, a folder of images, a raw dump, a recording, a video or a pipe,
  /// and "file:-" opens standard input. "rtsp://..." opens a network stream, and "gst:TEXT" the end
  /// of a GStreamer pipeline. Without a name, it opens the only camera that is connected. Throws
  /// `InputError` if there is no such camera or if it is in use.
  [[nodiscard]] static Camera open(std::string_view name = {});

  Camera(Camera&&) noexcept = default;
  Camera& operator=(Camera&&) noexcept = default;
  Camera(const Camera&) = delete;
  Camera& operator=(const Camera&) = delete;
  ~Camera() = default;

  [[nodiscard]] const CameraInfo& info() const noexcept;

  /// Returns false for files, pipes and feeds that wait for their consumer, and so lose no frame.
  [[nodiscard]] bool is_live() const noexcept;

  /// These describe the frames that the present settings give, or a folder's first image.
  [[nodiscard]] Size size() const;
  [[nodiscard]] PixelFormat format() const;
  [[nodiscard]] ImageSpec spec() const { return {size(), format()}; }

  /// Returns the memory that a frame needs with the present settings.
  [[nodiscard]] FlowSetInfo flow_set_info() const;

  /// Sets a feature of any type from text, or runs it if it is a command. If the name or the value
  /// is wrong, it changes nothing and throws `InputError`, which gives the range or the choices.
  void set(std::string_view feature, std::string_view value);

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  void set(std::string_view feature, Number value) {
    if constexpr (std::is_floating_point_v<Number>) {
      set_real(feature, static_cast<double>(value));
    } else {
      set(feature, std::to_string(value));
    }
  }

  /// Returns a feature's value as a number, a `bool`, a `FeatureValue`, or text that `set` takes.
  /// Throws `InputError` if `T` cannot hold the value.
  template <class T = std::string>
  [[nodiscard]] T get(std::string_view feature) const {
    return detail::value_as<T>(value(feature), feature);
  }

  /// Runs a command. Throws `InputError` for any other feature.
  void execute(std::string_view command);

  [[nodiscard]] bool has_feature(std::string_view name) const;
  /// Throws `InputError`, with the nearest name, if there is no such feature.
  [[nodiscard]] FeatureInfo feature(std::string_view name) const;
  /// Returns every feature of the camera's tree, in the camera's order.
  [[nodiscard]] std::vector<FeatureInfo> features() const;
  /// Returns the camera's GenICam description.
  [[nodiscard]] std::string xml() const;

  /// Applies a GenApi .pfs file. Returns the lines that a lenient load passed over.
  std::vector<SettingProblem> load(const std::filesystem::path& path,
                                   Loading loading = Loading::strict);
  /// Writes every setting, under every value of its selectors, to a .pfs file. This also works
  /// while the camera streams. The file appears whole or not at all.
  void save(const std::filesystem::path& path, SelectorForm form = SelectorForm::lines) const;
  /// Returns the text that `save` would write.
  [[nodiscard]] std::string settings(SelectorForm form = SelectorForm::lines) const;

  /// Makes each frame wait for `source`: "Software", or an input such as "Line1". "Off" turns off
  /// every trigger, which lets the camera run freely.
  void set_trigger(std::string_view source);
  /// Tells whether frames wait for a trigger, under any value of TriggerSelector.
  [[nodiscard]] bool is_triggered() const;
  /// Fires the software trigger.
  void trigger() { execute("TriggerSoftware"); }

 private:
  friend class Acquisition;
  friend struct detail::Internals;

  explicit Camera(std::shared_ptr<detail::CameraState> state) : state_(std::move(state)) {}
  [[nodiscard]] detail::CameraState& state() const noexcept { return *state_; }
  void set_real(std::string_view feature, double value);
  [[nodiscard]] FeatureValue value(std::string_view feature) const;

  std::shared_ptr<detail::CameraState> state_;
};

/// Opens a camera as `Camera::open` does, but tries again for up to `timeout` while the camera is
/// absent or in use, and then throws the last failure. A file that exists is tried only once.
///
/// The caller's thread calls `keep_going` with each failure that will be followed by another try.
/// If it returns false, that failure is thrown at once. Its exceptions reach the caller.
[[nodiscard]] Camera wait_for_camera(std::string_view name, std::chrono::nanoseconds timeout,
                                     const std::function<bool(const Error&)>& keep_going = {});

/// Returns the reasons why these cameras, with their present settings, would lose frames if they
/// streamed together. A link may carry too little, or a kernel buffer may be too small. Each
/// message names its fix. An `Acquisition` reports the reasons that its own camera causes alone.
[[nodiscard]] std::vector<std::string> link_warnings(const std::vector<const Camera*>& cameras);

}  // namespace cugrab
