#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

// These functions serve the benchmarks that write files or start other programs.
namespace cugrab::app::benchmarks {

/// Makes an empty folder in `parent`. The folder is removed with the last copy of the pointer.
[[nodiscard]] std::shared_ptr<const std::filesystem::path> temporary_folder(
    const std::filesystem::path& parent = std::filesystem::temp_directory_path());

/// Returns the path of the command `cugrab`, which lies beside the benchmark.
[[nodiscard]] std::string command_path();

/// Runs a program and returns the time that it took. Throws if the program fails.
[[nodiscard]] double run_us(std::vector<std::string> words);

}  // namespace cugrab::app::benchmarks
