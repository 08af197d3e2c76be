#include "scene_renderer.hpp"

#include <fmt/format.h>

#include <cstring>
#include <optional>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"
#include "exposure.hpp"
#include "packing.hpp"
#include "sensor.hpp"

namespace cugrab::detail {
namespace {

enum class Scene {
  conveyor,
  images,
  frame_id,    ///< Every sample is the frame's id modulo 256, which reveals a torn frame.
  none,        ///< The buffer is left as it is, to measure everything but the filling.
  id_pattern,  ///< Every sample depends on the frame's id and on its own place.
  dark,        ///< The lens is capped.
  flat,        ///< An evenly lit gray surface fills the picture.
};

constexpr int sensor_side = 16384;

void draw_frame_id(std::uint64_t id, const ImageView& frame) {
  const bool wide = sample_bytes(frame.format()) > 1;
  for (int y = 0; y < frame.height(); ++y) {
    std::uint8_t* row = frame.row(y);
    std::memset(row, static_cast<int>(id % 256), frame.row_bytes());
    for (std::size_t high = 1; wide && high < frame.row_bytes(); high += 2) row[high] = 0;
  }
}

/// Unlike a uniform frame, this also reveals bytes in the wrong place, and those of 256 frames ago.
void draw_id_pattern(std::uint64_t id, const ImageView& frame) {
  const std::size_t step = sample_bytes(frame.format());
  std::uint64_t value = id % 251;
  const std::uint64_t increment = 1 + id % 250;
  for (int y = 0; y < frame.height(); ++y) {
    std::uint8_t* row = frame.row(y);
    if (step > 1) std::memset(row, 0, frame.row_bytes());
    for (std::size_t at = 0; at < frame.row_bytes(); at += step) {
      row[at] = static_cast<std::uint8_t>(value);
      value = value + increment < 251 ? value + increment : value + increment - 251;
    }
  }
}

bool is_test_pattern(Scene scene) {
  return scene == Scene::frame_id || scene == Scene::id_pattern || scene == Scene::none;
}

bool is_metered(const Registers& registers) {
  return registers.get<ExposureAuto>(Register::exposure_auto) != ExposureAuto::off;
}

/// ExposureAuto goes this way too, so that the conveyor is not painted again for each exposure.
bool goes_through_flaws(const Registers& registers) {
  return SensorFlaws::any_in(registers) || is_metered(registers);
}

void draw_gray(float level, const ImageView& frame) {
  const int depth = bit_depth(frame.format());
  std::uint8_t* out = frame.row(0);
  for (int i = frame.width() * channels(frame.format()); i > 0; --i) {
    out = put_sample(level, depth, out);
  }
  for (int y = 1; y < frame.height(); ++y) {
    std::memcpy(frame.row(y), frame.row(0), frame.row_bytes());
  }
}

/// Shows `image`, repeated without end, through the window that the registers describe.
void draw_image(const ImageView& image, const Registers& registers, float brightness,
                const ImageView& frame) {
  const int left = registers.get<int>(Register::offset_x);
  const int top = registers.get<int>(Register::offset_y);
  const bool as_it_is =
      image.format() == frame.format() && brightness == 1 && left + frame.width() <= image.width();
  const float scale = brightness / static_cast<float>(max_sample(image.format()));
  const bool wide = sample_bytes(image.format()) > 1;
  const int samples = channels(image.format());
  const FormatTraits format = traits(frame.format());

  for (int y = 0; y < frame.height(); ++y) {
    const int row = (top + y) % image.height();
    std::uint8_t* out = frame.row(y);
    if (as_it_is) {
      std::memcpy(out, image.row(row) + row_bytes(left, image.format()), frame.row_bytes());
      continue;
    }
    for (int x = 0; x < frame.width(); ++x) {
      const auto level = [&](int channel) {
        const int at = (left + x) % image.width() * samples + channel % samples;
        return static_cast<float>(wide ? image.row<std::uint16_t>(row)[at] : image.row(row)[at]);
      };
      out = sense(SceneColour{level(0), level(1), level(2)} * scale, format, x, y, out);
    }
  }
}

}  // namespace

void SceneRenderer::describe(Description& description) {
  constexpr auto before_start = Description::Settable::before_start;
  // This category comes first, because it sets the size and the format, which later settings may
  // change.
  description.begin_category("SimulatedScene");
  description.add_text({"SimImages",
                        "An image file or a folder to show. Sets the scene, size and format.",
                        before_start});
  description.add_choice({"Scene", "What the camera sees."}, Register::scene,
                         Description::numbered({"Conveyor", "Images", "FrameId", "None",
                                                "IdPattern", "Dark", "Flat"}));

  description.begin_category("ImageFormatControl");
  description.add_integer({"Width", "Of the image.", before_start}, Register::width,
                          {1280, 1, sensor_side, {}, "OffsetX"});
  description.add_integer({"Height", "Of the image.", before_start}, Register::height,
                          {720, 1, sensor_side, {}, "OffsetY"});
  description.add_integer({"OffsetX", "Moves the window over SimImages."}, Register::offset_x,
                          {0, 0, sensor_side, {}, "Width"});
  description.add_integer({"OffsetY", "Moves the window over SimImages."}, Register::offset_y,
                          {0, 0, sensor_side, {}, "Height"});
  description.add_choice({"PixelFormat", "How pixels are sent.", before_start}, Register::format,
                         Description::of_formats(pixel_formats()));
  description.add_constant({"DeviceScanType", "Every frame has all its rows."}, "Areascan");
  description.add_reading({"LinePitch", "The distance between rows, with their padding."},
                          Register::line_pitch, "B");
  description.add_switch(
      {"SimBigEndian", "Sends 16-bit words high byte first, and does not say so."},
      Register::big_endian);
  SensorFlaws::describe(description);
}

void SceneRenderer::set_images(const std::string& text, Registers& registers) {
  const std::string_view path = trim(text);
  if (path.empty()) return images_.reset();
  const ImageFolder folder(path);
  Playlist images(folder);
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (bit_depth(images.header(i).format) != 32) continue;
    throw InputError(fmt::format("'{}' has float samples, which no sensor gives. Use 'file:'.",
                                 images.path(i).string()));
  }
  const auto [size, format] = images.header(0);
  if (size.width > sensor_side || size.height > sensor_side) {
    throw InputError(fmt::format("'{}' is {}, and a simulator has {} pixels a side. Use 'file:'.",
                                 path, to_string(size), sensor_side));
  }
  images_ = std::move(images);
  warnings_ = folder.warnings;
  registers.set(Register::scene, Scene::images);
  registers.set(Register::width, size.width);
  registers.set(Register::height, size.height);
  registers.set(Register::offset_x, 0);
  registers.set(Register::offset_y, 0);
  registers.set(Register::format, format);
}

