#include "announced_buffers.hpp"

#include <algorithm>
#include <utility>

namespace cugrab::detail::gentl {

FlowSetInfo room_for(const std::vector<std::size_t>& sizes, std::size_t alignment) {
  // This alignment lets a kernel use its widest loads.
  constexpr std::size_t kernel_alignment = 16;
  const std::size_t slack = kernel_alignment % alignment == 0 ? 0 : alignment;
  FlowSetInfo info;
  for (const std::size_t size : sizes) info.flows.push_back({size + slack, kernel_alignment});
  return info;
}

AnnouncedBuffers::AnnouncedBuffers(DataStream& stream, const std::vector<FlowAddresses>& flow_sets,
                                   const std::vector<std::size_t>& sizes)
    : stream_(stream), alignment_(stream.alignment()) {
  try {
    for (const FlowAddresses& flows : flow_sets) announce(flows, sizes);

    // A producer may not start with as few buffers as the pool has. Spare buffers make up the
    // number, and are never queued.
    const std::size_t fewest = std::min(stream.fewest_buffers(), FlowSetPool::max_size);
    while (all_.size() < fewest) {
      FlowAddresses spare;
      for (const std::size_t size : sizes) {
        spare.push_back(spare_memory_.emplace_back(size + alignment_).data());
      }
      announce(spare, sizes);
    }
  } catch (...) {
    revoke();
    throw;
  }
}

void AnnouncedBuffers::announce(const FlowAddresses& flows, const std::vector<std::size_t>& sizes) {
  AnnouncedBuffer buffer;
  std::vector<void*> starts;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const std::size_t past = reinterpret_cast<std::uintptr_t>(flows[i]) % alignment_;
    const std::size_t offset = (alignment_ - past) % alignment_;
    buffer.segments.push_back({flows[i] + offset, offset, sizes[i]});
    starts.push_back(flows[i] + offset);
  }
  std::vector<std::size_t> lengths = sizes;
  const Api& api = stream_.api();
  const Status status =
      sizes.size() == 1
          ? api.announce(stream_.handle(), starts.front(), sizes.front(), nullptr, &buffer.handle)
          : api.announce_flows(stream_.handle(), sizes.size(), starts.data(), lengths.data(),
                               nullptr, &buffer.handle);
  stream_.camera().require(status, "take the pool's memory (try registered or staged memory)");
  all_.push_back(std::move(buffer));
}

void AnnouncedBuffers::revoke() noexcept {
  stream_.stop();
  stream_.api().flush_stream(stream_.handle(), discard_all_buffers);
  for (const AnnouncedBuffer& buffer : all_) {
    void* memory = nullptr;
    void* user = nullptr;
    stream_.api().revoke(stream_.handle(), buffer.handle, &memory, &user);
  }
}

}  // namespace cugrab::detail::gentl
