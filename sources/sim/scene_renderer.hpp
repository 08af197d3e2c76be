#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "conveyor.hpp"
#include "description.hpp"
#include "payload_plan.hpp"
#include "playlist.hpp"
#include "sensor_flaws.hpp"

namespace cugrab::detail {

/// Draws what a simulated camera sees. The caller keeps calls from overlapping.
class SceneRenderer {
 public:
  /// Adds the features that choose the scene, the size and the format.
  static void describe(Description& description);

  /// Loads the value of SimImages, and sets the scene, size and format. Throws `InputError`.
  void set_images(const std::string& text, Registers& registers);
  /// Does beforehand what would delay the first frame.
  void prepare(const Registers& registers);
  [[nodiscard]] std::vector<std::string> take_warnings();

  void draw(const Registers& registers, FrameNumber number, const ImageView& frame);
  /// Returns the mean level of the last frame, once, if it was metered for ExposureAuto.
  [[nodiscard]] std::optional<double> take_metered_level();

 private:
  void draw_unpacked(const Registers& registers, FrameNumber number, const ImageView& frame);
  /// Draws a scene that is no test pattern, as a perfect sensor shows it.
  void draw_scene(const Registers& registers, FrameNumber number, float brightness,
                  const ImageView& frame);
  /// Returns the image for the light that reaches the flawed sensor.
  ImageView light(const Registers& registers);
  const Conveyor& conveyor(const Conveyor::Settings& wanted);
  Playlist& images();

  std::optional<Conveyor> conveyor_;
  std::optional<Playlist> images_;
  std::vector<std::uint8_t> unpacked_;
  SensorFlaws flaws_;
  std::vector<std::uint16_t> light_;
  std::optional<double> metered_level_;
  std::vector<std::string> warnings_;
};

}  // namespace cugrab::detail
