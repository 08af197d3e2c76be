#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cugrab/camera.hpp"

namespace cugrab::app {

enum class Verdict {
  ok,
  note,     ///< Matters only to some users, such as a framework that is not installed.
  warning,  ///< cugrab runs, but slowly or with losses.
  problem,  ///< Something that is there cannot be used.
};

struct Finding {
  std::string id;
  Verdict verdict = Verdict::ok;
  std::string detail;
  std::string fix{};  ///< A command; there is one unless the verdict is `ok`.
};

using Findings = std::vector<Finding>;

/// The files through which Linux describes a machine. It is only ever read.
class Machine {
 public:
  explicit Machine(std::filesystem::path root = "/") : root_(std::move(root)) {}

  /// Without the blanks or zeros that end it. Empty if there is no such file.
  [[nodiscard]] std::optional<std::string> text(const std::filesystem::path& file) const;
  [[nodiscard]] std::optional<long long> number(const std::filesystem::path& file) const;
  /// What a folder holds, sorted, as paths that the other calls take.
  [[nodiscard]] std::vector<std::filesystem::path> list(const std::filesystem::path& folder) const;

  [[nodiscard]] bool is_jetson() const;

 private:
  std::filesystem::path root_;
};

void examine_gpu(const Machine& machine, Findings& findings);
void examine_jetson(const Machine& machine, Findings& findings);
void examine_usb(const Machine& machine, const std::vector<CameraInfo>& cameras,
                 Findings& findings);
void examine_network(const Machine& machine, Findings& findings);
/// Starts python3 once for each framework.
void examine_frameworks(const Machine& machine, bool has_gpu, Findings& findings);

}  // namespace cugrab::app
