#pragma once

#include <memory>
#include <string>

#include "description.hpp"
#include "frame_inlet.hpp"
#include "genicam_source.hpp"

namespace cugrab::detail {

/// A source whose frames come through a `FrameInlet`. A subclass supplies them, and opens the
/// inlet's receiver in `make_receiver`.
class InletSource : public GenicamSource {
 public:
  [[nodiscard]] FrameInlet& inlet() const noexcept { return inlet_; }

  [[nodiscard]] bool is_live() const final { return inlet_.is_live(); }
  [[nodiscard]] bool is_fed() const noexcept final { return true; }
  [[nodiscard]] FrameIds frame_ids() const noexcept final { return FrameIds::recorded; }

  void limit_run(std::optional<std::uint64_t> frames) final { inlet_.limit_run(frames); }
  void on_run_over(std::uint64_t delivered) noexcept final { inlet_.on_run_over(delivered); }
  [[nodiscard]] bool has_ended() const noexcept final { return inlet_.has_ended(); }
  [[nodiscard]] std::uint64_t lost_since_last_frame() const noexcept final {
    return inlet_.lost_since_last_frame();
  }
  void throw_if_failed() const final { inlet_.throw_if_failed(); }

 protected:
  /// `description` names the device and has Width, Height and PixelFormat, whose values must be in
  /// its registers. The features that pace, start and stop the frames are added here.
  InletSource(std::string transport, Description description, bool is_live);

 private:
  class InletPort;

  InletSource(std::string transport, const std::shared_ptr<InletPort>& port);

  FrameInlet& inlet_;  ///< The port owns it.
};

}  // namespace cugrab::detail
