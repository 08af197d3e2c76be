#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <utility>

#include "cugrab/internal/output_file.hpp"
#include "h264_encoder.hpp"
#include "rtsp_writer.hpp"

namespace cugrab::detail {
namespace {

/// Writes straight into the file, in pieces that each can be played, so that a crash or a full disk
/// costs only the last piece.
class VideoFileWriter final : public VideoWriter {
 public:
  VideoFileWriter(std::filesystem::path path, VideoOptions options)
      : path_(std::move(path)),
        options_(std::move(options)),
        is_mp4_(equal_ignoring_case(path_.extension().native(), ".mp4")) {
    for (const char* needed : {"h264parse", is_mp4_ ? "mp4mux" : "matroskamux"}) {
      static_cast<void>(make_element(needed));
    }
    OutputFile::require_creatable(path_);
  }

  ~VideoFileWriter() override {
    chain_.reset();
    if (descriptor_ >= 0) close(descriptor_);
  }

  EncoderChoice prepare(const VideoFormat& format) override {
    return encoder_ = choose_encoder(options_, pictures_.emplace(format));
  }

  void write(const ImageView& picture, std::chrono::nanoseconds time) override {
    // After a failure, another start would empty the file.
    if (failure_) throw FileError(*failure_);
    GstMiniOwner<GstBuffer> buffer = pictures_->convert(picture);
    times_.stamp(buffer.get(), time, pictures_->format());
    try {
      if (!chain_) start();
      chain_->push(std::move(buffer));
    } catch (const ChainError& error) {
      fail(error);
    }
  }

  void finish() override {
    if (failure_) throw FileError(*failure_);
    if (!chain_) return;
    try {
      chain_->finish(std::chrono::minutes(1));
    } catch (const ChainError& error) {
      fail(error);
    }
    chain_.reset();
    if (close(std::exchange(descriptor_, -1)) != 0) throw_write_failure(path_);
  }

 private:
  void start() {
    std::error_code ignored;
    std::filesystem::create_directories(path_.parent_path(), ignored);
    descriptor_ = open_for_writing(path_, O_CREAT | O_TRUNC);
    if (descriptor_ < 0) throw_write_failure(path_);
    const char* is_pipe = lseek(descriptor_, 0, SEEK_CUR) < 0 ? "true" : "false";

    ElementChain& chain = chain_.emplace();
    append_encoder(chain, encoder_.name, options_, pictures_->format());
    // Both clocks tick about every 10 us, because a camera may send many frames in a millisecond.
    if (is_mp4_) {
      chain.append(
          "mp4mux",
          {{"fragment-duration", "250"}, {"trak-timescale", "90000"}, {"streamable", is_pipe}});
    } else {
      chain.append("matroskamux", {{"timecodescale", "10000"}, {"streamable", is_pipe}});
    }
    chain.append("fdsink",
                 {{"fd", std::to_string(descriptor_)}, {"sync", "false"}, {"async", "false"}});
    chain.start(pictures_->caps());
  }

  [[noreturn]] void fail(const ChainError& error) {
    chain_.reset();
    failure_ = fmt::format("cannot write '{}': {}. What was written before can be played.",
                           path_.string(), error.what());
    throw FileError(*failure_);
  }

  std::filesystem::path path_;
  VideoOptions options_;
  bool is_mp4_;
  EncoderChoice encoder_;
  std::optional<YuvPictures> pictures_;
  BufferTimes times_;
  int descriptor_ = -1;
  std::optional<std::string> failure_;
  std::optional<ElementChain> chain_;
};

}  // namespace

std::unique_ptr<VideoWriter> VideoWriter::open(const std::string& target,
                                               const VideoOptions& options) {
  if (is_rtsp_address(target)) return open_rtsp_writer(target, options);
  return std::make_unique<VideoFileWriter>(target, options);
}

}  // namespace cugrab::detail
