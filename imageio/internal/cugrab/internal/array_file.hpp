#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "cugrab/image.hpp"
#include "cugrab/internal/output_file.hpp"

// Arrays that are not images are kept in .npy and .raw files.
namespace cugrab::detail {

/// Throws `InputError` about `subject` unless `path` is a .npy or .raw file that can be created.
void require_array_file(const std::filesystem::path& path, std::string_view subject);
[[nodiscard]] bool is_npy(const std::filesystem::path& path);

/// `type` is the element type as NumPy spells it, such as "<f4".
void write_npy_header(OutputFile& file, std::string_view type,
                      const std::vector<std::int64_t>& shape);

/// Reads a .npy file of (height, width, 2) floats as a Mono32f image of twice that width. Throws
/// `InputError` for any other file.
[[nodiscard]] Image read_positions(const std::filesystem::path& path);

}  // namespace cugrab::detail
