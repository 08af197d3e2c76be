#include "file_source.hpp"

#include <utility>

#include "cugrab/internal/recording_reader.hpp"
#include "file_player.hpp"
#include "genicam_chunk_decoder.hpp"
#include "genicam_source.hpp"
#include "input_pipe.hpp"
#include "pipe_source.hpp"

namespace cugrab::detail {
namespace {

/// Files have GenICam features too, so that settings and .pfs files work as for a camera.
class FileSource final : public GenicamSource {
 public:
  explicit FileSource(const std::shared_ptr<FilePlayer>& player)
      : GenicamSource("file", player->xml(), player), player_(*player) {}

  [[nodiscard]] Size size() const override {
    if (integer("Width") != 0 && integer("Height") != 0) return GenicamSource::size();
    throw InputError(ErrorCode::raw_size_not_set,
                     "a raw dump has no header. Set its Width, Height and PixelFormat.");
  }

  [[nodiscard]] FlowSetInfo flow_set_info() const override {
    static_cast<void>(size());  // It has the better message for a raw dump whose size is not set.
    player_.require_start_frame();
    return GenicamSource::flow_set_info();
  }

  [[nodiscard]] std::optional<std::uint64_t> length() const override { return player_.length(); }
  [[nodiscard]] bool is_live() const override { return false; }
  [[nodiscard]] Timeline timeline() const override { return player_.timeline(); }
  [[nodiscard]] bool has_own_times() const noexcept override { return player_.has_own_times(); }
  [[nodiscard]] FrameIds frame_ids() const noexcept override { return FrameIds::recorded; }

  /// A recording's chunks belong to the camera that it was made with, whose registers are gone.
  [[nodiscard]] std::shared_ptr<ChunkDecoder> make_chunk_decoder(
      RegisterReader /*read_register*/) const override {
    return make_genicam_chunk_decoder(player_.chunk_description().value_or(xml()),
                                      [](std::uint64_t, std::size_t, void*) { return false; });
  }

  void throw_if_failed() const override { player_.throw_if_failed(); }
  std::vector<std::string> take_warnings() override { return player_.take_warnings(); }

 protected:
  std::unique_ptr<Receiver> make_receiver(const ReceiverRequest& request) override {
    return make_threaded_receiver(player_.open_run(), request);
  }

 private:
  FilePlayer& player_;
};

std::unique_ptr<StoredFrames> open_stored_frames(const std::filesystem::path& path) {
  if (is_recording(path)) return open_recording(path);
  const ImageFolder folder(path);
  return folder.is_raw ? open_raw_dump(folder) : open_image_sequence(folder);
}

}  // namespace

OpenedSource open_file_source(const std::filesystem::path& path) {
  if (InputPipe::is_named_by(path)) return open_pipe_source(path);
  return play_stored_frames(open_stored_frames(path));
}

OpenedSource play_stored_frames(std::unique_ptr<StoredFrames> frames) {
  return {std::make_shared<FileSource>(std::make_shared<FilePlayer>(std::move(frames)))};
}

}  // namespace cugrab::detail
