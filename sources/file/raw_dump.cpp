#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/limits.hpp"
#include "stored_frames.hpp"

namespace cugrab::detail {
namespace {

class RawDump final : public StoredFrames {
 public:
  explicit RawDump(ImageFolder folder) : folder_(std::move(folder)) {
    for (const std::filesystem::path& path : folder_.files) {
      const InputFile file(path);
      if (file.remaining_bytes() == 0) file.fail_as_damaged("it is empty");
      starts_.push_back(std::exchange(bytes_, bytes_ + file.remaining_bytes()));
    }
    starts_.push_back(bytes_);
  }

  [[nodiscard]] std::string model() const override { return "Raw dump"; }
  [[nodiscard]] bool has_own_times() const noexcept override { return false; }

  void describe(Description& description) const override {
    describe_raw_frames(description);
    describe_playback(description);
  }

  [[nodiscard]] std::optional<std::uint64_t> length(
      const Registers& settings) const noexcept override {
    return bytes_ / std::clamp<std::uint64_t>(dense_bytes(settings.image()), 1, bytes_);
  }

  [[nodiscard]] std::uint64_t payload_bytes(const Registers& settings) const noexcept override {
    return dense_bytes(settings.image());
  }

  void prepare(const Registers& settings) override {
    const ImageSpec spec = settings.image();
    for (std::size_t i = 0; i < folder_.files.size(); ++i) {
      const std::uint64_t bytes = starts_[i + 1] - starts_[i];
      if (bytes % dense_bytes(spec) == 0) continue;
      throw InputError(
          fmt::format("'{}' has {} bytes, which is no whole number of {} frames of {} bytes. Check "
                      "Width, Height and PixelFormat.",
                      folder_.files[i].string(), bytes, to_string(spec), dense_bytes(spec)));
    }
    warnings_ = folder_.warnings;
  }

  std::vector<std::string> take_warnings() override { return std::exchange(warnings_, {}); }

  PayloadReport read(const Registers& settings, std::uint64_t index,
                     std::uint8_t* buffer) override {
    const std::size_t size = payload_bytes(settings);
    const std::uint64_t start = index % *length(settings) * size;
    const std::size_t which =
        std::upper_bound(starts_.begin(), starts_.end(), start) - starts_.begin() - 1;
    if (!file_ || which != open_) file_.emplace(folder_.files[open_ = which]);
    const auto offset = static_cast<off_t>(start - starts_[which]);
    if (pread(fileno(file_->get()), buffer, size, offset) != static_cast<ssize_t>(size)) {
      file_->fail_as_damaged("it has been cut short since it was opened");
    }
    return report_of(settings.image());
  }

 private:
  ImageFolder folder_;
  std::uint64_t bytes_ = 0;
  /// These are the offsets of the files if they are put end to end, followed by the total size.
  std::vector<std::uint64_t> starts_;
  std::optional<InputFile> file_;
  std::size_t open_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace

void describe_raw_frames(Description& description) {
  constexpr auto before_start = Description::Settable::before_start;
  description.begin_category("ImageFormatControl");
  description.add_integer({"Width", "The width of each frame in the file.", before_start},
                          Register::width, {0, 1, max_image_side});
  description.add_integer({"Height", "The height of each frame in the file.", before_start},
                          Register::height, {0, 1, max_image_side});
  description.add_choice({"PixelFormat", "The format of each frame in the file.", before_start},
                         Register::format, Description::of_formats(pixel_formats()));
}

std::unique_ptr<StoredFrames> open_raw_dump(const ImageFolder& folder) {
  return std::make_unique<RawDump>(folder);
}

}  // namespace cugrab::detail
