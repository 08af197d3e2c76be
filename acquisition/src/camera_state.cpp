#include "camera_state.hpp"

#include <fmt/format.h>

#include <utility>

namespace cugrab::detail {

CameraState::CameraState(std::string id, OpenedSource opened)
    : info_(opened.source->info()),
      is_live_(opened.source->is_live()),
      is_fed_(opened.source->is_fed()),
      find_(std::move(opened.find)),
      source_(std::move(opened.source)) {
  info_.id = std::move(id);
  info_.link_speed_mbps = source_->link_speed_mbps();
}

std::shared_ptr<ChunkDecoder> CameraState::chunk_decoder() {
  if (chunk_decoder_) return chunk_decoder_;
  const auto read = [weak = weak_from_this()](std::uint64_t address, std::size_t size, void* out) {
    const std::shared_ptr<CameraState> camera = weak.lock();
    if (!camera) return false;
    const std::lock_guard lock(camera->mutex_);
    const Source* source = camera->source_.get();
    return source != nullptr && !source->is_lost() &&
           source->features().cache().read(address, size, out) == Reply::done;
  };
  return chunk_decoder_ = source_->make_chunk_decoder(read);
}

void CameraState::require_source() {
  // Between runs nothing watches the camera, and after a restart it would answer with its defaults.
  if (source_ && !streaming_) source_->probe();
  if (source_ && !source_->is_lost()) return;
  if (!streaming_) {
    source_.reset();
    if (std::shared_ptr<Source> found = find()) {
      const std::vector<SettingProblem> problems = adopt(std::move(found));
      if (problems.empty()) return;
      throw CameraError(fmt::format("camera '{}' is back, but not all its settings are: {}",
                                    info_.id, problems.front().reason));
    }
  }
  throw disconnected();
}

CameraError CameraState::disconnected() const {
  return CameraError(
      fmt::format("camera '{}' is disconnected. Check its cable and power.", info_.id));
}

std::shared_ptr<Source> CameraState::find() const {
  try {
    return find_ ? find_() : nullptr;
  } catch (const Error&) {
    return nullptr;  // The camera is starting up, or another program has it for now.
  }
}

std::vector<SettingProblem> CameraState::adopt(std::shared_ptr<Source> source) {
  source_ = std::move(source);
  try {
    const RegisterCache::Scope scope(source_->features().cache());
    std::vector<SettingProblem> problems = settings_.restore(source_->features());
    for (const auto& [owner, apply] : setups_) {
      try {
        apply(*source_);
      } catch (const InputError& refusal) {
        problems.push_back({0, owner, refusal.what()});
      }
    }
    return problems;
  } catch (...) {
    source_->mark_lost();
    throw;
  }
}

void CameraState::rethrow_explained() {
  try {
    throw;
  } catch (const NoAnswer&) {
    source_->on_no_answer();
    if (!source_->is_lost()) throw;
    throw disconnected();
  } catch (const InputError& refusal) {
    // A camera that has just restarted refuses what it took a moment ago.
    source_->probe();
    if (source_->is_lost()) throw disconnected();
    const std::exception_ptr reason = source_->take_refusal();
    if (!reason || dynamic_cast<const SettingsError*>(&refusal) != nullptr) throw;
    std::rethrow_exception(reason);
  }
}

CameraState::Run::Run(std::shared_ptr<CameraState> camera) : camera_(std::move(camera)) {
  CameraState& state = *camera_;
  state.use([&](const auto& source, SettingsKeeper& settings) {
    if (state.streaming_) {
      throw InputError(fmt::format(
          "camera '{}' is in use by another Acquisition. Destroy that first.", state.info_.id));
    }
    settings.begin_run(source->features());
    state.streaming_ = true;
    state.triggers_in_run_ = 0;
  });
}

CameraState::Run::~Run() {
  const auto lock = camera_->lock();
  camera_->settings_.end_run();
  camera_->streaming_ = false;
}

std::optional<std::vector<SettingProblem>> CameraState::Run::reconnect() const {
  auto lock = camera_->lock();
  camera_->source_.reset();
  lock.unlock();
  std::shared_ptr<Source> found = camera_->find();
  if (!found) return std::nullopt;
  lock.lock();
  return camera_->adopt(std::move(found));
}

KeptSetup::KeptSetup(const Camera& camera, std::string owner, Apply apply)
    : camera_(share_camera(camera)), owner_(std::move(owner)) {
  CameraState& state = Internals::state(camera_);
  state.use([&](const auto& source, SettingsKeeper&) {
    if (state.setups_.count(owner_) > 0) {
      throw InputError(
          fmt::format("camera '{}' already has {}. Close that first.", state.info_.id, owner_));
    }
    apply(*source);
    state.setups_.emplace(owner_, std::move(apply));
  });
}

KeptSetup::~KeptSetup() {
  CameraState& state = Internals::state(camera_);
  const auto lock = state.lock();
  state.setups_.erase(owner_);
}

void KeptSetup::undo(const Apply& undo) const noexcept {
  try {
    CameraState& state = Internals::state(camera_);
    const auto lock = state.lock();
    if (!state.source_ || state.source_->is_lost() || !state.source_->probe()) return;
    const RegisterCache::Scope scope(state.source_->features().cache());
    undo(*state.source_);
  } catch (const std::exception&) {
    return;  // A camera that has gone forgets the set-up anyway.
  }
}

void forget_clock_rate(const Camera& camera) {
  CameraState& state = Internals::state(camera);
  const auto lock = state.lock();
  state.chunk_decoder_.reset();
}

}  // namespace cugrab::detail
