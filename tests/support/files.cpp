#include "files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace cugrab::test {

namespace fs = std::filesystem;

TempDir::TempDir() {
  std::string name = fs::temp_directory_path() / "cugrab-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TempDir::~TempDir() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path TempDir::write(std::string_view name, std::string_view bytes) const {
  std::ofstream(path_ / name, std::ios::binary) << bytes;
  return path_ / name;
}

std::vector<std::string> TempDir::names() const {
  std::vector<std::string> found;
  for (const auto& entry : fs::recursive_directory_iterator(path_)) {
    found.push_back(entry.path().lexically_relative(path_));
  }
  std::sort(found.begin(), found.end());
  return found;
}

std::string read_bytes(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<fs::path> real_files(const std::vector<std::string>& extensions) {
  const char* folder = std::getenv("CUGRAB_TEST_DATA");
  std::vector<fs::path> files;
  std::error_code absent;
  for (const auto& entry :
       fs::recursive_directory_iterator(folder != nullptr ? folder : "", absent)) {
    const fs::path extension = entry.path().extension();
    if (std::count(extensions.begin(), extensions.end(), extension) > 0)
      files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::filesystem::path fixture(std::string_view name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../fixtures" / name;
}

}  // namespace cugrab::test
