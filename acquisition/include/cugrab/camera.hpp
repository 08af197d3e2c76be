#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "cugrab/flow_set_pool.hpp"
#include "cugrab/image_view.hpp"

namespace cugrab {

namespace detail {
class CameraState;
}

struct CameraInfo {
  std::string id;  ///< A name that `Camera::open` takes.
  std::string vendor;
  std::string model;
  std::string serial;
  std::string transport;  ///< "gige", "usb3", "sim" or "file".
  std::string address;    ///< A GigE camera's IP address; otherwise empty.
};

/// The cameras on USB and on every network, found by broadcast. Takes about a second.
[[nodiscard]] std::vector<CameraInfo> list_cameras();

/// A GenICam camera under this program's control, until it and its acquisition are both gone.
/// Safe to use from any thread, also while it streams. `CameraError` means that it did not answer.
class Camera {
 public:
  /// Opens a camera by serial number, id, user-defined name or IP address; "sim" or "sim-gige" for
  /// a simulator; or "file:PATH" for an image or a folder of them. Without a name, opens the only
  /// camera connected. Throws `InputError` if there is no such camera or it is in use.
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

  /// A feature's value, as text that `set` takes.
  [[nodiscard]] std::string get(std::string_view feature) const;

 private:
  friend class Acquisition;

  explicit Camera(std::shared_ptr<detail::CameraState> state) : state_(std::move(state)) {}
  void set_real(std::string_view feature, double value);

  std::shared_ptr<detail::CameraState> state_;
};

}  // namespace cugrab
