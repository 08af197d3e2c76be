#include <algorithm>
#include <fstream>
#include <sstream>

#include "findings.hpp"

namespace cugrab::app {

namespace fs = std::filesystem;

std::optional<std::string> Machine::text(const fs::path& file) const {
  const std::ifstream in(root_ / file.relative_path());
  if (!in) return std::nullopt;
  std::ostringstream all;
  all << in.rdbuf();
  std::string text = all.str();
  return text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
}

std::optional<long long> Machine::number(const fs::path& file) const {
  long long value = 0;
  return std::istringstream(text(file).value_or("")) >> value ? std::optional(value) : std::nullopt;
}

std::vector<fs::path> Machine::list(const fs::path& folder) const {
  std::vector<fs::path> entries;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(root_ / folder.relative_path(), ignored)) {
    entries.push_back(folder / entry.path().filename());
  }
  std::sort(entries.begin(), entries.end());
  return entries;
}

bool Machine::is_jetson() const {
  return text("/etc/nv_tegra_release") ||
         text("/proc/device-tree/compatible").value_or("").find("nvidia,tegra") !=
             std::string::npos;
}

}  // namespace cugrab::app
