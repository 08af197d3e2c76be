#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "cugrab/internal/input_file.hpp"

namespace cugrab::detail {

/// Reads the start of one part of a file at a time. Bytes beyond the file's end read as 0.
class PartHeaders {
 public:
  explicit PartHeaders(const std::filesystem::path& path)
      : file_(path), size_(file_.remaining_bytes()) {}

  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  void read_at(std::uint64_t offset) {
    bytes_.fill(0);
    if (fseeko(file_.get(), static_cast<off_t>(offset), SEEK_SET) != 0) return;
    static_cast<void>(std::fread(bytes_.data(), 1, bytes_.size(), file_.get()) > 0);
  }

  [[nodiscard]] std::string_view text(std::size_t at) const { return {&bytes_[at], 4}; }
  [[nodiscard]] std::uint64_t number(std::size_t at, std::size_t bytes = 1) const {
    std::uint64_t value = 0;
    for (std::size_t i = at; i < at + bytes; ++i) {
      value = value << 8U | static_cast<std::uint8_t>(bytes_[i]);
    }
    return value;
  }

 private:
  InputFile file_;
  std::uint64_t size_;
  std::array<char, 24> bytes_{};
};

}  // namespace cugrab::detail
