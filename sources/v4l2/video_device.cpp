#include "video_device.hpp"

#include <algorithm>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::detail {

VideoDevice::VideoDevice(std::unique_ptr<VideoNode> opened, std::uint32_t buffer_type,
                         const VideoSystem& system)
    : node(std::move(opened)),
      queue(*node, buffer_type),
      settings(*node, queue, buffer_type, system.read("/proc/device-tree/compatible")) {
  if (!settings.is_tegra()) return;
  // A coprocessor takes the timestamps, and its clock has started before Linux's.
  const std::string offset = system.read("/sys/devices/system/clocksource/clocksource0/offset_ns");
  clock_offset = std::chrono::nanoseconds(parse_integer(offset).value_or(0));
}

/// A driver that offers user pointers may still refuse the memory, as when it needs contiguous
/// pages. It says so when a buffer is queued, and writes nothing before it has started.
bool VideoDevice::takes_user_pointers(const DriverFormat& format,
                                      const std::vector<FlowAddresses>& flow_sets,
                                      std::size_t count) {
  if (first_method != CaptureMethod::user_pointers) return false;
  if (!queue.request_user_pointers(format, count)) return false;
  bool takes_all = true;
  for (std::size_t i = 0; takes_all && i < flow_sets.size(); ++i) {
    if (i > 0 && i % queue.slots() == 0) queue.stop();
    takes_all = queue.enqueue(i % queue.slots(), flow_sets[i]) == 0;
  }
  queue.stop();
  return takes_all;
}

std::vector<FlowSet> VideoDevice::lend(const Device& device, std::size_t count, Memory memory) {
  const std::lock_guard lock(mutex);
  if (receiver != nullptr || first_method == CaptureMethod::copy) return {};
  std::vector<FlowSet> flow_sets;
  try {
    const VideoLayout layout = settings.layout();
    if (layout.video->is_jpeg()) return {};
    FlowSet trial;
    FlowAddresses addresses;
    for (const FlowInfo& flow : layout.needs().flows) {
      Buffer& buffer = trial.emplace_back(device, flow.size_bytes, memory);
      addresses.push_back(static_cast<std::uint8_t*>(Internals::state(buffer).base()));
    }
    const bool needs_none = takes_user_pointers(layout.driver, {addresses}, count);
    static_cast<void>(queue.release());
    if (needs_none) return {};

    queue.request_mapped(layout.driver, count);
    const Memory adopted = memory == Memory::mapped ? Memory::registered : memory;
    for (const VideoQueue::MappedBuffer& buffer : queue.mapped()) {
      FlowSet& flows = flow_sets.emplace_back();
      for (const VideoQueue::Mapping& plane : buffer) {
        flows.push_back(Buffer::adopt(device, plane.data.get(), plane.bytes, adopted,
                                      [mapping = plane.data](void* /*data*/) {}));
      }
    }
  } catch (const Error&) {
    // CUDA cannot register every driver's memory. Any other fault shows again as the run starts.
    flow_sets.clear();
  }
  if (flow_sets.size() == count) return flow_sets;
  flow_sets.clear();
  static_cast<void>(queue.release());
  return {};
}

bool VideoDevice::fills(const Buffer& buffer) const {
  const std::lock_guard lock(mutex);
  return !queue.mapped().empty() && queue.mapped().front().front().data.get() == buffer.base();
}

CaptureMethod VideoDevice::set_up_queue(const VideoLayout& layout,
                                        const std::vector<FlowAddresses>& flow_sets) {
  if (!layout.video->is_jpeg()) {
    const auto is_same = [](const VideoQueue::MappedBuffer& buffer, const FlowAddresses& flows) {
      return std::equal(buffer.begin(), buffer.end(), flows.begin(), flows.end(),
                        [](const auto& plane, void* flow) { return plane.data.get() == flow; });
    };
    if (first_method != CaptureMethod::copy &&
        std::equal(queue.mapped().begin(), queue.mapped().end(), flow_sets.begin(), flow_sets.end(),
                   is_same)) {
      return CaptureMethod::driver_buffers;
    }
    if (takes_user_pointers(layout.driver, flow_sets, flow_sets.size())) {
      return CaptureMethod::user_pointers;
    }
  }
  // These buffers go back to the driver at once, so a few are enough.
  constexpr std::size_t own_buffers = 6;
  queue.request_mapped(layout.driver, own_buffers);
  return CaptureMethod::copy;
}

}  // namespace cugrab::detail
