#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "cugrab/image_view.hpp"
#include "description.hpp"
#include "registers.hpp"

namespace cugrab::detail {

/// What an emulated camera shows, apart from how its frames travel. Calls never overlap.
class Content : Immovable {
 public:
  virtual ~Content() = default;

  /// Must include Width, Height, PixelFormat, PayloadSize and AcquisitionFrameRate.
  virtual void describe(Description& description) const = 0;
  /// Gives each feature its first value.
  virtual void power_on(const Registers& registers) = 0;
  /// Leaves the first frame's size and format in the frame registers.
  virtual void start(const Registers& registers) = 0;
  /// Fills `frame`, and leaves the next one's size and format in the frame registers.
  virtual void draw(const Registers& registers, std::uint64_t id, const ImageView& frame) = 0;

  /// The frames in one pass over recorded content. Live content has none.
  [[nodiscard]] virtual std::optional<std::uint64_t> length() const noexcept = 0;
};

/// The simulators' scenes.
[[nodiscard]] std::unique_ptr<Content> make_simulation();

/// An image file, or those in a folder, over and over. Checks every file's header at once.
[[nodiscard]] std::unique_ptr<Content> make_slide_show(const std::filesystem::path& path);

}  // namespace cugrab::detail
