#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <thread>

#include "cugrab/frame_feed.hpp"
#include "source_cases.hpp"

// These classes supply `contract_frame`s without end, and allocate nothing as they do so.
namespace cugrab::test {

using ContractPixels = std::array<std::uint8_t, dense_bytes(contract_frame)>;

inline ContractPixels contract_pixels(std::uint64_t id) {
  ContractPixels pixels{};
  pixels.fill(static_cast<std::uint8_t>(id));
  return pixels;
}

inline Camera with_contract_size(Camera camera) {
  camera.set("Width", contract_frame.size.width);
  camera.set("Height", contract_frame.size.height);
  return camera;
}

/// A FIFO that has a writer until `close` is called.
class Fifo : detail::Immovable {
 public:
  Fifo() {
    mkfifo((folder_ / "fifo").c_str(), 0600);
    // A writer that also reads neither waits for a reader nor gets SIGPIPE.
    descriptor_ = open((folder_ / "fifo").c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
  }
  ~Fifo() { close(); }

  [[nodiscard]] Camera camera() const {
    return with_contract_size(Camera::open("file:" + (folder_ / "fifo").string()));
  }
  /// Writes the bytes of a frame, or the first of them. Returns false if the FIFO is full.
  [[nodiscard]] bool write(std::uint64_t id, std::size_t bytes = sizeof(ContractPixels)) const {
    return ::write(descriptor_, contract_pixels(id).data(), bytes) == static_cast<ssize_t>(bytes);
  }
  void close() {
    if (descriptor_ >= 0) ::close(descriptor_);
    descriptor_ = -1;
  }

 private:
  TempDir folder_;
  int descriptor_ = -1;
};

class EndlessPipe : detail::Immovable {
 public:
  ~EndlessPipe() {
    is_done_ = true;
    writer_.join();
  }

  [[nodiscard]] Camera camera() const { return fifo_.camera(); }

 private:
  Fifo fifo_;
  std::atomic<bool> is_done_{false};
  std::thread writer_{[this] {
    for (std::uint64_t id = 1; !is_done_; ++id) {
      while (!fifo_.write(id) && !is_done_) usleep(1000);
    }
  }};
};

class EndlessFeed : detail::Immovable {
 public:
  explicit EndlessFeed(WhenFull when_full)
      : feed_(contract_frame, {when_full, std::chrono::nanoseconds::max()}) {}
  ~EndlessFeed() {
    feed_.close();
    pusher_.join();
  }

  [[nodiscard]] Camera camera() const { return feed_.camera(); }

 private:
  FrameFeed feed_;
  std::thread pusher_{[this] {
    for (std::uint64_t id = 1; !feed_.is_closed(); ++id) {
      ContractPixels pixels = contract_pixels(id);
      const ImageView image(pixels.data(), contract_frame.size, contract_frame.format);
      if (!feed_.push(image, id)) usleep(1000);
    }
  }};
};

}  // namespace cugrab::test
