#pragma once

#include <memory>
#include <string>

#include "aravis.hpp"
#include "genicam_source.hpp"
#include "link_budget.hpp"

namespace cugrab::detail {

/// A GigE Vision or USB3 Vision camera that Aravis has opened.
///
/// A subclass notices the camera's loss in `probe`, and must not connect to Aravis's "control-lost"
/// signal instead. With a handler, the thread that emits that signal holds a reference to the
/// device. If that reference is the last, the thread joins itself and GLib aborts.
class AravisSource : public GenicamSource {
 public:
  [[nodiscard]] PixelFormat format() const final { return format_by_name(); }
  /// A camera that does not state its type is taken for a line-scan camera.
  [[nodiscard]] bool may_end_frames_early() const final;

  /// Returns what the present settings ask of the camera's link. `id` names the camera in warnings.
  [[nodiscard]] LinkUse link_use(const std::string& id) const;

 protected:
  AravisSource(std::string transport, Ref<ArvDevice> device);

  [[nodiscard]] std::unique_ptr<Receiver> make_receiver(const ReceiverRequest& request) final;
  [[nodiscard]] virtual std::unique_ptr<Receiver> open_stream_receiver(
      const ReceiverRequest& request) = 0;

  /// A program that has crashed leaves its camera acquiring, with the size and format locked.
  void stop_abandoned_acquisition();

  Ref<ArvDevice> device_;
  SharedLink shared_link_;

 private:
  AravisSource(std::string transport, Ref<ArvDevice>& device, const std::string& xml,
               const std::shared_ptr<Port>& port);
};

}  // namespace cugrab::detail
