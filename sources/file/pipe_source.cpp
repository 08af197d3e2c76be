#include "pipe_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "cugrab/internal/source_models.hpp"
#include "inlet_source.hpp"
#include "input_pipe.hpp"
#include "stored_frames.hpp"

namespace cugrab::detail {
namespace {

Description describe_pipe() {
  Description description;
  description.add_device_control(pipe_model, "FILE");
  describe_raw_frames(description);
  return description;
}

class PipeSource final : public InletSource {
 public:
  explicit PipeSource(const std::filesystem::path& path)
      : InletSource("file", describe_pipe(), false), pipe_(path) {}

  [[nodiscard]] bool has_own_times() const noexcept override { return false; }

  [[nodiscard]] Size size() const override {
    if (integer("Width") != 0 && integer("Height") != 0) return InletSource::size();
    throw InputError(
        ErrorCode::raw_size_not_set,
        fmt::format(
            "{} carries raw frames, with no header. Set their Width, Height and PixelFormat.",
            pipe_.name()));
  }

  [[nodiscard]] FlowSetInfo flow_set_info() const override {
    static_cast<void>(size());  // It has the better message for a size that is not set.
    return InletSource::flow_set_info();
  }

  [[nodiscard]] std::string silence_causes() const override {
    if (frames_read_ > 0) return {};
    if (!has_bytes_) return fmt::format(" Nothing has been written to {} yet.", pipe_.name());
    return fmt::format(" Less than one {} frame has come through {}.", to_string(spec_),
                       pipe_.name());
  }

 protected:
  std::unique_ptr<Receiver> make_receiver(const ReceiverRequest& request) override {
    const ImageSpec spec{size(), format()};
    if ((!begun_frame_.empty() || inlet().has_saved_frames()) &&
        dense_bytes(spec) != dense_bytes(spec_)) {
      throw InputError(fmt::format(
          "the next frame from {} has already been read as {}. Set that size and format again.",
          pipe_.name(), to_string(spec_)));
    }
    spec_ = spec;
    return inlet().open_receiver(request, spec, [this] { supply(); });
  }

 private:
  void supply() {
    inlet().put({}, from_now(FrameInlet::longest_wait), [&](std::uint8_t* buffer) noexcept {
      try {
        return read_frame(buffer);
      } catch (...) {
        inlet().end(std::current_exception());
        return false;
      }
    });
  }

  /// Returns false if the run stops or the pipe ends before the frame is whole.
  bool read_frame(std::uint8_t* buffer) {
    const std::size_t frame_bytes = dense_bytes(spec_);
    std::size_t bytes = begun_frame_.size();
    std::copy(begun_frame_.begin(), begun_frame_.end(), buffer);
    begun_frame_.clear();
    while (bytes < frame_bytes) {
      const bool is_readable = pipe_.wait(FrameInlet::longest_wait);
      if (!inlet().is_running()) {
        begun_frame_.assign(buffer, buffer + bytes);
        return false;
      }
      if (!is_readable) continue;
      const std::optional<std::size_t> count = pipe_.read(buffer + bytes, frame_bytes - bytes);
      if (!count) {
        require_clean_end(bytes);
        inlet().end();
        return false;
      }
      bytes += *count;
      if (*count > 0) has_bytes_ = true;
    }
    ++frames_read_;
    return true;
  }

  void require_clean_end(std::size_t bytes_left_over) const {
    if (!has_bytes_) {
      throw InputError(fmt::format(
          "{} has ended without any data. Check the program that writes it.", pipe_.name()));
    }
    if (bytes_left_over == 0) return;
    const std::uint64_t whole = frames_read_;
    throw InputError(fmt::format(
        "{} has ended in the middle of a frame. After {} whole frame{} came only {} of the {} "
        "bytes "
        "of a {} frame. Check Width, Height and PixelFormat, and the program that writes it.",
        pipe_.name(), whole, whole == 1 ? "" : "s", bytes_left_over, dense_bytes(spec_),
        to_string(spec_)));
  }

  InputPipe pipe_;
  ImageSpec spec_;  ///< It is that of the present or the last run.
  /// These are the bytes of the frame that was being read when the last run stopped.
  std::vector<std::uint8_t> begun_frame_;
  std::atomic<std::uint64_t> frames_read_{0};
  std::atomic<bool> has_bytes_{false};
};

}  // namespace

OpenedSource open_pipe_source(const std::filesystem::path& path) {
  return {std::make_shared<PipeSource>(path)};
}

}  // namespace cugrab::detail
