#pragma once

#include <filesystem>

#include "cugrab/image.hpp"
#include "cugrab/image_view.hpp"

namespace cugrab {

/// Reads a PNG, PGM or PPM file, told apart by content, into a Mono or RGB image on `device`.
///
/// Sample values are kept, and a PGM's or PPM's maximum gives the depth. Palettes are expanded and
/// alpha is dropped. Throws `InputError` if the file is missing, damaged or too large.
[[nodiscard]] Image read_image(const std::filesystem::path& path, const Device& device,
                               Memory memory = Memory::automatic);

/// The same, into ordinary memory on the CPU device.
[[nodiscard]] Image read_image(const std::filesystem::path& path);

/// Writes a view from `host()` as .png, .pgm, .ppm, .npy or .raw, making any missing folders. PNG
/// scales 10 to 14 bits up to 16; the others keep the values.
///
/// The file appears whole or not at all, and one that was there survives a failure. Throws
/// `InputError` if the file type cannot hold the image, and `FileError` if writing fails. Safe to
/// call from many threads.
void write_image(const std::filesystem::path& path, const ImageView& image);

/// Throws `InputError` if `write_image` could not write `format` to `path`, so that a program can
/// find out before it has anything to lose. Leaves nothing behind.
void require_writable(const std::filesystem::path& path, PixelFormat format);

}  // namespace cugrab
