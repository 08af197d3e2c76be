#include "genicam_chunk_decoder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <pugixml.hpp>
#include <sstream>
#include <utility>

#include "cugrab/internal/text.hpp"
#include "genicam_feature_map.hpp"

namespace cugrab::detail {
namespace {

// Chunk number N starts at first_chunk_address + (N << chunk_address_bits).
constexpr std::uint64_t first_chunk_address = std::uint64_t{1} << 62U;
constexpr unsigned chunk_address_bits = 30;

/// Makes each chunk's port an ordinary port, and adds that chunk's address to its registers.
std::string with_chunks_as_addresses(const std::string& xml) {
  pugi::xml_document document;
  if (!document.load_string(xml.c_str())) return xml;

  std::map<std::string, std::uint64_t, std::less<>> addresses;
  for (const pugi::xpath_node& found : document.select_nodes("//Port[ChunkID]")) {
    pugi::xml_node port = found.node();
    const std::uint64_t id = std::strtoull(port.child_value("ChunkID"), nullptr, 16) & UINT32_MAX;
    addresses[port.attribute("Name").value()] = first_chunk_address + (id << chunk_address_bits);
    port.remove_child("ChunkID");
  }
  for (const pugi::xpath_node& found : document.select_nodes("//pPort")) {
    const auto chunk = addresses.find(trim(found.node().child_value()));
    if (chunk == addresses.end()) continue;
    found.parent().insert_child_before("Address", found.node()).text() =
        std::to_string(chunk->second).c_str();
  }
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return text.str();
}

/// Aravis's own chunk parser reads the frame's buffer, and reads past the end of a chunk that is
/// shorter than its register. So this class evaluates a copy of the description in which every
/// chunk is a range of addresses behind its own port.
class GenicamChunkDecoder final : public ChunkDecoder {
 public:
  GenicamChunkDecoder(std::string xml, RegisterReader read_camera, std::uint64_t ticks_a_second)
      : xml_(std::move(xml)), ticks_a_second_(ticks_a_second), port_(std::move(read_camera)) {}

  FeatureValue value(const ChunkStore& chunks, std::string_view name) override;
  std::chrono::nanoseconds time(const ChunkStore& chunks, std::string_view name) override;

 private:
  struct ChunkPort final : Port {
    explicit ChunkPort(RegisterReader reader) : read_camera(std::move(reader)) {}

    Reply read(std::uint64_t address, std::size_t size, void* out) override {
      if (address < first_chunk_address) {
        return read_camera(address, size, out) ? Reply::done : Reply::refused;
      }
      address -= first_chunk_address;
      has_read_chunk = chunks->read(static_cast<std::uint32_t>(address >> chunk_address_bits),
                                    address % (std::uint64_t{1} << chunk_address_bits), size, out);
      return has_read_chunk ? Reply::done : Reply::refused;
    }

    Reply write(std::uint64_t /*address*/, std::size_t /*size*/, const void* /*data*/) override {
      return Reply::refused;
    }

    RegisterReader read_camera;
    const ChunkStore* chunks = nullptr;
    bool has_read_chunk = false;
  };

  std::string xml_;
  std::uint64_t ticks_a_second_;

  std::mutex mutex_;
  ChunkPort port_;
  std::optional<GenicamFeatureMap> features_;  ///< It is made on first use, which is often never.
};

FeatureValue GenicamChunkDecoder::value(const ChunkStore& chunks, std::string_view name) {
  const std::lock_guard lock(mutex_);
  port_.chunks = &chunks;
  if (!features_) features_.emplace(with_chunks_as_addresses(xml_), port_);
  name = trim(name);
  const std::string full = (starts_with(name, "Chunk") ? "" : "Chunk") + std::string(name);
  // Whether the camera implements it is not asked, since the camera may be gone.
  const Feature* found = features_->described(full);
  const Feature& feature = found != nullptr ? *found : features_->at(full);

  FeatureValue value;
  port_.has_read_chunk = false;
  const bool is_read = unless_refused([&] {
    value = feature.read();
    // The description may hold the value itself, and offer it only while its chunk is there.
    if (!port_.has_read_chunk && !feature.is_available()) port_.has_read_chunk = false;
  });
  if (is_read && port_.has_read_chunk) return value;
  throw InputError(fmt::format(
      "the frame does not carry {}. Before the acquisition, set ChunkModeActive, and ChunkEnable "
      "with ChunkSelector={}.",
      full, full.substr(std::string_view("Chunk").size())));
}

std::chrono::nanoseconds GenicamChunkDecoder::time(const ChunkStore& chunks,
                                                   std::string_view name) {
  const std::int64_t ticks = as_integer(value(chunks, name), name, 0, INT64_MAX);
  if (ticks_a_second_ == 0) {
    throw InputError(fmt::format(
        "{} counts ticks of a clock whose rate is not known. Use the frame's camera_time.", name));
  }
  const auto rate = static_cast<std::int64_t>(std::min<std::uint64_t>(ticks_a_second_, INT64_MAX));
  const std::chrono::duration<double> rest(static_cast<double>(ticks % rate) /
                                           static_cast<double>(rate));
  constexpr std::int64_t max_seconds = INT64_MAX / std::nano::den - 1;
  return std::chrono::seconds(std::min(ticks / rate, max_seconds)) +
         std::chrono::round<std::chrono::nanoseconds>(rest);
}

}  // namespace

std::shared_ptr<ChunkDecoder> make_genicam_chunk_decoder(std::string xml,
                                                         RegisterReader read_camera,
                                                         std::uint64_t ticks_a_second) {
  return std::make_shared<GenicamChunkDecoder>(std::move(xml), std::move(read_camera),
                                               ticks_a_second);
}

}  // namespace cugrab::detail
