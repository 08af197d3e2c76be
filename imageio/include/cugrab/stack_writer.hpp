#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "cugrab/image_view.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab {

namespace detail {
class StackFile;
}

/// Appends images or tensors of one size and format to a single file: a multi-page TIFF, a .npy
/// array whose first axis counts the frames, or a .raw dump. A TIFF turns into a BigTIFF when it
/// passes 4 GiB. Use a writer from one thread at a time.
///
/// The first frame creates or replaces the file. The file is complete after every `add`, so there
/// is nothing to close, and a failure loses no earlier frame.
class StackWriter {
 public:
  /// Writes nothing yet. Throws `InputError` unless `path` is a .tif, .npy or .raw file that can be
  /// created.
  explicit StackWriter(const std::filesystem::path& path);

  StackWriter(StackWriter&& other) noexcept;
  StackWriter& operator=(StackWriter&& other) noexcept;
  StackWriter(const StackWriter&) = delete;
  StackWriter& operator=(const StackWriter&) = delete;
  ~StackWriter();

  /// Appends a view from `host()`. Throws `InputError` if it differs from the first frame in size
  /// or format, or if `write_image` would refuse it, and `FileError` if writing fails.
  void add(const ImageView& image);
  /// Appends a tensor to a .npy or .raw file, along the tensor's batch axis.
  void add(const Tensor& tensor);

  /// Returns the number of frames in the file.
  [[nodiscard]] std::uint64_t size() const noexcept;

 private:
  std::unique_ptr<detail::StackFile> file_;
};

}  // namespace cugrab
