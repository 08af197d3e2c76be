#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/internal/immovable.hpp"

namespace cugrab::test {

/// A new, empty folder that is removed with all it holds.
class TempDir : detail::Immovable {
 public:
  TempDir();
  ~TempDir();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  [[nodiscard]] std::filesystem::path operator/(std::string_view name) const {
    return path_ / name;
  }

  /// Returns the file's path.
  std::filesystem::path write(std::string_view name, std::string_view bytes) const;

  /// Every file and folder inside, hidden ones too, relative and sorted.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  std::filesystem::path path_;
};

[[nodiscard]] std::string read_bytes(const std::filesystem::path& path);

/// One of tests/fixtures, which the build and the bundle have beside their programs' folder.
[[nodiscard]] std::filesystem::path fixture(std::string_view name);

/// Such files under the folder that CUGRAB_TEST_DATA names; none if it is absent.
[[nodiscard]] std::vector<std::filesystem::path> real_files(
    const std::vector<std::string>& extensions);

constexpr const char* no_real_data = "CUGRAB_TEST_DATA does not name a folder with such files";

}  // namespace cugrab::test
