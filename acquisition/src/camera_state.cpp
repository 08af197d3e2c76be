#include "camera_state.hpp"

#include <fmt/format.h>

#include <utility>

#include "emulation/virtual_camera.hpp"

namespace cugrab::detail {

CameraState::CameraState(Opened opened)
    : info_(opened.source.connection->info()), source_(std::move(opened.source)) {
  info_.id = std::move(opened.id);
  info_.link_speed_mbps = source_.connection->link_speed_mbps();
}

std::optional<std::uint64_t> CameraState::length() const noexcept {
  const VirtualCamera* own = emulator();
  return own != nullptr && !own->is_live() ? std::optional(own->length()) : std::nullopt;
}

std::shared_ptr<ChunkReader> CameraState::chunk_reader() {
  if (chunk_reader_) return chunk_reader_;
  const auto read = [weak = weak_from_this()](std::uint64_t address, std::size_t size, void* out) {
    const std::shared_ptr<CameraState> camera = weak.lock();
    if (!camera) return false;
    const std::lock_guard lock(camera->mutex_);
    const Connection* connection = camera->source_.connection.get();
    return connection != nullptr && !connection->is_lost() &&
           arv_device_read_memory(connection->device(), address, static_cast<guint32>(size), out,
                                  nullptr) != FALSE;
  };
  const auto recorded = source_.emulator ? source_.emulator->chunk_description() : std::nullopt;
  const auto refuse = [](std::uint64_t /*address*/, std::size_t /*size*/, void* /*out*/) {
    return false;
  };
  return chunk_reader_ = recorded ? std::make_shared<ChunkReader>(*recorded, refuse)
                                  : std::make_shared<ChunkReader>(source_.connection->xml(), read);
}

void CameraState::require_connection() {
  // Between runs nobody watches, and a camera that has restarted would answer with its defaults.
  if (source_.connection && !streaming_) source_.connection->probe();
  if (source_.connection && !source_.connection->is_lost()) return;
  if (!streaming_) {
    source_.connection.reset();
    if (std::shared_ptr<Connection> found = find()) {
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

std::shared_ptr<Connection> CameraState::find() const {
  try {
    return source_.find();
  } catch (const Error&) {
    return nullptr;  // It is starting up, or another program has it for now.
  }
}

std::vector<SettingProblem> CameraState::adopt(std::shared_ptr<Connection> connection) {
  source_.connection = std::move(connection);
  try {
    return settings_.restore(source_.connection->features());
  } catch (...) {
    source_.connection->mark_lost();
    throw;
  }
}

void CameraState::rethrow_explained() {
  try {
    throw;
  } catch (const NoAnswer&) {
    source_.connection->mark_lost();
    throw disconnected();
  } catch (const InputError& refusal) {
    // A camera that has just restarted refuses what it took a moment ago.
    source_.connection->probe();
    if (source_.connection->is_lost()) throw disconnected();
    // An emulated camera knows more about a refusal than its protocol can carry.
    const std::exception_ptr reason = source_.emulator ? source_.emulator->take_refusal() : nullptr;
    if (!reason || dynamic_cast<const SettingsError*>(&refusal) != nullptr) throw;
    std::rethrow_exception(reason);
  }
}

CameraState::Run::Run(std::shared_ptr<CameraState> camera) : camera_(std::move(camera)) {
  CameraState& state = *camera_;
  state.use([&](const auto& connection, SettingsKeeper& settings) {
    if (state.streaming_) {
      throw InputError(fmt::format(
          "camera '{}' is in use by another Acquisition. Destroy that first.", state.info_.id));
    }
    settings.begin_run(connection->features());
    state.streaming_ = true;
  });
}

CameraState::Run::~Run() {
  const auto lock = camera_->lock();
  camera_->settings_.end_run();
  camera_->streaming_ = false;
}

std::optional<std::vector<SettingProblem>> CameraState::Run::reconnect() const {
  auto lock = camera_->lock();
  camera_->source_.connection.reset();
  lock.unlock();
  std::shared_ptr<Connection> found = camera_->find();
  if (!found) return std::nullopt;
  lock.lock();
  return camera_->adopt(std::move(found));
}

}  // namespace cugrab::detail
