#include <cmath>
#include <cstring>
#include <optional>

#include "content.hpp"
#include "conveyor.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab::detail {
namespace {

enum class Scene : std::uint32_t {
  conveyor,
  frame_id,  ///< Every sample is the frame's id modulo 256, which gives away a torn frame.
  none,      ///< The buffer is left as it is, to measure everything but the filling.
};

constexpr double normal_exposure_us = 10'000;

void draw_frame_id(std::uint64_t id, const ImageView& frame) {
  const std::size_t bytes = frame.pitch() * static_cast<std::size_t>(frame.height());
  std::memset(frame.data(), static_cast<int>(id % 256), bytes);
  if (sample_bytes(frame.format()) == 1) return;
  for (std::size_t high_byte = 1; high_byte < bytes; high_byte += 2) frame.data()[high_byte] = 0;
}

class Simulation final : public Content {
 public:
  void describe(Description& description) const override {
    using Settable = Description::Settable;
    constexpr int max_side = 16384;
    Description::Choices formats;
    for (const PixelFormat format : pixel_formats()) {
      formats.emplace_back(to_string(format), static_cast<std::uint32_t>(format));
    }
    description.add_integer("Width", Register::frame_width, 1, max_side, Settable::before_start);
    description.add_integer("Height", Register::frame_height, 1, max_side, Settable::before_start);
    description.add_choice("PixelFormat", Register::frame_format, formats, Settable::before_start);
    description.add_formula("PayloadSize", "W * H * ((F >> 16) & 255) / 8");
    description.add_real("AcquisitionFrameRate", Register::frame_rate, 0.01, 1e6, "Hz");
    description.add_real("ExposureTime", Register::exposure_us, 1, 1e7, "us");
    description.add_real("Gain", Register::gain_db, 0, 48, "dB");
    description.add_choice("Scene", Register::scene,
                           {{"Conveyor", static_cast<std::uint32_t>(Scene::conveyor)},
                            {"FrameId", static_cast<std::uint32_t>(Scene::frame_id)},
                            {"None", static_cast<std::uint32_t>(Scene::none)}},
                           Settable::always);
  }

  void power_on(const Registers& registers) override {
    registers.set_text(Register::model, "Simulator");
    registers.set_integer(Register::frame_width, 1280);
    registers.set_integer(Register::frame_height, 720);
    registers.set_integer(Register::frame_format, PixelFormat::mono8);
    registers.set_real(Register::frame_rate, 60);
    registers.set_real(Register::exposure_us, normal_exposure_us);
    registers.set_real(Register::gain_db, 0);
    registers.set_integer(Register::scene, Scene::conveyor);
  }

  void start(const Registers& registers) override {
    if (scene(registers) != Scene::conveyor) return;
    prepare_conveyor(registers,
                     {static_cast<int>(registers.integer(Register::frame_width)),
                      static_cast<int>(registers.integer(Register::frame_height))},
                     static_cast<PixelFormat>(registers.integer(Register::frame_format)));
  }

  void draw(const Registers& registers, std::uint64_t id, const ImageView& frame) override {
    switch (scene(registers)) {
      case Scene::conveyor:
        return prepare_conveyor(registers, frame.size(), frame.format()).draw(id, frame);
      case Scene::frame_id: return draw_frame_id(id, frame);
      case Scene::none: return;
    }
  }

  [[nodiscard]] std::optional<std::uint64_t> length() const noexcept override { return {}; }

 private:
  static Scene scene(const Registers& registers) {
    return static_cast<Scene>(registers.integer(Register::scene));
  }

  const Conveyor& prepare_conveyor(const Registers& registers, Size size, PixelFormat format) {
    const double brightness = registers.real(Register::exposure_us) / normal_exposure_us *
                              std::pow(10.0, registers.real(Register::gain_db) / 20);
    const Conveyor::Settings wanted{size, format, static_cast<float>(brightness)};
    if (!conveyor_ || !(conveyor_->settings() == wanted)) conveyor_.emplace(wanted);
    return *conveyor_;
  }

  std::optional<Conveyor> conveyor_;
};

}  // namespace

std::unique_ptr<Content> make_simulation() { return std::make_unique<Simulation>(); }

}  // namespace cugrab::detail
