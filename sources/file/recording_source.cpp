#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/recording_reader.hpp"
#include "cugrab/internal/source_models.hpp"
#include "stored_frames.hpp"

namespace cugrab::detail {
namespace {

/// Chunks are found from the end of the payload, so the first chunk is written last.
void write_chunks(const ChunkStore& chunks, std::uint8_t* end) {
  chunks.for_each([&](std::uint32_t id, const std::uint8_t* data, std::size_t size) {
    end -= size + chunk_tag_bytes;
    std::memcpy(end, data, size);
    Writer(end + size, ByteOrder::big).put(id, 4).put(size, 4);
  });
}

class RecordingSource final : public StoredFrames {
 public:
  explicit RecordingSource(const std::filesystem::path& folder)
      : reader_(folder),
        first_(reader_.record(0)),
        last_(reader_.record(reader_.size() - 1).info),
        largest_bytes_(ReplayLayout(reader_.record(reader_.largest())).bytes) {}

  [[nodiscard]] std::string model() const override { return recording_model; }
  [[nodiscard]] std::optional<std::uint64_t> length(
      const Registers& /*settings*/) const noexcept override {
    return reader_.size();
  }
  [[nodiscard]] std::optional<std::string> chunk_description() const override {
    return reader_.description().empty() ? std::nullopt : std::optional(reader_.description());
  }

  [[nodiscard]] Timeline timeline() const override {
    return {reader_.origin(), Timeline::Span{first_.info.arrival, last_.arrival}};
  }

  void describe(Description& description) const override {
    constexpr auto before_start = Description::Settable::before_start;
    const auto [size, format] = first_image();
    description.begin_category("ImageFormatControl");
    description.add_constant({"Width", "The width of the first frame."}, size.width);
    description.add_constant({"Height", "The height of the first frame."}, size.height);
    description.add_choice({"PixelFormat", "The format of the first frame.", before_start},
                           Register::format, Description::of_formats({format}));
    describe_playback(description);
    describe_replay_speed(description);
  }

  [[nodiscard]] std::uint64_t payload_bytes(const Registers& /*settings*/) const noexcept override {
    return largest_bytes_;
  }

  [[nodiscard]] Clock::duration due(const Registers& settings,
                                    std::uint64_t index) const noexcept override try {
    constexpr double longest_s = 1e9;
    const double speed = settings.real(Register::replay_speed);
    if (speed == 0) return {};
    const auto since_first = [&](const FrameInfo& info) {
      return std::chrono::duration<double>(info.arrival - first_.info.arrival).count();
    };
    const auto count = static_cast<double>(reader_.size());
    const double pass_s = count > 1 ? since_first(last_) * count / (count - 1) : 1;
    const std::uint64_t passes = index / reader_.size();
    const double seconds = static_cast<double>(passes) * pass_s +
                           since_first(reader_.record(index % reader_.size()).info);
    return from_seconds(std::clamp(seconds / speed, 0.0, longest_s));
  } catch (const std::exception&) {
    return {};  // Reading the frame fails too, and says why.
  }

  void prepare(const Registers& /*settings*/) override {
    warnings_ = reader_.flaws();
    damaged_in_a_row_ = 0;
  }

  std::vector<std::string> take_warnings() override { return std::exchange(warnings_, {}); }

  PayloadReport read(const Registers& /*settings*/, std::uint64_t index,
                     std::uint8_t* buffer) override {
    const std::uint64_t pass = index / reader_.size();
    const std::size_t number = index % reader_.size();
    const FrameRecord record = reader_.record(number);
    auto [report, bytes] = ReplayLayout(record);
    report.whole = bytes <= largest_bytes_;
    for (std::size_t i = 0; i < record.part_count && report.whole; ++i) {
      report.whole = reader_.read(record.parts[i], buffer + report.parts[i].extent.offset);
    }
    if (report.whole) write_chunks(record.chunks, buffer + bytes);
    damaged_in_a_row_ = report.whole ? 0 : damaged_in_a_row_ + 1;
    if (!report.whole) report_damage(number, record.info.id, pass);

    report.id = record.info.id;
    report.time = record.info.camera_time;
    const std::uint64_t span = last_.sequence - first_.info.sequence + 1;
    report.original = {record.info.sequence + pass * span, record.info.connection};
    report.played = {pass, record.info.sequence, record.info.arrival};
    if (number == 0) report.original->lost_beyond = reader_.lost_at_start();
    if (number + 1 == reader_.size()) {
      report.original->lost_beyond += reader_.lost_at_end();
      report.original->has_uncounted_beyond = reader_.has_unlisted_frames();
    }
    return report;
  }

 private:
  /// A frame of chunks alone is given a size that is too large for any chunk to pass for its image.
  [[nodiscard]] ImageSpec first_image() const {
    const Layout& layout = first_.parts[0].layout;
    return first_.part_count > 0 ? ImageSpec{layout.size, layout.format}
                                 : ImageSpec{{ChunkStore::max_bytes, 2}, PixelFormat::mono8};
  }

  void report_damage(std::size_t number, std::uint64_t id, std::uint64_t pass) {
    constexpr std::size_t most_at_a_time = 10;
    if (damaged_in_a_row_ == reader_.size()) {
      throw InputError(
          fmt::format("every frame of the recording {} fails its checksum. Copy it again.",
                      reader_.quoted_name()));
    }
    if (pass > 0 || warnings_.size() >= most_at_a_time) return;
    warnings_.push_back(fmt::format(
        "frame {} (id {}) of the recording {} is damaged: it fails its checksum, and is skipped.",
        number, id, reader_.quoted_name()));
  }

  RecordingReader reader_;
  FrameRecord first_;
  FrameInfo last_;
  std::uint64_t largest_bytes_;
  std::size_t damaged_in_a_row_ = 0;
  std::vector<std::string> warnings_;
};

}  // namespace

std::unique_ptr<StoredFrames> open_recording(const std::filesystem::path& folder) {
  return std::make_unique<RecordingSource>(folder);
}

}  // namespace cugrab::detail
