#include "container_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "part_headers.hpp"
#include "transport_stream_scan.hpp"

namespace cugrab::detail {
namespace {

using ContainerFault = std::optional<std::string>;

constexpr const char* container_cut_short = "is cut short";

std::string broken_at(std::uint64_t offset) { return fmt::format("is damaged at byte {}", offset); }

std::uint64_t mp4_box_bytes(const PartHeaders& box) {
  return box.number(0, 4) == 1 ? box.number(8, 8) : box.number(0, 4);
}

ContainerFault check_mp4(PartHeaders& file) {
  bool has_index = false;
  bool awaits_frames = false;
  ContainerFault fault;
  for (std::uint64_t at = 0, bytes = 0; at < file.size() && !fault; at += bytes) {
    file.read_at(at);
    const std::string_view type = file.text(4);
    const bool is_named =
        std::all_of(type.begin(), type.end(), [](char c) { return c >= ' ' && c <= '~'; });
    bytes = mp4_box_bytes(file);
    if (bytes == 0) bytes = file.size() - at;
    if (!is_named || bytes < 8) {
      fault = file.size() - at < 8 ? container_cut_short : broken_at(at);
    } else if (bytes > file.size() - at) {
      fault = container_cut_short;
    } else {
      has_index = has_index || type == "moov";
      awaits_frames = type == "moof";
    }
  }
  if (!has_index) return "has no whole index (moov), as when it is cut short or was never closed";
  return awaits_frames && !fault ? container_cut_short : fault;
}

/// Returns the length of an EBML number that starts with this byte, or 9 if it is not valid.
std::size_t ebml_length(std::uint64_t first_byte) {
  std::size_t length = 1;
  while (length <= 8 && (first_byte & (0x100U >> length)) == 0) ++length;
  return length;
}

ContainerFault check_matroska(PartHeaders& file) {
  constexpr std::uint64_t segment = 0x18538067;
  constexpr std::uint64_t cluster = 0x1F43B675;
  // Inside a segment, only the elements of a cluster, padding and checksums have shorter ids.
  constexpr std::array<std::uint64_t, 9> short_ids{0xE7, 0xA7,   0xAB, 0xA3, 0xA0,
                                                   0xAF, 0x5854, 0xEC, 0xBF};
  bool is_cut = false;
  std::uint64_t end = file.size();
  for (std::uint64_t at = 0; at < end;) {
    file.read_at(at);
    const std::size_t id_bytes = ebml_length(file.number(0));
    const std::uint64_t id = file.number(0, id_bytes);
    const std::size_t size_bytes = ebml_length(file.number(id_bytes));
    const bool is_known = id_bytes == 4 || std::count(short_ids.begin(), short_ids.end(), id) > 0;
    if (!is_known || size_bytes > 8) return end - at <= 4 ? container_cut_short : broken_at(at);
    const std::uint64_t unknown = (std::uint64_t{1} << (7 * size_bytes)) - 1;
    const std::uint64_t bytes = file.number(id_bytes, size_bytes) & unknown;
    const bool has_children = id == segment || id == cluster;
    at += id_bytes + size_bytes;
    if (at > end) return container_cut_short;
    // A writer that streams, or that was killed, leaves the sizes of those two unknown.
    if (bytes != unknown || !has_children) {
      is_cut = is_cut || bytes > end - at;
      if (id == segment) end = std::min(end, at + bytes);
    }
    if (!has_children) at += bytes;
  }
  return is_cut ? ContainerFault(container_cut_short) : std::nullopt;
}

ContainerFault check_avi(PartHeaders& file) {
  std::uint64_t end = 0;
  for (std::uint64_t at = 0; at < file.size();) {
    file.read_at(at);
    const std::string_view type = file.text(0);
    const std::uint64_t bytes = __builtin_bswap32(static_cast<std::uint32_t>(file.number(4, 4)));
    if (at >= end && type != "RIFF") break;
    if (at + 8 + bytes > file.size()) return container_cut_short;
    if (std::any_of(type.begin(), type.end(), [](char c) { return c < ' ' || c > '~'; })) {
      return broken_at(at);
    }
    if (type == "RIFF") end = at + 8 + bytes;
    at += type == "RIFF" || type == "LIST" ? 12 : 8 + bytes + bytes % 2;
  }
  return std::nullopt;
}

ContainerFault check_transport_stream(const std::filesystem::path& path) {
  TransportStreamScan scan(path);
  if (!scan.is_transport_stream()) return std::nullopt;
  if (const auto fault = scan.find_fault_before(UINT64_MAX)) return broken_at(*fault);
  return scan.ends_inside_packet() ? ContainerFault(container_cut_short) : std::nullopt;
}

}  // namespace

bool declares_full_range(const std::filesystem::path& path) {
  // These boxes lead to the one on colour. The children of each start after that many bytes.
  constexpr std::array<std::pair<std::string_view, std::uint64_t>, 12> parents{{{"moov", 8},
                                                                                {"trak", 8},
                                                                                {"mdia", 8},
                                                                                {"minf", 8},
                                                                                {"stbl", 8},
                                                                                {"stsd", 16},
                                                                                {"avc1", 86},
                                                                                {"avc3", 86},
                                                                                {"hvc1", 86},
                                                                                {"hev1", 86},
                                                                                {"vp09", 86},
                                                                                {"av01", 86}}};
  PartHeaders file(path);
  file.read_at(0);
  if (file.text(4) != "ftyp") return false;
  for (std::uint64_t at = 0; at < file.size();) {
    file.read_at(at);
    const std::string_view type = file.text(4);
    if (type == "colr" && file.text(8) == "nclx") return (file.number(18) & 0x80U) != 0;
    const auto* parent = std::find_if(parents.begin(), parents.end(),
                                      [&](const auto& box) { return box.first == type; });
    const std::uint64_t bytes = parent != parents.end() ? parent->second : mp4_box_bytes(file);
    if (type == "moof" || bytes < 8 || bytes > file.size()) break;
    at += bytes;
  }
  return false;
}

std::optional<std::string> find_container_fault(const std::filesystem::path& path) {
  PartHeaders file(path);
  file.read_at(0);
  for (const std::string_view first_box : {"ftyp", "moov", "mdat", "wide", "free"}) {
    if (file.text(4) == first_box) return check_mp4(file);
  }
  if (file.number(0, 4) == 0x1A45DFA3) return check_matroska(file);
  if (file.text(0) == "RIFF") return check_avi(file);
  return check_transport_stream(path);
}

}  // namespace cugrab::detail
