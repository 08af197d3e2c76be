#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>

#include "commands.hpp"
#include "cugrab/cugrab.hpp"
#include "grab_report.hpp"
#include "sink.hpp"
#include "tape.hpp"
#include "view/preview.hpp"

namespace cugrab::app {

/// One camera's way through `cugrab grab`: its own pool, pipeline and outputs. One thread at a time
/// works on its frames; any may ask for its report or end it.
class Lane : detail::Immovable {
 public:
  /// This and `allocate` find out whatever can be known to be wrong beforehand.
  Lane(const GrabOptions& options, Graph graph, std::size_t index);

  [[nodiscard]] Camera& camera() noexcept { return camera_; }
  void allocate(const Device& device);
  [[nodiscard]] std::string explain() const;
  /// Only under `cugrab view`.
  [[nodiscard]] Preview& preview() { return *preview_; }
  /// Null without --record. Nothing is written before `open_tape`.
  [[nodiscard]] Tape* tape() noexcept { return tape_ ? &*tape_ : nullptr; }
  void open_tape();

  /// The acquisition lives until `close()`.
  Acquisition& start(const Until& until, const AcquisitionOptions& options);
  void finish();
  void close();

  /// To the acquisition's end. A frame that is waiting starts beside the one before it.
  void process(Acquisition& acquisition);
  /// Every frame that is taken comes here first, even if it goes no further.
  void record(const Frame& frame);
  /// These two are apart so that several lanes' work can run side by side.
  void submit(Frame frame);
  void complete();
  void set_unmatched(std::uint64_t count);
  void note_event(const CameraEvent& event);
  [[nodiscard]] bool is_away();

  /// Writes whatever is still to be written.
  void save(bool has_failed);
  [[nodiscard]] bool output_is_broken();
  [[nodiscard]] bool reader_has_gone();
  [[nodiscard]] bool uses_standard_output();

  [[nodiscard]] CameraReport report();

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::size_t max_depth = 2;

  struct InFlight {
    Clock::time_point arrival;
    Lease for_preview;
  };

  /// What --as and --byte-order make of the format that the camera names.
  [[nodiscard]] PixelFormat real_format(PixelFormat named) const;
  void plan(const ImageSpec& frame);
  [[nodiscard]] bool is_busy() const noexcept { return submitted_ > completed_; }

  const GrabOptions& options_;
  Graph graph_;
  Memory memory_;
  std::deque<Sink> sinks_;
  Camera camera_;
  std::optional<PixelFormat> label_;
  bool is_big_endian_ = false;

  std::optional<Tape> tape_;
  std::optional<Preview> preview_;

  std::optional<Device> device_;
  std::optional<FlowSetPool> pool_;
  /// Empty if nobody looks at the frames.
  std::optional<Pipeline> pipeline_;
  const Results* last_results_ = nullptr;
  std::array<InFlight, max_depth> in_flight_;
  std::uint64_t submitted_ = 0;
  std::uint64_t completed_ = 0;
  Clock::time_point first_result_;

  std::mutex mutex_;
  CameraReport report_;
  std::optional<Acquisition> acquisition_;
};

}  // namespace cugrab::app
