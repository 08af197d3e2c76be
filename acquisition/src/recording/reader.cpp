#include "cugrab/internal/recording_reader.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/source_models.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

namespace fs = std::filesystem;

bool read_at(const InputFile& file, std::uint64_t offset, std::size_t bytes, void* out) {
  for (auto* next = static_cast<char*>(out); bytes > 0;) {
    const ssize_t got = pread(fileno(file.get()), next, bytes, static_cast<off_t>(offset));
    if (got <= 0) return false;
    next += got;
    offset += got;
    bytes -= got;
  }
  return true;
}

/// The version is checked before anything else is opened, since another version may have other
/// files.
nlohmann::json checked_header(const fs::path& folder) {
  const InputFile file(folder / header_name);
  auto header = nlohmann::json::parse(
      read_text(folder / header_name, "a recording's header", 1U << 16U), nullptr, false);
  const auto field = [&](const char* name) {
    return header.is_object() && header.contains(name) ? header[name] : nlohmann::json();
  };
  if (field("format") != "cugrab recording" || !field("version").is_number() ||
      field("version") < 1) {
    file.fail_as_damaged("it does not name cugrab's format and a version");
  }
  if (field("version") > recording_version) {
    throw InputError(fmt::format(
        "'{}' is a recording of version {}, and this cugrab reads up to {}. Use a newer cugrab.",
        folder.string(), field("version").dump(), recording_version));
  }
  return header;
}

/// The header names the recorded source, whose kind decides what the recorded times mean.
Timeline::Origin origin_in(const nlohmann::json& header) {
  const auto camera = [&](const std::string& name) {
    const nlohmann::json::json_pointer path("/camera/" + name);
    return header.contains(path) && header[path].is_string() ? header[path].get<std::string>() : "";
  };
  if (camera("model") == feed_model) return Timeline::Origin::pushed;
  if (!starts_with(camera("id"), "file:")) return Timeline::Origin::camera;
  return camera("model") == recording_model ? Timeline::Origin::replay : Timeline::Origin::untimed;
}

/// Reads a file's lines, with their line ends. A line that is too long for a row comes in pieces.
class Lines {
 public:
  explicit Lines(const InputFile& file) : file_(file), size_(file.remaining_bytes()) {}

  [[nodiscard]] std::uint64_t position() const noexcept { return position_; }

  /// The result is empty at the end of the file.
  std::string_view next() {
    if (rest_.find('\n') == std::string_view::npos) {
      const std::size_t bytes = std::min<std::uint64_t>(buffer_.size(), size_ - position_);
      if (!read_at(file_, position_, bytes, buffer_.data()))
        file_.fail_as_damaged("it cannot be read");
      rest_ = {buffer_.data(), bytes};
    }
    const std::size_t end = rest_.find('\n');
    const std::string_view line = rest_.substr(0, end == std::string_view::npos ? end : end + 1);
    rest_.remove_prefix(line.size());
    position_ += line.size();
    return line;
  }

 private:
  const InputFile& file_;
  std::uint64_t size_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 18U);
  std::string_view rest_;
  std::uint64_t position_ = 0;
};

bool lies_within(const FrameRecord& record, std::uint64_t file_bytes) {
  return record.bytes() <= file_bytes &&
         std::all_of(
             record.parts.begin(), record.parts.begin() + record.part_count,
             [&](const auto& part) { return fits(part.layout.offset, part.bytes, file_bytes); });
}

}  // namespace

bool is_recording(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path / header_name, ignored) ||
         (fs::exists(path / index_name, ignored) && fs::exists(path / frames_name, ignored));
}

ReplayLayout::ReplayLayout(const FrameRecord& record) {
  constexpr std::uint64_t alignment = 16;
  report.whole = true;
  report.part_count = record.part_count;
  for (std::size_t i = 0; i < record.part_count; ++i) {
    const auto& [kind, layout, size, sum] = record.parts[i];
    const std::size_t row = row_bytes(layout.size.width, layout.format);
    const auto padding = static_cast<std::int64_t>(layout.pitch == 0 ? 0 : layout.pitch - row);
    report.parts[i] = {kind,          {0, bytes, size}, layout.size.width, layout.size.height,
                       layout.format, padding};
    bytes += (size + alignment - 1) / alignment * alignment;
  }
  Extent chunks{0, bytes, 0};
  record.chunks.for_each([&](std::uint32_t /*id*/, const std::uint8_t* /*data*/, std::size_t size) {
    chunks.bytes += size + chunk_tag_bytes;
  });
  if (chunks.bytes > 0) report.chunks = chunks;
  bytes += chunks.bytes;
}

