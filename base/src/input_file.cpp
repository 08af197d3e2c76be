#include "cugrab/internal/input_file.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "cugrab/error.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {

InputFile::InputFile(const std::filesystem::path& path)
    : quoted_name_(fmt::format("'{}'", path.string())) {
  // This also refuses a pipe, which would block when opened.
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (!error) {
    file_.reset(std::fopen(path.c_str(), "rbe"));
    if (!file_) error.assign(errno, std::generic_category());
  }
  if (error) {
    throw InputError(fmt::format(
        "cannot read {}: {}. Check the path and its permissions.", quoted_name_,
        error == std::errc::not_supported ? "it is not a regular file" : error.message()));
  }
}

std::uint64_t InputFile::remaining_bytes() const {
  return size_ - std::min(size_, static_cast<std::uint64_t>(std::ftell(get())));
}

void InputFile::fail_as_damaged(std::string_view cause) const {
  throw InputError(fmt::format("{} is damaged: {}. Copy or save it again.", quoted_name_, cause));
}

std::string_view without_byte_order_marks(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  while (starts_with(text, mark)) text.remove_prefix(mark.size());
  return text;
}

std::string decode_text(std::string bytes) {
  if (starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF")) {
    const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"),
                                                            iconv_close);
    std::string text(2 * bytes.size(), '\0');
    char* in = bytes.data();
    char* out = text.data();
    std::size_t in_left = bytes.size();
    std::size_t out_left = text.size();
    if (iconv(converter.get(), &in, &in_left, &out, &out_left) != 0) return bytes;
    bytes.assign(text.data(), out);
  }
  return std::string(without_byte_order_marks(bytes));
}

std::string read_text(const std::filesystem::path& path, std::string_view kind,
                      std::size_t max_bytes) {
  const InputFile file(path);
  if (file.remaining_bytes() > max_bytes) {
    throw InputError(fmt::format(
        "{} is larger than allowed: it has {} bytes, and {} may have {}. Check the path.",
        file.quoted_name(), file.remaining_bytes(), kind, max_bytes));
  }
  std::string bytes(file.remaining_bytes(), '\0');
  if (std::fread(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) {
    file.fail_as_damaged("it cannot be read");
  }
  return decode_text(std::move(bytes));
}

}  // namespace cugrab::detail
