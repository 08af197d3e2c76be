#include "video_queue.hpp"

#include <algorithm>
#include <cerrno>

namespace cugrab::detail {

/// Shows a buffer of either interface as a list of planes.
struct VideoQueue::Descriptor : Immovable {
  Descriptor(const VideoQueue& queue, std::size_t slot) {
    buffer.type = queue.type_;
    buffer.memory = queue.memory_;
    buffer.index = static_cast<std::uint32_t>(slot);
    if (buffer.type == V4L2_BUF_TYPE_VIDEO_CAPTURE) return;
    buffer.m.planes = planes.data();
    buffer.length = static_cast<std::uint32_t>(queue.format_.plane_count);
  }

  int send(VideoNode& node, unsigned long request) noexcept {
    if (buffer.type != V4L2_BUF_TYPE_VIDEO_CAPTURE) return node.call(request, &buffer);
    v4l2_plane& only = planes[0];
    buffer.m.userptr = only.m.userptr;
    buffer.length = only.length;
    const int error = node.call(request, &buffer);
    only.m.mem_offset = buffer.m.offset;
    only.length = buffer.length;
    only.bytesused = buffer.bytesused;
    return error;
  }

  v4l2_buffer buffer{};
  std::array<v4l2_plane, max_video_planes> planes{};
};

int VideoQueue::request(std::uint32_t memory, std::size_t count) noexcept {
  v4l2_requestbuffers wanted{};
  wanted.count = static_cast<std::uint32_t>(count);
  wanted.type = type_;
  wanted.memory = memory;
  const int error = node_.call(VIDIOC_REQBUFS, &wanted);
  if (error != 0) return error;
  memory_ = memory;
  slots_ = wanted.count;
  return 0;
}

int VideoQueue::release() noexcept {
  if (slots_ == 0) return 0;
  stop();
  mapped_.clear();
  return request(memory_, 0);
}

bool VideoQueue::request_user_pointers(const DriverFormat& format, std::size_t count) {
  check_driver(release(), "free its buffers, which a pool still holds");
  format_ = format;
  const int error = request(V4L2_MEMORY_USERPTR, count);
  if (error == ENODEV || error == EBUSY) check_driver(error, "set up its buffers");
  return error == 0 && slots_ > 0 && slots_ <= count;
}

void VideoQueue::request_mapped(const DriverFormat& format, std::size_t count) {
  check_driver(release(), "free its buffers, which a pool still holds");
  format_ = format;
  check_driver(request(V4L2_MEMORY_MMAP, count), "set up its buffers");
  check_driver(slots_ == 0 ? ENOMEM : 0, "set up its buffers");
  std::vector<MappedBuffer> all(slots_);
  for (std::size_t slot = 0; slot < slots_; ++slot) {
    Descriptor found(*this, slot);
    check_driver(found.send(node_, VIDIOC_QUERYBUF), "describe its buffers");
    for (std::size_t i = 0; i < format.plane_count; ++i) {
      const v4l2_plane& plane = found.planes[i];
      all[slot].push_back({node_.map(plane.length, plane.m.mem_offset), plane.length});
      const bool fits = all[slot].back().data && plane.length >= format.planes[i].size_bytes;
      check_driver(fits ? 0 : ENOMEM, "map its buffers");
    }
  }
  mapped_ = std::move(all);
}

int VideoQueue::enqueue(std::size_t slot, const FlowAddresses& memory) noexcept {
  Descriptor given(*this, slot);
  for (std::size_t i = 0; memory_ == V4L2_MEMORY_USERPTR && i < format_.plane_count; ++i) {
    given.planes[i].m.userptr = reinterpret_cast<std::uintptr_t>(memory[i]);
    given.planes[i].length = format_.planes[i].size_bytes;
  }
  return given.send(node_, VIDIOC_QBUF);
}

int VideoQueue::dequeue(DequeuedBuffer& out) noexcept {
  Descriptor taken(*this, 0);
  if (const int error = taken.send(node_, VIDIOC_DQBUF)) return error;
  const v4l2_buffer& buffer = taken.buffer;
  if (buffer.index >= slots_) return EIO;
  out = {buffer.index, buffer.sequence,
         std::chrono::seconds(buffer.timestamp.tv_sec) +
             std::chrono::microseconds(buffer.timestamp.tv_usec),
         (buffer.flags & V4L2_BUF_FLAG_ERROR) != 0};
  for (std::size_t i = 0; i < format_.plane_count; ++i) {
    const std::uint32_t end = std::min(taken.planes[i].bytesused, format_.planes[i].size_bytes);
    const std::uint32_t start = std::min(taken.planes[i].data_offset, end);
    out.planes[i] = {i, start, end - start};
  }
  return 0;
}

}  // namespace cugrab::detail
