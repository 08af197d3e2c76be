#include "chunk_reader.hpp"

#include <fmt/format.h>

#include <map>

#include "cugrab/internal/text.hpp"

namespace cugrab::detail {
namespace {

// Chunk number N starts at first_chunk_address + (N << chunk_address_bits).
constexpr std::uint64_t first_chunk_address = std::uint64_t{1} << 62U;
constexpr unsigned chunk_address_bits = 30;

/// Replaces each match of `pattern` with what `replace` makes of the whole and of its two groups.
template <class Replace>
std::string rewrite(const std::string& text, const char* pattern, Replace replace) {
  const auto each = [](const GMatchInfo* match, GString* result, gpointer function) -> gboolean {
    const auto group = [&](int number) {
      const std::unique_ptr<char, void (*)(gpointer)> found(g_match_info_fetch(match, number),
                                                            g_free);
      return text_or_empty(found.get());
    };
    const std::string next = (*static_cast<Replace*>(function))(group(0), group(1), group(2));
    g_string_append(result, next.c_str());
    return FALSE;
  };
  const std::unique_ptr<GRegex, void (*)(GRegex*)> regex(
      g_regex_new(pattern, G_REGEX_RAW, GRegexMatchFlags{}, nullptr), g_regex_unref);
  const std::unique_ptr<char, void (*)(gpointer)> result(
      g_regex_replace_eval(regex.get(), text.c_str(), -1, 0, GRegexMatchFlags{}, each, &replace,
                           nullptr),
      g_free);
  return text_or_empty(result.get());
}

/// Makes each chunk's port an ordinary one, and adds that chunk's address to its registers.
std::string with_chunks_as_addresses(const std::string& xml) {
  constexpr const char* chunk_port =
      R"(<Port\s[^>]*?\bName\s*=\s*["']([^"']+)["'][^>]*(?<!/)>(?:[^<]++|<(?!/Port>))*?)"
      R"(<ChunkID>([^<]*)</ChunkID>)";
  using Text = const std::string&;
  std::map<std::string, std::uint64_t> addresses;
  const std::string plain = rewrite(xml, chunk_port, [&](Text whole, Text port, Text id) {
    const std::uint64_t number = g_ascii_strtoull(id.c_str(), nullptr, 16) & UINT32_MAX;
    addresses[port] = first_chunk_address + (number << chunk_address_bits);
    return whole.substr(0, whole.rfind("<ChunkID>"));
  });
  return rewrite(plain, R"(<pPort>\s*([^<\s]+)\s*</pPort>)", [&](Text whole, Text port, Text) {
    const auto chunk = addresses.find(port);
    return chunk == addresses.end() ? whole
                                    : fmt::format("<Address>{}</Address>{}", chunk->second, whole);
  });
}

}  // namespace

FeatureValue ChunkReader::value(const ChunkStore& chunks, std::string_view name) {
  const std::lock_guard lock(mutex_);
  chunks_ = &chunks;
  if (!features_) {
    device_ = make_register_device(with_chunks_as_addresses(xml_), *this);
    features_.emplace(arv_device_get_genicam(device_.get()));
  }
  name = trim(name);
  const std::string full = (starts_with(name, "Chunk") ? "" : "Chunk") + std::string(name);
  // Whether the camera implements it is not asked, since the camera may be gone.
  const std::optional<Feature> found =
      Feature::of(arv_device_get_feature(device_.get(), full.c_str()));
  const Feature feature = found ? *found : features_->at(full);

  FeatureValue value;
  read_a_chunk_ = false;
  if (unless_refused([&] { value = feature.read(); }) && read_a_chunk_) return value;
  throw InputError(fmt::format(
      "the frame does not carry {}. Before the acquisition, set ChunkModeActive, and ChunkEnable "
      "with ChunkSelector={}.",
      full, full.substr(std::string_view("Chunk").size())));
}

Reply ChunkReader::read(std::uint64_t address, std::size_t size, void* out) {
  if (address < first_chunk_address) {
    return read_camera_(address, size, out) ? Reply::done : Reply::refused;
  }
  address -= first_chunk_address;
  read_a_chunk_ = chunks_->read(static_cast<std::uint32_t>(address >> chunk_address_bits),
                                address % (std::uint64_t{1} << chunk_address_bits), size, out);
  return read_a_chunk_ ? Reply::done : Reply::refused;
}

Reply ChunkReader::write(std::uint64_t /*address*/, std::size_t /*size*/, const void* /*data*/) {
  return Reply::refused;
}

}  // namespace cugrab::detail
