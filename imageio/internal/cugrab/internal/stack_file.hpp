#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "cugrab/internal/byte_rows.hpp"
#include "cugrab/internal/immovable.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab::detail {

/// Returns whether the name ends in .tif, .npy or .raw, in any of their spellings.
[[nodiscard]] bool has_stack_extension(const std::filesystem::path& path);

/// Does the work of a `StackWriter`. A frame's bytes are appended first, and one small write then
/// makes them part of the stack, so the file is valid whenever the program ends.
class StackFile : Immovable {
 public:
  /// A TIFF turns into a BigTIFF when it would grow past `classic_tiff_bytes`.
  explicit StackFile(std::filesystem::path path, std::uint64_t classic_tiff_bytes = UINT32_MAX);
  ~StackFile();

  void add(const ImageView& image);
  void add(const Tensor& tensor);
  [[nodiscard]] std::uint64_t size() const noexcept { return count_; }

 private:
  void append(const std::string& frame, const ByteRows& rows);
  void open_with_first_frame(const ByteRows& rows);
  void write_at(std::uint64_t offset, const void* data, std::size_t bytes) const;
  void write_at(std::uint64_t offset, const std::string& bytes) const;
  /// Returns the header of a file that has `count` frames. Its length does not depend on them.
  [[nodiscard]] std::string header(std::uint64_t count) const;
  /// Links the page whose pixels lie from `end_` to `pixels_end`, and returns the file's new end.
  [[nodiscard]] std::uint64_t link_tiff_page(std::uint64_t pixels_end);

  std::filesystem::path path_;
  bool is_tiff_;
  bool is_npy_;
  std::uint64_t classic_tiff_bytes_;
  int descriptor_ = -1;

  std::string first_frame_;  ///< This is the text of the first frame's size and format.
  std::uint64_t count_ = 0;
  std::uint64_t end_ = 0;

  std::string npy_type_;
  std::vector<std::int64_t> npy_shape_;  ///< This is the shape of one frame.

  ImageSpec page_;
  bool is_big_tiff_ = false;
  std::uint64_t last_link_ = 0;  ///< The last directory names the next directory at this offset.
};

}  // namespace cugrab::detail
