#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "../clock.hpp"
#include "cugrab/image_view.hpp"
#include "cugrab/internal/immovable.hpp"
#include "description.hpp"
#include "payload_plan.hpp"

namespace cugrab::detail {

/// A frame that is due, with the settings under which it was taken.
struct Shot {
  FrameNumber number;
  std::chrono::nanoseconds camera_time{0};
  Registers registers;
  PayloadPlan plan;

  /// Seeded: the same for the same frame, packet and attempt in every run.
  [[nodiscard]] bool loses_packet(std::uint64_t packet, std::uint64_t attempt) const;
  /// How much of the payload the camera sends.
  [[nodiscard]] std::uint64_t sent_bytes() const;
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
  virtual void draw(const Registers& /*registers*/, FrameNumber /*number*/,
                    const ImageView& /*frame*/) {}

  // A recording has its own payloads, times and chunks. All else takes them from the registers.
  [[nodiscard]] virtual PayloadPlan plan(const Registers& registers,
                                         std::optional<std::uint64_t> index,
                                         ByteOrder tag_order) const {
    return plan_payload(registers, header(registers, index), tag_order);
  }
  [[nodiscard]] virtual Claim expose(const Shot& shot, const Flows& flows);
  /// The earliest time for a frame, from the start of the run.
  [[nodiscard]] virtual Clock::duration due(const Registers& /*registers*/,
                                            std::uint64_t /*index*/) const noexcept {
    return {};
  }
  /// The GenICam description that names the chunks, unless that is the camera's own.
  [[nodiscard]] virtual std::optional<std::string> chunk_description() const { return {}; }
  [[nodiscard]] virtual std::vector<std::string> take_warnings() { return {}; }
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

/// What a `Recorder` has written.
[[nodiscard]] std::unique_ptr<Content> make_replay(const std::filesystem::path& folder);

/// A file of frames without a header, whose size and format the user sets.
[[nodiscard]] std::unique_ptr<Content> make_raw_dump(const std::filesystem::path& path);

}  // namespace cugrab::detail
