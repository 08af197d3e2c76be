#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "camera_pipelines.hpp"
#include "commands.hpp"
#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/preview.hpp"
#include "cugrab/runner.hpp"
#include "grab_report.hpp"
#include "output_files.hpp"

namespace cugrab::app {

class LastResults;

/// Turns `cugrab grab`'s options for one camera into a `Runner` and its sinks.
class CameraRun : detail::Immovable {
 public:
  /// Opens the camera, and checks whatever can be checked without a device.
  CameraRun(const GrabOptions& options, const std::vector<CameraPipeline>& pipelines,
            std::size_t index);

  /// Makes the runner, which then plans and allocates. With `continued_from`, the files are
  /// numbered from there, and replace nothing.
  void prepare(const Device& device, std::function<void(const CameraEvent&)> on_event,
               std::optional<std::uint64_t> continued_from);

  [[nodiscard]] Camera& camera() noexcept { return runner_ ? runner_->camera() : camera_; }
  [[nodiscard]] const std::vector<SavedOutput>& files() const noexcept { return files_; }

  // The calls below need a prepared runner, and are safe from any thread.
  [[nodiscard]] Runner& runner() noexcept { return *runner_; }
  /// There is a preview only under `cugrab view`.
  [[nodiscard]] detail::Preview& preview() const noexcept { return *preview_; }
  [[nodiscard]] bool has_broken_file() const;
  [[nodiscard]] CameraReport report() const;

  /// Returns the report with what is known only when the run is over.
  [[nodiscard]] CameraReport final_report();

 private:
  const GrabOptions& options_;
  Graph graph_;
  std::vector<SavedOutput> files_;
  RunnerOptions runner_options_;
  Camera camera_;  ///< The runner takes the camera over.
  CameraDescription description_;

  std::optional<Runner> runner_;
  std::vector<std::shared_ptr<FileSink>> file_sinks_;
  std::shared_ptr<detail::Preview> preview_;
  std::shared_ptr<LastResults> last_results_;
};

}  // namespace cugrab::app
