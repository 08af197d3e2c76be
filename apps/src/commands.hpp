#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cugrab::app {

enum class Exit {
  done = 0,
  failure = 1,
  bad_input = 2,
  frames_missing = 3,
};

struct GrabOptions {
  std::string camera;
  std::vector<std::string> settings;
  std::optional<std::uint64_t> frames;
  std::optional<double> seconds;
  std::string pipeline = "sobel";
  std::optional<std::string> output;
  std::string device = "auto";
  std::string memory = "auto";
  std::size_t buffers = 8;
  bool latest = false;
  bool strict = false;
  bool json = false;
};

struct ListOptions {
  bool json = false;
};

struct BenchOptions {
  std::string device = "auto";
  bool quick = false;
  bool json = false;
};

Exit grab(const GrabOptions& options);
Exit list(const ListOptions& options);
Exit bench(const BenchOptions& options);

}  // namespace cugrab::app
