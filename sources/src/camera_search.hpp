#pragma once

#include <string>
#include <vector>

#include "gige.hpp"
#include "usb.hpp"

namespace cugrab::detail {

/// Finds the one camera that a serial number, a model or a similar name means.
class CameraSearch {
 public:
  /// An empty name means the only camera. Throws `InputError` if several cameras match.
  explicit CameraSearch(const std::string& name);

  /// The result is null unless the name means a USB camera.
  [[nodiscard]] const UsbCamera* usb() const;
  /// A camera that is found by a user-defined name or a MAC address keeps that as its id.
  [[nodiscard]] const std::string& id() const { return alias_.empty() ? name_ : alias_; }
  /// Tells whether the camera is neither GigE Vision nor USB3 Vision, and is opened by its `id`.
  [[nodiscard]] bool is_named_source() const noexcept { return is_named_source_; }
  /// Throws `InputError` if there is no such camera, or if it is in use.
  [[nodiscard]] OpenedSource open() const;

 private:
  [[nodiscard]] std::vector<CameraInfo> matches_by_other_names();
  [[nodiscard]] std::string why_not_open() const;

  UsbBus bus_;
  std::vector<UsbCamera> usb_;
  std::vector<GigeCamera> gige_;
  std::vector<CameraInfo> all_;
  std::string name_;
  std::string alias_;
  bool is_named_source_ = false;
};

}  // namespace cugrab::detail
