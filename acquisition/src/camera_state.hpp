#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "discovery.hpp"
#include "features/settings_keeper.hpp"
#include "payload/chunk_reader.hpp"

namespace cugrab::detail {

/// An open camera, shared by its `Camera` and its acquisition. It outlives any one connection, and
/// carries the settings from each to the next.
class CameraState : public std::enable_shared_from_this<CameraState>, Immovable {
 public:
  /// Marks the camera as streaming for as long as it lives. Meanwhile only its owner reconnects.
  class Run : Immovable {
   public:
    /// Throws `InputError` while there is another.
    explicit Run(std::shared_ptr<CameraState> camera);
    ~Run();

    [[nodiscard]] CameraState& camera() const noexcept { return *camera_; }

    /// Gives up a connection that is lost, and looks briefly for the camera. If it is back, returns
    /// the settings that it no longer takes. Other threads are not kept waiting for the search.
    [[nodiscard]] std::optional<std::vector<SettingProblem>> reconnect() const;

   private:
    std::shared_ptr<CameraState> camera_;
  };

  explicit CameraState(Opened opened);

  [[nodiscard]] const CameraInfo& info() const noexcept { return info_; }
  /// Null for a real camera.
  [[nodiscard]] VirtualCamera* emulator() const noexcept { return source_.emulator.get(); }
  /// The frames in one pass over a file or a folder. A live camera has none.
  [[nodiscard]] std::optional<std::uint64_t> length() const noexcept;

  /// Calls `action(connection, settings)` with sole use of both. Throws `CameraError` while the
  /// camera is away.
  template <class Action>
  auto use(const Action& action) {
    const std::lock_guard lock(mutex_);
    require_connection();
    try {
      return action(source_.connection, settings_);
    } catch (...) {
      rethrow_explained();
    }
  }

  /// For closing a stream, which uses the features of a connection that may be lost.
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  /// Call from within `use`.
  [[nodiscard]] std::shared_ptr<ChunkReader> chunk_reader();

 private:
  void require_connection();
  [[nodiscard]] std::shared_ptr<Connection> find() const;
  std::vector<SettingProblem> adopt(std::shared_ptr<Connection> connection);
  [[nodiscard]] CameraError disconnected() const;
  [[noreturn]] void rethrow_explained();

  CameraInfo info_;
  std::mutex mutex_;
  Source source_;
  SettingsKeeper settings_;
  bool streaming_ = false;
  std::shared_ptr<ChunkReader> chunk_reader_;
};

}  // namespace cugrab::detail
