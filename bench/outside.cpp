#include "outside.hpp"

#include <glib.h>

#include <algorithm>

#include "cugrab/error.hpp"
#include "measure.hpp"

namespace cugrab::app::benchmarks {

namespace fs = std::filesystem;

std::shared_ptr<const fs::path> temporary_folder(const fs::path& parent) {
  std::string name = parent / "cugrab-bench-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw FileError("cannot make the folder " + name + ".");
  return {new fs::path(name), [](const fs::path* folder) {
            std::error_code ignored;
            fs::remove_all(*folder, ignored);
            delete folder;
          }};
}

std::string command_path() { return fs::read_symlink("/proc/self/exe").parent_path() / "cugrab"; }

double run_us(std::vector<std::string> words) {
  std::vector<char*> command(words.size() + 1);
  std::transform(words.begin(), words.end(), command.begin(),
                 [](std::string& word) { return word.data(); });
  return time_us([&] {
    int status = -1;
    const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL);
    g_spawn_sync(nullptr, command.data(), nullptr, flags, nullptr, nullptr, nullptr, nullptr,
                 &status, nullptr);
    if (status != 0) throw Error("a program that the benchmark runs has failed.");
  });
}

}  // namespace cugrab::app::benchmarks