RecordingReader::RecordingReader(const fs::path& folder)
    : origin_(origin_in(checked_header(folder))),
      quoted_name_(fmt::format("'{}'", folder.string())),
      index_(folder / index_name),
      frames_(folder / frames_name) {
  std::error_code ignored;
  if (fs::exists(folder / description_name, ignored)) {
    description_ = read_text(folder / description_name, "a description", std::size_t{64} << 20U);
  }
  scan_index();
  if (!places_.empty()) return;
  throw InputError(flaws_.empty() ? fmt::format("the recording {} has no frames.", quoted_name_)
                                  : flaws_.front() + " No frame is left.");
}

void RecordingReader::scan_index() {
  Lines lines(index_);
  const std::string title = decode_text(std::string(lines.next()));
  if (trim(title) != index_columns)
    index_.fail_as_damaged("its first line does not name the columns");

  const std::uint64_t file_bytes = frames_.remaining_bytes();
  FrameRecord record;
  std::uint64_t start = lines.position();
  std::uint64_t most_bytes = 0;
  std::size_t damaged = 0;
  std::size_t unusable = 0;  // This counts the rows since the last whole frame.
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    const std::string_view row = trim(line);
    const RowStatus status = row.empty() ? RowStatus::more_follow : parse_row(row, record);
    if (status == RowStatus::more_follow) {
      if (!row.empty() && record.part_count == 1) start = lines.position() - line.size();
      continue;
    }
    if (status == RowStatus::damaged || !lies_within(record, file_bytes)) {
      ++unusable;
      continue;
    }
    if (record.part_count <= 1) start = lines.position() - line.size();
    if (const std::uint64_t bytes = ReplayLayout(record).bytes; bytes > most_bytes) {
      most_bytes = bytes;
      largest_ = places_.size();
    }
    if (places_.empty()) lost_at_start_ = unusable;
    places_.push_back({start, lines.position() - start});
    damaged += std::exchange(unusable, 0);
    start = lines.position();
    record.part_count = 0;
  }

  if (damaged > 0) {
    flaws_.push_back(fmt::format("the recording {} has {} damaged row(s) in {}, which are skipped.",
                                 quoted_name_, damaged, index_name));
  }
  const FrameRecord last = places_.empty() ? FrameRecord{} : this->record(size() - 1);
  const std::uint64_t used = last.parts[0].layout.offset + last.bytes();
  lost_at_end_ = std::max<std::size_t>(unusable, record.part_count > 0 ? 1 : 0);
  has_unlisted_frames_ = file_bytes - used > lost_at_end_ * most_bytes;
  if (lost_at_end_ > 0 || used < file_bytes) {
    flaws_.push_back(fmt::format(
        "the recording {} was cut short: what follows its {} whole frames is torn, and is skipped.",
        quoted_name_, size()));
  }
}

FrameRecord RecordingReader::record(std::size_t frame) const {
  const auto& [start, length] = places_[frame];
  std::string text(length, '\0');
  FrameRecord record;
  RowStatus status = RowStatus::damaged;
  if (read_at(index_, start, length, text.data())) {
    for (std::string_view rest = trim(text); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      status = parse_row(trim(line), record);
      rest = trim(rest.substr(line.size()));
    }
  }
  if (status != RowStatus::complete) index_.fail_as_damaged("it has changed since it was opened");
  return record;
}

bool RecordingReader::read(const FrameRecord::Image& part, std::uint8_t* out) const {
  return read_at(frames_, part.layout.offset, part.bytes, out) &&
         checksum(out, part.bytes) == part.checksum;
}

}  // namespace cugrab::detail
