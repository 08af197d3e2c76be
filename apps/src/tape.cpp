#include "tape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "camera_setup.hpp"
#include "console.hpp"

namespace cugrab::app {
namespace {

namespace fs = std::filesystem;

fs::path next_numbered(const fs::path& folder) {
  std::error_code ignored;
  for (int number = 1;; ++number) {
    fs::path path = folder / fmt::format("{:04}", number);
    if (!fs::exists(fs::symlink_status(path, ignored))) return path;
  }
}

void require_not_played(const fs::path& folder, const CameraOptions& cameras) {
  for (const std::string& name : cameras.names) {
    if (plays(name, folder)) {
      throw InputError(
          fmt::format("'{}' is being played. Record into another folder.", folder.string()));
    }
  }
}

}  // namespace

Tape::Tape(const GrabOptions& options, std::size_t index)
    : options_(options.record), folder_(*options_.folder) {
  if (folder_.empty()) throw InputError("--record takes the name of a folder.");
  if (camera_count(options.cameras) > 1) folder_ /= fmt::format("cam{}", index);
  require_not_played(folder_, options.cameras);
  require_recordable(options_.ring_s ? next_numbered(folder_) : folder_, options_.overwrite);
}

std::size_t Tape::usual_buffers(const Camera& camera) {
  constexpr std::size_t budget_bytes = std::size_t{256} << 20U;
  return std::clamp<std::size_t>(budget_bytes / dense_bytes(camera.spec()), 16, 256);
}

void Tape::start(const Camera& camera, std::size_t buffers) {
  // However slow the disk, the camera and the pipeline keep buffers of their own.
  const std::size_t kept = std::min(buffers / 2, usual_pool_size);
  const RecorderOptions options{buffers - kept, options_.overwrite,
                                [](const std::string& text) { complain("warning: " + text); }};
  if (options_.ring_s) {
    const std::chrono::duration<double> length(*options_.ring_s);
    ring_.emplace(camera, std::chrono::ceil<std::chrono::nanoseconds>(length),
                  static_cast<std::size_t>(options_.ring_mib * 0x1p20), options);
  } else {
    recorder_.emplace(camera, folder_, options);
  }
}

void Tape::add(const Frame& frame) { ring_ ? ring_->add(frame) : recorder_->add(frame); }

void Tape::save_ring() {
  if (!ring_) return;
  const RecorderCounts counts = ring_->counts();
  if (counts.recorded + counts.waiting == 0) return complain("the ring has no frame to save yet.");
  const fs::path folder = next_numbered(folder_);
  const std::size_t frames = ring_->save(folder);
  note(fmt::format("Saved the last {} frames to {}\n", frames, printable(folder.string())));
  const std::lock_guard lock(mutex_);
  saved_.folders.push_back(folder);
  saved_.recorded += frames;
}

void Tape::finish(bool failed) {
  if (recorder_) recorder_->close();
  if (failed || report().folders.empty()) save_ring();
}

TapeReport Tape::report() {
  const std::lock_guard lock(mutex_);
  if (ring_) return {saved_.folders, saved_.recorded, ring_->counts().dropped};
  if (!recorder_) return {};
  const RecorderCounts counts = recorder_->counts();
  return {{folder_}, counts.recorded, counts.dropped};
}

}  // namespace cugrab::app