void SceneRenderer::prepare(const Registers& registers) {
  const auto scene = registers.get<Scene>(Register::scene);
  if (is_test_pattern(scene)) return;
  const auto [size, format] = registers.image();
  Conveyor::Settings settings{size, plain_format(format), brightness(registers)};
  if (goes_through_flaws(registers)) {
    flaws_.prepare(registers);
    settings = {size, light(registers).format(), 1};
  }
  if (scene == Scene::conveyor) conveyor(settings);
  if (scene == Scene::images) images();
}

std::optional<double> SceneRenderer::take_metered_level() {
  return std::exchange(metered_level_, std::nullopt);
}

std::vector<std::string> SceneRenderer::take_warnings() { return std::exchange(warnings_, {}); }

void SceneRenderer::draw(const Registers& registers, FrameNumber number, const ImageView& frame) {
  if (registers.get<Scene>(Register::scene) == Scene::none) return;
  const ImageSpec plain{frame.size(), plain_format(frame.format())};
  const bool swaps = registers.get<bool>(Register::big_endian) && plain == frame.spec() &&
                     sample_bytes(plain.format) == 2;
  if (plain == frame.spec() && !swaps) return draw_unpacked(registers, number, frame);

  unpacked_.resize(dense_bytes(plain));
  const ImageView unpacked(unpacked_.data(), plain.size, plain.format);
  draw_unpacked(registers, number, unpacked);
  pack(unpacked, swaps ? frame.as(big_endian(plain.format)) : frame);
}

void SceneRenderer::draw_unpacked(const Registers& registers, FrameNumber number,
                                  const ImageView& frame) {
  const auto scene = registers.get<Scene>(Register::scene);
  if (scene == Scene::id_pattern) return draw_id_pattern(number.id, frame);
  if (scene == Scene::frame_id) return draw_frame_id(number.id, frame);
  if (!goes_through_flaws(registers)) {
    return draw_scene(registers, number, brightness(registers), frame);
  }
  const ImageView seen = light(registers);
  draw_scene(registers, number, 1, seen);
  flaws_.prepare(registers);
  flaws_.read_out(registers, number.index, seen, frame);
  if (is_metered(registers)) metered_level_ = meter(frame);
}

void SceneRenderer::draw_scene(const Registers& registers, FrameNumber number, float brightness,
                               const ImageView& frame) {
  constexpr float flat_level = 0.6F;
  switch (registers.get<Scene>(Register::scene)) {
    case Scene::conveyor:
      return conveyor({frame.size(), frame.format(), brightness}).draw(number.index + 1, frame);
    case Scene::images:
      return draw_image(images().load(number.index), registers, brightness, frame);
    case Scene::flat: return draw_gray(flat_level * brightness, frame);
    default: return draw_gray(0, frame);
  }
}

ImageView SceneRenderer::light(const Registers& registers) {
  const auto [size, format] = registers.image();
  const FormatTraits plain = traits(plain_format(format));
  const ImageSpec spec{size, format_holding(plain.family, 16, plain.order)};
  light_.resize(dense_bytes(spec) / sizeof(std::uint16_t));
  return {light_.data(), spec.size, spec.format};
}

const Conveyor& SceneRenderer::conveyor(const Conveyor::Settings& wanted) {
  if (!conveyor_ || !(conveyor_->settings() == wanted)) conveyor_.emplace(wanted);
  return *conveyor_;
}

Playlist& SceneRenderer::images() {
  if (images_) return *images_;
  throw InputError("the scene is Images, but there are none. Set SimImages to a file or folder.");
}

}  // namespace cugrab::detail
