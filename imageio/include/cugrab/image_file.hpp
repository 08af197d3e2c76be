#pragma once

#include <filesystem>

#include "cugrab/image.hpp"
#include "cugrab/image_view.hpp"
#include "cugrab/tensor.hpp"

namespace cugrab {

/// Reads a PNG, PGM, PPM, TIFF or JPEG file, told apart by content, into a Mono or RGB image on
/// `device`.
///
/// Sample values are kept, and a PGM's or PPM's maximum gives the depth. Palettes are expanded and
/// alpha is dropped. Of a TIFF it reads the first page. Throws `InputError` if the file is missing,
/// damaged or too large.
[[nodiscard]] Image read_image(const std::filesystem::path& path, const Device& device,
                               Memory memory = Memory::automatic);

/// The same, into ordinary memory on the CPU device.
[[nodiscard]] Image read_image(const std::filesystem::path& path);

/// Writes a view from `host()` as .png, .pgm, .ppm, .tif, .jpg, .npy or .raw, making any missing
/// folders. PNG scales 10 to 14 bits up to 16, and JPEG down to 8; the others keep the values. Only
/// .raw holds packed, YUV, BGR or alpha formats, and only .tif, .npy and .raw hold floats.
///
/// The file appears whole or not at all, and one that was there survives a failure. Throws
/// `InputError` if the file type cannot hold the image, and `FileError` if writing fails. Safe to
/// call from many threads.
void write_image(const std::filesystem::path& path, const ImageView& image);

/// The same for a tensor, as .npy or .raw.
void write_tensor(const std::filesystem::path& path, const Tensor& tensor);

/// Throws `InputError` if `write_image` could not write `format` to `path`, so that a program can
/// find out before it has anything to lose. Leaves nothing behind.
void require_writable(const std::filesystem::path& path, PixelFormat format);
void require_writable(const std::filesystem::path& path, const TensorSpec& spec);

}  // namespace cugrab
