#include "cugrab/internal/switched_recording.hpp"

#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/write_log.hpp"

namespace cugrab::detail {
namespace {

void add_recording(RecordingReport& sum, const RecordingReport& part) {
  if (part.recorded > 0) {
    sum.folders.insert(sum.folders.end(), part.folders.begin(), part.folders.end());
  }
  sum.recorded += part.recorded;
  sum.unrecorded += part.unrecorded;
}

}  // namespace

void SwitchedRecording::start(const std::filesystem::path& folder, const Camera& camera,
                              std::size_t buffers) {
  if (is_on_) return;
  stop();  // A recording that has failed is still open.
  const std::lock_guard switching(switching_);
  auto output = std::make_unique<RecordingOutput>(RecordingOptions{folder}, camera);
  output->start(camera, buffers);
  const std::lock_guard lock(mutex_);
  output_ = std::move(output);
  failure_.clear();
  is_on_ = true;
}

void SwitchedRecording::add(const Frame& frame) {
  if (!is_on_) return;
  const std::lock_guard lock(mutex_);
  try {
    if (is_on_) output_->add(frame);
  } catch (const Error& error) {
    is_on_ = false;
    failure_ = error.what();
    write_log(LogLevel::warning, "the recording has stopped: " + failure_);
  }
}

void SwitchedRecording::stop() {
  const std::lock_guard switching(switching_);
  std::unique_lock lock(mutex_);
  is_on_ = false;
  if (!output_) return;
  lock.unlock();
  std::string failure;
  try {
    output_->finish(true);  // As after a failure, a recording without a frame leaves no files.
  } catch (const Error& error) {
    failure = error.what();
  }
  lock.lock();
  if (failure_.empty() && !failure.empty()) {
    failure_ = failure;
    write_log(LogLevel::warning, "the recording is incomplete: " + failure_);
  }
  latest_ = output_->report();
  add_recording(finished_, latest_);
  output_.reset();
}

SwitchedRecording::Status SwitchedRecording::status() {
  const std::lock_guard lock(mutex_);
  return {is_on_, output_ ? output_->report() : latest_, failure_};
}

void SwitchedRecording::add_counts(RecordingReport& report) {
  const std::lock_guard lock(mutex_);
  add_recording(report, finished_);
  if (output_) add_recording(report, output_->report());
}

}  // namespace cugrab::detail
