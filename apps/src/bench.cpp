#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "commands.hpp"

namespace cugrab::app {

/// The benchmarks are a program of their own, so that the command builds without them.
Exit bench(const BenchOptions& options) {
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("cugrab-bench");
  std::vector<std::string> words{program, options.device, options.quick ? "quick" : "full",
                                 options.json ? "json" : "text", options.model};
  words.insert(words.end(), options.tables.begin(), options.tables.end());
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execv(program.c_str(), arguments.data());
  throw Error(fmt::format("cannot start '{}': {}. In a checkout, use 'scripts/run bench'.",
                          program.string(), std::generic_category().message(errno)));
}

}  // namespace cugrab::app
