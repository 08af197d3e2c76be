#include "description_url.hpp"

#include <fmt/format.h>
#include <gio/gio.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "aravis.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail::gentl {
namespace {

constexpr std::int64_t max_description_bytes = 64 << 20;

using GlibBytes = std::unique_ptr<char, void (*)(gpointer)>;

std::vector<std::string> urls_of(const DeviceConnection& camera) {
  const Api& api = camera.api();
  std::uint32_t count = 0;
  if (api.count_urls(camera.port(), &count) != Status::ok) count = 1;
  std::vector<std::string> urls;
  const auto add = [&](const std::string& url) {
    if (!url.empty()) urls.push_back(url.substr(0, url.rfind('?')));
  };
  for (std::uint32_t index = 0; index < count; ++index) {
    add(ask_text(api.url_info, camera.port(), index, UrlInfo::url));
  }
  if (urls.empty()) add(get_text(api.first_url, camera.port()));
  return urls;
}

std::optional<std::int64_t> parse_hexadecimal(std::string_view text) {
  text = trim(text);
  const bool has_prefix = equal_ignoring_case(text.substr(0, 2), "0x");
  return parse_integer("0x" + std::string(text.substr(has_prefix ? 2 : 0)));
}

/// Reads a URL of the form local:NAME;ADDRESS;LENGTH.
std::string read_from_camera(const DeviceConnection& camera, std::string_view url) {
  const std::size_t second = url.rfind(';');
  const std::size_t first = url.substr(0, second).rfind(';');
  if (first == std::string_view::npos) throw CameraError("it has no address and length");
  const auto address = parse_hexadecimal(url.substr(first + 1, second - first - 1));
  const auto length = parse_hexadecimal(url.substr(second + 1));
  if (!address || !length || *length < 1 || *length > max_description_bytes) {
    throw CameraError("its address or length is not valid");
  }

  const auto read = [&](std::string& bytes) {
    Status status = Status::ok;
    for (std::size_t done = 0, size = 1; done < bytes.size() && status == Status::ok;
         done += size) {
      size = bytes.size() - done;
      status = camera.api().read_port(camera.port(), *address + done, &bytes[done], &size);
      if (status == Status::ok && size == 0) status = Status::no_data;
    }
    return status;
  };
  std::string bytes(*length, '\0');
  Status status = read(bytes);
  if (status != Status::ok && *length % 4 != 0) {
    bytes.resize((*length + 3) / 4 * 4);  // GigE Vision reads memory only in whole words.
    status = read(bytes);
  }
  if (status != Status::ok) throw CameraError(camera.producer().explain(status));
  bytes.resize(*length);
  return bytes;
}

/// Reads a file: URL. GIO also reads http: URLs where gvfs is installed.
std::string read_from_elsewhere(const std::string& url) {
  const Ref<GFile> file(g_file_new_for_uri(url.c_str()));
  char* data = nullptr;
  gsize size = 0;
  AravisError failure;
  g_file_load_contents(file.get(), nullptr, &data, &size, nullptr, failure.out());
  const GlibBytes owned(data, g_free);
  if (failure) throw CameraError(failure.message());
  return {data, size};
}

std::string unzipped(const std::string& bytes) {
  const std::unique_ptr<ArvZip, void (*)(ArvZip*)> zip(arv_zip_new(bytes.data(), bytes.size()),
                                                       arv_zip_free);
  for (const GSList* item = arv_zip_get_file_list(zip.get()); item != nullptr; item = item->next) {
    const char* name = arv_zip_file_get_name(static_cast<ArvZipFile*>(item->data));
    if (!equal_ignoring_case(std::filesystem::path(name).extension().string(), ".xml")) continue;
    std::size_t size = 0;
    const GlibBytes xml(static_cast<char*>(arv_zip_get_file(zip.get(), name, &size)), g_free);
    if (xml) return {xml.get(), size};
  }
  throw CameraError("the zip file is damaged, or holds no XML");
}

std::string read_url(const DeviceConnection& camera, const std::string& url) {
  std::string bytes = equal_ignoring_case(url.substr(0, 6), "local:")
                          ? read_from_camera(camera, url)
                          : read_from_elsewhere(url);
  if (starts_with(bytes, "PK")) bytes = unzipped(bytes);
  bytes.resize(std::min(bytes.size(), bytes.find('\0')));
  if (bytes.find("<RegisterDescription") == std::string::npos) {
    throw CameraError("it is not a GenICam description");
  }
  return bytes;
}

}  // namespace

std::string read_description(const DeviceConnection& camera) {
  std::vector<std::string> failures;
  for (const std::string& url : urls_of(camera)) {
    try {
      return read_url(camera, url);
    } catch (const CameraError& failure) {
      failures.push_back(fmt::format("'{}': {}", url, failure.what()));
    }
  }
  if (failures.empty()) failures.emplace_back("the producer gives no URL for it");
  throw CameraError(
      fmt::format("the camera's description cannot be read: {}.", fmt::join(failures, "; ")));
}

}  // namespace cugrab::detail::gentl
