#pragma once

#include <array>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "cugrab/internal/immovable.hpp"
#include "scripted_frame.hpp"

namespace cugrab::test {

[[nodiscard]] ProducerState& producer_state();

struct ScriptedBuffer {
  std::vector<std::uint8_t*> segments;
  std::vector<std::size_t> sizes;
  bool is_queued = false;

  // These describe the frame that it holds.
  ScriptedLayout layout{};
  std::uint64_t number = 0;
  std::uint64_t id = 0;
  ScriptedFault fault = ScriptedFault::none;
};

/// An open camera of the scripted producer, with its stream. Its functions return GenTL's codes.
class ScriptedDevice : detail::Immovable {
 public:
  static constexpr std::uint64_t description_address = 0x10000;

  ScriptedDevice();
  ~ScriptedDevice();

  [[nodiscard]] const std::string& description() const noexcept { return description_; }
  [[nodiscard]] ScriptedLayout layout();
  [[nodiscard]] int read(std::uint64_t address, void* out, std::size_t size);
  [[nodiscard]] int write(std::uint64_t address, const void* data, std::size_t size);

  [[nodiscard]] int announce(ScriptedBuffer buffer, void** handle);
  [[nodiscard]] int revoke(const ScriptedBuffer* buffer);
  [[nodiscard]] int queue(ScriptedBuffer* buffer);
  void discard_all();
  [[nodiscard]] int start();
  [[nodiscard]] int stop();
  [[nodiscard]] int wait(ScriptedBuffer** filled, std::chrono::milliseconds limit);
  void interrupt();

 private:
  enum Register {
    width,
    height,
    format,
    rate,
    acquiring,
    locked,
    triggered,
    trigger,
    chunk_mode,
    payload_size,
    count
  };

  [[nodiscard]] bool is_stale() const;
  [[nodiscard]] ScriptedLayout present_layout() const;
  void run();
  void send_frame();

  int plug_;
  std::string description_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<std::uint64_t, count> registers_{};
  std::list<ScriptedBuffer> announced_;
  std::vector<ScriptedBuffer*> queued_;
  std::vector<ScriptedBuffer*> filled_;
  std::uint64_t sent_ = 0;
  std::uint64_t delivered_ = 0;
  bool is_streaming_ = false;
  bool is_interrupted_ = false;
  bool is_closing_ = false;
  std::thread thread_;
};

}  // namespace cugrab::test
