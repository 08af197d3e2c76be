#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "cugrab/image_view.hpp"
#include "cugrab/internal/immovable.hpp"
#include "description.hpp"

namespace cugrab::detail {

/// Which frame of a run.
struct FrameNumber {
  std::uint64_t index = 0;  ///< From 0, lost frames included.
  std::uint64_t id = 0;
};

/// What an emulated camera shows, apart from how its frames travel. The calls that are not const
/// never overlap one another.
class Content : Immovable {
 public:
  virtual ~Content() = default;

  [[nodiscard]] virtual std::string model() const = 0;
  /// Must include Width, Height, PixelFormat and AcquisitionFrameRate.
  virtual void describe(Description& description) const = 0;
  [[nodiscard]] virtual bool is_live() const noexcept = 0;
  /// The frames in one pass over content that is not live.
  [[nodiscard]] virtual std::uint64_t length(const Registers& /*registers*/) const noexcept {
    return 0;
  }

  /// Of the frame with that index, or without one of the largest.
  [[nodiscard]] virtual ImageSpec header(const Registers& registers,
                                         std::optional<std::uint64_t> index) const = 0;

  /// The text feature is being set. Throws `InputError` to refuse.
  virtual void on_text(const std::string& /*text*/, Registers& /*registers*/) {}
  /// Does beforehand what would delay the first frame.
  virtual void warm_up(const Registers& /*registers*/) {}
  virtual void draw(const Registers& registers, FrameNumber number, const ImageView& frame) = 0;
};

inline ImageSpec chosen_spec(const Registers& registers) {
  return {{registers.get<int>(Register::width), registers.get<int>(Register::height)},
          registers.get<PixelFormat>(Register::format)};
}

inline void describe_playback(Description& description) {
  description.begin_category("Playback");
  description.add_real({"AcquisitionFrameRate", "At 0, as fast as the frames are taken."},
                       Register::frame_rate, {0, 0, 1e6, "Hz"});
}

/// The simulators' scenes.
[[nodiscard]] std::unique_ptr<Content> make_simulation();

/// An image file, or those in a folder, over and over. Checks every file's header at once.
[[nodiscard]] std::unique_ptr<Content> make_slide_show(const std::filesystem::path& path);

/// A file of frames without a header, whose size and format the user sets.
[[nodiscard]] std::unique_ptr<Content> make_raw_dump(const std::filesystem::path& path);

}  // namespace cugrab::detail
