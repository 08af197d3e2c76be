#include "cugrab/recorder.hpp"

#include <fmt/format.h>

#include <atomic>
#include <optional>

#include "intake.hpp"
#include "writer.hpp"

namespace cugrab {

struct Recorder::State {
  State(const Camera& camera, const std::filesystem::path& folder, const RecorderOptions& options)
      : intake(camera, options,
               fmt::format("the disk cannot keep up, so some frames are not recorded in '{}'. Use "
                           "a faster disk or more buffers, or lower the rate.",
                           folder.string()),
               [this](const detail::FrameRecord& record, const detail::PartData& data) {
                 writer->append(record, data);
                 return true;
               }) {
    // Last, since it may remove a recording.
    writer.emplace(folder, detail::Provenance(camera), options.overwrite);
  }

  std::mutex mutex;
  std::optional<detail::RecordingWriter> writer;  ///< Empty once it is closed.
  detail::Intake intake;
};

Recorder::Recorder(const Camera& camera, const std::filesystem::path& folder,
                   const RecorderOptions& options)
    : state_(std::make_unique<State>(camera, folder, options)) {}

Recorder::Recorder(Recorder&& other) noexcept = default;
Recorder& Recorder::operator=(Recorder&& other) noexcept = default;
Recorder::~Recorder() = default;

bool Recorder::add(const Frame& frame) {
  const std::lock_guard lock(state_->mutex);
  if (!state_->writer) throw InputError("the recording is closed. Make another recorder.");
  return state_->intake.add(frame);
}

RecorderCounts Recorder::counts() const { return state_->intake.counts(); }

void Recorder::close() {
  const std::lock_guard lock(state_->mutex);
  if (!state_->writer) return;
  state_->intake.drain();
  state_->writer->flush();
  state_->writer.reset();
}

}  // namespace cugrab
