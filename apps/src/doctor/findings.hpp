#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cugrab/camera.hpp"

namespace cugrab::app {

enum class Verdict {
  ok,
  note,     ///< The finding matters only to some users, as a missing framework does.
  warning,  ///< cugrab runs, but slowly or with losses.
  problem,  ///< Something that is installed or connected cannot be used.
};

struct Finding {
  std::string id;
  Verdict verdict = Verdict::ok;
  std::string detail;
  /// The command that fixes the fault. It is empty only if the verdict is `ok`.
  std::string fix{};
};

using Findings = std::vector<Finding>;

/// This command installs CUDA and cuDNN on a Jetson.
constexpr const char* install_jetpack =
    "sudo apt-get update && sudo apt-get install nvidia-jetpack";

/// A release of Jetson Linux, such as 36.4.3.
struct JetsonRelease {
  int major = 0;
  int minor = 0;
  std::string name;
};

/// Describes a machine through the files that Linux provides. It only reads them.
class Machine {
 public:
  explicit Machine(std::filesystem::path root = "/") : root_(std::move(root)) {}

  /// Returns a file's text without trailing blanks or NUL bytes, or nothing if it cannot be read.
  [[nodiscard]] std::optional<std::string> text(const std::filesystem::path& file) const;
  [[nodiscard]] std::optional<long long> number(const std::filesystem::path& file) const;
  [[nodiscard]] bool has(const std::filesystem::path& file) const;
  /// Returns a folder's entries, sorted, as paths that the other calls take.
  [[nodiscard]] std::vector<std::filesystem::path> list(const std::filesystem::path& folder) const;

  [[nodiscard]] bool is_jetson() const;
  [[nodiscard]] std::optional<JetsonRelease> jetson_release() const;
  /// Returns whether this is the Windows Subsystem for Linux.
  [[nodiscard]] bool is_wsl() const;
  [[nodiscard]] bool is_container() const;

  /// Returns the command that opens a web page. It is the fix when no single command suits
  /// everyone.
  [[nodiscard]] std::string open_page(std::string_view address) const;

 private:
  std::filesystem::path root_;
};

/// CUDA's own version numbers, in which 12060 stands for 12.6.
struct CudaVersions {
  int runtime = 0;  ///< The runtime's version is 0 in a build without CUDA.
  int driver = 0;   ///< The newest version that the driver supports, or zero without a driver.
};

struct Gpu {
  int architecture = 0;  ///< The compute capability, in which 87 stands for 8.7.
  CudaVersions cuda;
};

/// Adds the findings about CUDA and the GPUs. Returns the first GPU, if CUDA sees any.
std::optional<Gpu> examine_gpu(const Machine& machine, Findings& findings);
void examine_jetson(const Machine& machine, Findings& findings);
void examine_usb(const Machine& machine, const std::vector<CameraInfo>& cameras,
                 Findings& findings);
void examine_network(const Machine& machine, Findings& findings);
/// Adds a finding for each GenTL producer, which it loads.
void examine_gentl(Findings& findings);
/// Loads GStreamer, and looks for the elements that read the usual videos.
[[nodiscard]] Finding examine_gstreamer();
/// Adds a finding for each Python framework. It starts python3 once for each framework.
void examine_frameworks(const Machine& machine, const std::optional<Gpu>& gpu, Findings& findings);

// `examine_gpu` chooses its advice with the following functions, which do not call CUDA.

[[nodiscard]] Finding judge_runtime(const Machine& machine, CudaVersions cuda);
/// `error` is the reason why CUDA could not list the GPUs, and is empty if it could.
[[nodiscard]] Finding judge_driver(const Machine& machine, CudaVersions cuda,
                                   const std::string& error);
/// Returns the advice for a GPU that starts but cannot run this build's kernels.
[[nodiscard]] Finding advise_rebuild(const Machine& machine, Gpu gpu, const std::string& failure);

}  // namespace cugrab::app
