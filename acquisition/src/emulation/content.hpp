#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "cugrab/internal/image_probe.hpp"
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
  /// The frames in one pass over recorded content. Live content has none.
  [[nodiscard]] virtual std::optional<std::uint64_t> length() const noexcept = 0;

  /// Of the frame with that index, or without one of the largest.
  [[nodiscard]] virtual ImageHeader header(const Registers& registers,
                                           std::optional<std::uint64_t> index) const = 0;

  /// The text feature is being set. Throws `InputError` to refuse.
  virtual void on_text(const std::string& /*text*/, Registers& /*registers*/) {}
  /// Does beforehand what would delay the first frame.
  virtual void warm_up(const Registers& /*registers*/) {}
  virtual void draw(const Registers& registers, FrameNumber number, const ImageView& frame) = 0;
};

/// The simulators' scenes.
[[nodiscard]] std::unique_ptr<Content> make_simulation();

/// An image file, or those in a folder, over and over. Checks every file's header at once.
[[nodiscard]] std::unique_ptr<Content> make_slide_show(const std::filesystem::path& path);

}  // namespace cugrab::detail
