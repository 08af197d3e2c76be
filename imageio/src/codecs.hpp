#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cugrab/image_view.hpp"
#include "cugrab/internal/image_probe.hpp"
#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/output_file.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab::detail {

/// A file whose header has been read and checked, and whose pixels have not.
class Decoder : Immovable {
 public:
  virtual ~Decoder() = default;

  [[nodiscard]] virtual ImageSpec header() const = 0;
  /// Lists the file's images. Call either this or `decode`, not both.
  [[nodiscard]] virtual std::vector<Page> pages() { return {{header(), 0}}; }
  /// Reads the pixels into `image`, which has the header's size and format. Call this only once.
  virtual void decode(const ImageView& image) = 0;
};

[[nodiscard]] std::unique_ptr<Decoder> open_bmp(InputFile file);
[[nodiscard]] std::unique_ptr<Decoder> open_npy(InputFile file, std::uint64_t page);
[[nodiscard]] std::unique_ptr<Decoder> open_png(InputFile file);
[[nodiscard]] std::unique_ptr<Decoder> open_pnm(InputFile file);
[[nodiscard]] std::unique_ptr<Decoder> open_jpeg(const InputFile& file);
[[nodiscard]] std::unique_ptr<Decoder> open_tiff(InputFile file, const std::filesystem::path& path,
                                                 std::uint64_t page);

/// Returns the extension in lower case, and in its usual spelling.
[[nodiscard]] std::string usual_extension(const std::filesystem::path& path);
/// Throws an `InputError` about `path` if the CPU cannot read the view.
void require_host_view(const std::filesystem::path& path, const ImageView& image);

void write_png(OutputFile& file, const ImageView& image);
void write_pgm(OutputFile& file, const ImageView& image);
void write_ppm(OutputFile& file, const ImageView& image);
void write_tiff(OutputFile& file, const ImageView& image);
void write_jpeg(OutputFile& file, const ImageView& image);
void write_jpeg_at(OutputFile& file, const ImageView& image, int quality);
void write_npy(OutputFile& file, const ImageView& image);
void write_raw(OutputFile& file, const ImageView& image);
void write_npy_header(OutputFile& file, const TensorSpec& spec);

/// These return an element type as NumPy spells it, such as "<f4".
[[nodiscard]] const char* npy_type(PixelFormat format);
[[nodiscard]] const char* npy_type(TensorType type);
[[nodiscard]] std::vector<std::int64_t> npy_shape(const ImageSpec& image);
/// Returns a header whose length is a multiple of `alignment`.
[[nodiscard]] std::string npy_header(std::string_view type, const std::vector<std::int64_t>& shape,
                                     std::size_t alignment = 64);

}  // namespace cugrab::detail
