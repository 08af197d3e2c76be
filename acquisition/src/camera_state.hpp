#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "aravis.hpp"
#include "cugrab/camera.hpp"
#include "emulation/emulator.hpp"

namespace cugrab::detail {

/// An open camera, shared by its `Camera` and its acquisition.
class CameraState : Immovable {
 public:
  /// Sole use of the camera's control channel, for as long as this lives.
  class Control {
   public:
    explicit Control(CameraState& camera) : camera_(camera), lock_(camera.control_mutex_) {}

    void set(std::string_view feature, std::string_view value);
    [[nodiscard]] std::string get(std::string_view feature) const;
    [[nodiscard]] Size size() const;
    [[nodiscard]] PixelFormat format() const;
    [[nodiscard]] FlowSetInfo flow_set_info() const;

    /// Throws `InputError` while another stream is open.
    [[nodiscard]] Ref<ArvStream> open_stream();
    void close_stream(Ref<ArvStream> stream) noexcept;
    void start();
    void stop() noexcept;

   private:
    [[nodiscard]] ArvCamera* aravis() const noexcept { return camera_.camera_.get(); }
    [[nodiscard]] ArvDevice* device() const noexcept { return arv_camera_get_device(aravis()); }
    [[nodiscard]] std::int64_t integer(const char* feature) const;
    void check(const Failure& failure, std::string_view action) const;

    CameraState& camera_;
    std::unique_lock<std::mutex> lock_;
  };

  /// `emulator` is null for a real camera.
  CameraState(std::string id, Ref<ArvDevice> device, std::unique_ptr<Emulator> emulator);

  [[nodiscard]] const CameraInfo& info() const noexcept { return info_; }
  [[nodiscard]] Emulator* emulator() const noexcept { return emulator_.get(); }
  [[nodiscard]] bool is_live() const noexcept { return !emulator_ || !emulator_->length(); }

  /// `listener` runs on one of Aravis's threads when the camera stops answering, and at once if it
  /// already has. The one it replaces is not running when this returns.
  void on_lost(std::function<void()> listener);
  [[nodiscard]] bool is_lost();

 private:
  static void control_lost(ArvDevice* device, gpointer self);

  CameraInfo info_;

  std::mutex lost_mutex_;
  bool lost_ = false;
  std::function<void()> lost_listener_;

  std::mutex control_mutex_;
  bool streaming_ = false;
  bool mode_chosen_ = false;

  // The camera goes first: it says goodbye to the emulator, and its threads use the members above.
  std::unique_ptr<Emulator> emulator_;
  Ref<ArvCamera> camera_;
};

}  // namespace cugrab::detail
