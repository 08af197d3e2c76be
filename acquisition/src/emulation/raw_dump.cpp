#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "content.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/limits.hpp"

namespace cugrab::detail {
namespace {

class RawDump final : public Content {
 public:
  explicit RawDump(const std::filesystem::path& path)
      : file_(path), bytes_(file_.remaining_bytes()) {
    if (bytes_ == 0) file_.fail_as_damaged("it is empty");
  }

  [[nodiscard]] std::string model() const override { return "Raw dump"; }

  void describe(Description& description) const override {
    constexpr auto before_start = Description::Settable::before_start;
    description.begin_category("ImageFormatControl");
    description.add_integer({"Width", "Of each frame in the file.", before_start}, Register::width,
                            {0, 1, max_image_side});
    description.add_integer({"Height", "Of each frame in the file.", before_start},
                            Register::height, {0, 1, max_image_side});
    description.add_choice({"PixelFormat", "Of each frame in the file.", before_start},
                           Register::format, Description::of_formats(pixel_formats()));
    describe_playback(description);
  }

  [[nodiscard]] bool is_live() const noexcept override { return false; }

  [[nodiscard]] std::uint64_t length(const Registers& registers) const noexcept override {
    return bytes_ / std::clamp<std::uint64_t>(dense_bytes(chosen_spec(registers)), 1, bytes_);
  }

  [[nodiscard]] ImageSpec header(const Registers& registers,
                                 std::optional<std::uint64_t> /*index*/) const override {
    return chosen_spec(registers);
  }

  void warm_up(const Registers& registers) override {
    const ImageSpec spec = chosen_spec(registers);
    if (bytes_ % dense_bytes(spec) == 0) return;
    throw InputError(
        fmt::format("{} has {} bytes, which is no whole number of {} frames of {} bytes. Check "
                    "Width, Height and "
                    "PixelFormat.",
                    file_.quoted_name(), bytes_, to_string(spec), dense_bytes(spec)));
  }

  void draw(const Registers& registers, FrameNumber number, const ImageView& frame) override {
    const std::size_t size = dense_bytes(frame.spec());
    const auto start = static_cast<off_t>(number.index % length(registers) * size);
    if (pread(fileno(file_.get()), frame.data(), size, start) != static_cast<ssize_t>(size)) {
      file_.fail_as_damaged("it has been cut short since it was opened");
    }
  }

 private:
  InputFile file_;
  std::uint64_t bytes_;
};

}  // namespace

std::unique_ptr<Content> make_raw_dump(const std::filesystem::path& path) {
  return std::make_unique<RawDump>(path);
}

}  // namespace cugrab::detail
