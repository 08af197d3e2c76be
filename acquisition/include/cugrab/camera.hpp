#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cugrab/feature.hpp"
#include "cugrab/flow_set_pool.hpp"
#include "cugrab/image_view.hpp"
#include "cugrab/settings.hpp"

namespace cugrab {

namespace detail {
class CameraState;
}

/// A camera as it was when it was listed or opened.
struct CameraInfo {
  std::string id;  ///< A name that `Camera::open` takes.
  std::string vendor;
  std::string model;
  std::string serial;
  std::string transport;    ///< "gige", "usb3", "sim" or "file".
  std::string address;      ///< A GigE camera's IP address; otherwise empty.
  int link_speed_mbps = 0;  ///< Of its own cable; 0 if unknown. USB 2 has 480.
  std::string problem{};    ///< Why a listed camera cannot be opened, and the fix; usually empty.
};

/// The cameras on USB and on every network, or those of one transport: "usb3" or "gige". Those on
/// a network are found by broadcast, which takes about a second.
[[nodiscard]] std::vector<CameraInfo> list_cameras(std::string_view transport = {});

/// Restarts a camera that this program has not opened, named as for `Camera::open`. A USB camera
/// gets a port reset, which needs no answer from it; any other gets its DeviceReset command.
void reset_camera(std::string_view name = {});

/// A GenICam camera under this program's control, until it and its acquisition are both gone.
/// Safe to use from any thread, also while it streams. `CameraError` means that it did not answer.
/// If it has vanished and is back, the next call finds it again and restores its settings.
class Camera {
 public:
  /// Opens a camera by serial number, id, user-defined name or IP address; "sim" or "sim-gige" for
  /// a simulator; or "file:PATH" for an image, a folder of them, a raw dump or a recording. Without
  /// a name, opens the only camera connected. Throws `InputError` if there is no such camera or it
  /// is in use.
  [[nodiscard]] static Camera open(std::string_view name = {});

  Camera(Camera&&) noexcept = default;
  Camera& operator=(Camera&&) noexcept = default;
  Camera(const Camera&) = delete;
  Camera& operator=(const Camera&) = delete;
  ~Camera() = default;

  [[nodiscard]] const CameraInfo& info() const noexcept;

  /// False for files, which wait for their consumer and so lose nothing.
  [[nodiscard]] bool is_live() const noexcept;

  /// Of the frames that the present settings give. For a folder, of its first image.
  [[nodiscard]] Size size() const;
  [[nodiscard]] PixelFormat format() const;
  [[nodiscard]] ImageSpec spec() const { return {size(), format()}; }

  /// The memory that a frame needs with the present settings.
  [[nodiscard]] FlowSetInfo flow_set_info() const;

  /// Sets a feature of any type from text, or runs it if it is a command. Throws `InputError`, with
  /// the range or the choices, and changes nothing if the name or the value is wrong.
  void set(std::string_view feature, std::string_view value);

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  void set(std::string_view feature, Number value) {
    if constexpr (std::is_floating_point_v<Number>) {
      set_real(feature, static_cast<double>(value));
    } else {
      set(feature, std::to_string(value));
    }
  }

  /// A feature's value as a number, `bool`, `FeatureValue`, or text that `set` takes. Throws
  /// `InputError` if `T` cannot hold it.
  template <class T = std::string>
  [[nodiscard]] T get(std::string_view feature) const {
    return detail::value_as<T>(value(feature), feature);
  }

  /// Runs a command. Throws `InputError` for any other feature.
  void execute(std::string_view command);

  [[nodiscard]] bool has_feature(std::string_view name) const;
  /// Throws `InputError`, with the nearest name, if there is no such feature.
  [[nodiscard]] FeatureInfo feature(std::string_view name) const;
  /// Every feature in the camera's tree, in its order.
  [[nodiscard]] std::vector<FeatureInfo> features() const;
  /// The camera's GenICam description.
  [[nodiscard]] std::string xml() const;

  /// Applies a GenApi .pfs file. Returns the lines that a lenient load passed over.
  std::vector<SettingProblem> load(const std::filesystem::path& path,
                                   Loading loading = Loading::strict);
  /// Writes every setting, under every value of its selectors, also while streaming. The file
  /// appears whole or not at all.
  void save(const std::filesystem::path& path, SelectorForm form = SelectorForm::lines) const;
  /// What `save` would write.
  [[nodiscard]] std::string settings(SelectorForm form = SelectorForm::lines) const;

  /// Makes each frame wait for `source`: "Software", or an input such as "Line1". "Off" lets the
  /// camera run freely.
  void set_trigger(std::string_view source);
  /// Fires the software trigger.
  void trigger() { execute("TriggerSoftware"); }

 private:
  friend class Acquisition;
  friend std::vector<std::string> link_warnings(const std::vector<const Camera*>& cameras);

  explicit Camera(std::shared_ptr<detail::CameraState> state) : state_(std::move(state)) {}
  void set_real(std::string_view feature, double value);
  [[nodiscard]] FeatureValue value(std::string_view feature) const;

  std::shared_ptr<detail::CameraState> state_;
};

/// Why these cameras, with their present settings, would lose frames if they streamed together: a
/// link that carries too little, or a kernel buffer that is too small. Each message names its fix.
/// An `Acquisition` reports those that its own camera causes alone.
[[nodiscard]] std::vector<std::string> link_warnings(const std::vector<const Camera*>& cameras);

}  // namespace cugrab
