#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "cugrab/acquisition.hpp"
#include "video_node.hpp"

namespace cugrab::test {

/// Says what kind of camera a `MockDriver` is.
struct MockModel {
  enum class UserPointers { taken, not_offered, refused_when_queued };

  struct Format {
    std::uint32_t fourcc = V4L2_PIX_FMT_GREY;
    int bits = 8;  ///< It is 0 for a compressed format.
    std::vector<Size> sizes{{64, 16}, {32, 8}, {32, 16}};
    std::uint32_t top_rate_hz = 500;
  };

  std::vector<Format> formats{Format()};
  UserPointers user_pointers = UserPointers::taken;
  bool is_multi_planar = false;
  /// If this names a chip, the driver behaves as NVIDIA's does on that Jetson.
  std::string tegra_chip{};
  bool maps_read_only = false;  ///< CUDA refuses to register such memory.
  std::uint32_t fewest_buffers = 1;
  /// If this is false, frames come only from `MockDriver::send`.
  bool runs_freely = false;
  std::string card = "Mock camera";
};

/// Stands in for Linux with one V4L2 camera, at /dev/video0 until it is unplugged.
class MockDriver final : public detail::VideoSystem,
                         public std::enable_shared_from_this<MockDriver> {
 public:
  /// Describes a frame. Without `bytes`, every byte of the frame is its number modulo 256.
  struct Shot {
    std::vector<std::uint8_t> bytes{};
    bool has_error = false;
    std::uint32_t missing_bytes = 0;
  };

  explicit MockDriver(MockModel model);
  ~MockDriver() override;

  [[nodiscard]] Camera camera();

  /// Waits until the driver has a buffer, and fills that buffer.
  void send(const Shot& shot);
  void send() { send(Shot()); }
  /// Lets the time of that many frames pass without a frame.
  void lose(std::uint32_t frames);
  void set_sequence(std::uint32_t next);
  void unplug();
  /// The camera comes back with its settings at power-on.
  void plug_in(std::string path);
  /// Makes every call that changes the format or the queue fail, as another program's stream does.
  void occupy();
  void deny();

  [[nodiscard]] std::int64_t control(std::uint32_t id);

  [[nodiscard]] std::vector<std::string> paths() const override;
  [[nodiscard]] Opened open(const std::string& path) override;
  [[nodiscard]] std::string read(const std::string& file) const override;
  [[nodiscard]] std::string attribute(const std::string& path,
                                      std::string_view name) const override;

 private:
  class Node;

  struct Control {
    std::uint32_t type;
    const char* name;
    std::int64_t low;
    std::int64_t high;
    std::int64_t value;
  };

  struct Slot {
    enum class State { dequeued, queued, done };

    State state = State::dequeued;
    std::uint64_t order = 0;
    std::shared_ptr<void> own{};  ///< It is the driver's view of its own buffer.
    std::shared_ptr<void> mapped{};
    std::uint8_t* data = nullptr;
    v4l2_buffer result{};
  };

  // These are called with the lock held.
  void power_on();
  int call(unsigned long request, void* argument);
  int call_for_controls(unsigned long request, void* argument);
  int call_for_buffers(unsigned long request, void* argument);
  int set_format(v4l2_format& format);
  void get_format(v4l2_format& format) const;
  int request_buffers(v4l2_requestbuffers& request);
  int exchange_buffer(unsigned long request, v4l2_buffer& buffer);
  [[nodiscard]] Slot* oldest(Slot::State state);
  [[nodiscard]] std::uint32_t frame_bytes() const;
  void expose(const Shot& shot);
  void skip(std::uint32_t frames);

  MockModel model_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::string path_ = "/dev/video0";  ///< It is empty while the camera is unplugged.
  int connection_ = 0;
  bool is_occupied_ = false;
  bool is_denied_ = false;
  bool is_closing_ = false;

  std::map<std::uint32_t, Control> controls_;
  const MockModel::Format* format_ = nullptr;
  Size size_;
  std::uint32_t pitch_ = 0;
  std::uint32_t rate_hz_ = 0;

  std::uint32_t memory_ = 0;
  std::vector<Slot> slots_;
  std::uint64_t order_ = 0;
  bool is_streaming_ = false;
  std::uint32_t sequence_ = 0;
  std::chrono::microseconds time_{std::chrono::seconds(100)};
  std::thread thread_;
};

}  // namespace cugrab::test
