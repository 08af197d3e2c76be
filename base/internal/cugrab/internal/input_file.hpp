#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace cugrab::detail {

/// A regular file that is open for reading. Its errors name the file.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);

  [[nodiscard]] std::FILE* get() const noexcept { return file_.get(); }
  [[nodiscard]] const std::string& quoted_name() const noexcept { return quoted_name_; }
  [[nodiscard]] std::uint64_t remaining_bytes() const;

  /// Throws an `InputError` that names the file and the cause.
  [[noreturn]] void fail_as_damaged(std::string_view cause) const;

 private:
  std::string quoted_name_;
  std::uint64_t size_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
};

/// Returns UTF-8 text without the byte-order marks at its start.
[[nodiscard]] std::string_view without_byte_order_marks(std::string_view text);

/// Returns UTF-8 without a byte-order mark. The bytes are UTF-16 only if their mark says so, and
/// are otherwise kept as they are. UTF-16 that is not valid is kept too.
[[nodiscard]] std::string decode_text(std::string bytes);

/// Reads and decodes a text file. Throws `InputError` if it is missing, or has more than
/// `max_bytes`. `kind` names such files for that message, as in "a bead list".
[[nodiscard]] std::string read_text(const std::filesystem::path& path, std::string_view kind,
                                    std::size_t max_bytes);

}  // namespace cugrab::detail
