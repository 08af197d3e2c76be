#pragma once

#include <cstddef>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <vector>

#include "cugrab/acquisition.hpp"
#include "frame_loan.hpp"

namespace cugrab::detail {

/// Whoever fills a pool, and so gets its flow sets back. Calls come on any thread.
class PoolUser : Immovable {
 public:
  virtual ~PoolUser() = default;

  /// Nothing reads the flow set any more.
  virtual void on_free(std::size_t index) noexcept = 0;
  /// Streams may read the flow set until `PoolState::poll` says otherwise.
  virtual void on_in_flight(std::size_t index) noexcept = 0;
  /// A release could not wait for its streams. That flow set does not come back.
  virtual void on_release_failed(std::exception_ptr error) noexcept = 0;
};

/// A pool's memory, and which of it frames are holding. That knowledge lives here and not in an
/// acquisition, because a frame may outlive one acquisition and be released during the next.
class PoolState : public std::enable_shared_from_this<PoolState>, Immovable {
 public:
  explicit PoolState(std::vector<FlowSet> flow_sets);

  [[nodiscard]] std::size_t size() const noexcept { return slots_.size(); }
  [[nodiscard]] const FlowSet& flows(std::size_t index) const { return slots_[index].flows; }

  /// Throws `InputError` unless every flow set has the room and alignment that `needs` asks for.
  void require_fit(const FlowSetInfo& needs) const;

  /// Gives `user` every flow set that no frame holds, and the others as they are released. Throws
  /// `InputError` if there already is a user.
  void attach(PoolUser& user);
  /// No call to `user` is running or made after this.
  void detach(const PoolUser& user) noexcept;

  /// For the user to fill in, while the flow set is not lent.
  [[nodiscard]] Contents& contents(std::size_t index) { return slots_[index].contents; }

  /// The first hold on a flow set that has just been filled.
  [[nodiscard]] Lease lend(std::size_t index, Release release);

  /// Whether the streams that read an in-flight flow set have passed.
  [[nodiscard]] bool poll(std::size_t index);

 private:
  class Slot final : public FrameLoan {
   public:
    Slot(PoolState& pool, std::size_t index, FlowSet flow_set)
        : FrameLoan(std::move(flow_set)), pool_(pool), index_(index) {}

    Release release = Release::synchronize;
    bool lent = false;

   private:
    void on_released() noexcept override { pool_.take_back(index_); }

    PoolState& pool_;
    std::size_t index_;
  };

  void take_back(std::size_t index) noexcept;

  std::deque<Slot> slots_;
  std::mutex mutex_;
  PoolUser* user_ = nullptr;
};

}  // namespace cugrab::detail
