#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "cugrab/internal/kept_setup.hpp"
#include "cugrab/internal/process_mark.hpp"
#include "cugrab/internal/source.hpp"
#include "features/settings_keeper.hpp"

namespace cugrab::detail {

/// Holds an open camera, which its `Camera` and its acquisition share. Each reconnection gives it a
/// new `Source`, to which it restores the settings.
class CameraState : public std::enable_shared_from_this<CameraState>, Immovable {
 public:
  /// Marks the camera as streaming for as long as it lives. Meanwhile only the run's owner
  /// reconnects.
  class Run : Immovable {
   public:
    /// Throws `InputError` if the camera already has a run.
    explicit Run(std::shared_ptr<CameraState> camera);
    ~Run();

    [[nodiscard]] CameraState& camera() const noexcept { return *camera_; }

    /// Gives up a source that is lost, and looks briefly for the camera. If the camera is back, it
    /// returns the settings that the camera no longer takes. Other threads do not wait for the
    /// search.
    [[nodiscard]] std::optional<std::vector<SettingProblem>> reconnect() const;

   private:
    std::shared_ptr<CameraState> camera_;
  };

  CameraState(std::string id, OpenedSource opened);

  [[nodiscard]] const CameraInfo& info() const noexcept { return info_; }
  [[nodiscard]] bool is_live() const noexcept { return is_live_; }
  [[nodiscard]] bool is_fed() const noexcept { return is_fed_; }

  /// Calls `action(source, settings)` under the camera's lock. Throws `CameraError` while the
  /// camera is away.
  template <class Action>
  auto use(const Action& action) {
    mark_.require_own("this camera");
    const std::lock_guard lock(mutex_);
    require_source();
    try {
      const RegisterCache::Scope scope(source_->features().cache());
      return action(source_, settings_);
    } catch (...) {
      rethrow_explained();
    }
  }

  [[nodiscard]] Clock::time_point last_software_trigger() const noexcept { return last_trigger_; }
  [[nodiscard]] std::uint64_t software_triggers_in_run() const noexcept { return triggers_in_run_; }
  void note_software_trigger(Clock::time_point time) noexcept {
    last_trigger_ = time;
    ++triggers_in_run_;
  }

  /// Locks the camera without checking that it is there, as closing a lost camera's receiver
  /// requires.
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  /// Call this only from within `use`.
  [[nodiscard]] std::shared_ptr<ChunkDecoder> chunk_decoder();

 private:
  friend class KeptSetup;
  friend void forget_clock_rate(const Camera& camera);

  void require_source();
  [[nodiscard]] std::shared_ptr<Source> find() const;
  std::vector<SettingProblem> adopt(std::shared_ptr<Source> source);
  [[nodiscard]] CameraError disconnected() const;
  [[noreturn]] void rethrow_explained();

  ProcessMark mark_;
  CameraInfo info_;
  bool is_live_;
  bool is_fed_;
  std::atomic<Clock::time_point> last_trigger_{Clock::time_point()};
  std::atomic<std::uint64_t> triggers_in_run_{0};
  std::mutex mutex_;
  std::function<std::shared_ptr<Source>()> find_;
  std::shared_ptr<Source> source_;  ///< It is null while the camera is being looked for.
  SettingsKeeper settings_;
  std::map<std::string, KeptSetup::Apply> setups_;
  bool streaming_ = false;
  std::shared_ptr<ChunkDecoder> chunk_decoder_;
};

}  // namespace cugrab::detail
