#include "cugrab/flow_set_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/source_memory.hpp"
#include "pool_state.hpp"

namespace cugrab {
namespace {

void require_valid_count(std::size_t count) {
  if (count >= 1 && count <= FlowSetPool::max_size) return;
  throw InputError(
      fmt::format("a pool holds 1 to {} buffers, not {}.", FlowSetPool::max_size, count));
}

void require_camera_can_write(Memory memory) {
  if (memory != Memory::device) return;
  throw InputError(
      "a camera cannot write 'device' memory. Use 'staged', which uploads each frame.");
}

void require_alike(const std::vector<FlowSet>& flow_sets) {
  for (const FlowSet& flows : flow_sets) {
    if (flows.empty()) throw InputError("a flow set needs at least one flow.");
    const Buffer& first = flow_sets.front().front();
    for (const Buffer& flow : flows) {
      if (flow.device() == first.device() && flow.memory() == first.memory()) continue;
      throw InputError(fmt::format("a pool cannot mix {} memory on {} with {} memory on {}.",
                                   to_string(first.memory()), first.device().info().id,
                                   to_string(flow.memory()), flow.device().info().id));
    }
  }
}

void require_apart(const std::vector<FlowSet>& flow_sets) {
  std::vector<std::pair<std::uintptr_t, std::size_t>> regions;
  for (const FlowSet& flows : flow_sets) {
    for (const Buffer& flow : flows) {
      regions.emplace_back(reinterpret_cast<std::uintptr_t>(flow.base()), flow.size_bytes());
    }
  }
  std::sort(regions.begin(), regions.end());
  const auto overlap = std::adjacent_find(
      regions.begin(), regions.end(), [](auto a, auto b) { return a.first + a.second > b.first; });
  if (overlap == regions.end()) return;
  throw InputError(
      fmt::format("two of the pool's buffers overlap near {:#x}. Give each flow memory of its own.",
                  overlap->first));
}

std::vector<FlowSet> allocate_all(const FlowSetInfo& info, std::size_t count,
                                  const FlowAllocator& allocate) {
  require_valid_count(count);
  std::vector<FlowSet> flow_sets(count);
  for (FlowSet& flows : flow_sets) {
    for (const FlowInfo& flow : info.flows) flows.push_back(allocate(flow));
  }
  return flow_sets;
}

FlowAllocator stock_allocator(const Device& device, const FlowSetInfo& info, std::size_t count,
                              Memory memory) {
  const Memory kind = device.resolve(memory);
  require_camera_can_write(memory);
  require_valid_count(count);
  std::size_t frame_bytes = 0;
  for (const FlowInfo& flow : info.flows) {
    frame_bytes += std::min(flow.size_bytes, std::numeric_limits<std::size_t>::max() - frame_bytes);
  }
  detail::require_room(fmt::format("a pool of {} buffers", count), device, kind, frame_bytes,
                       count);
  return [device, kind](const FlowInfo& flow) { return Buffer(device, flow.size_bytes, kind); };
}

/// The result is empty unless the pool is to be made of a driver's buffers.
std::vector<FlowSet> borrow_all(const Device& device, const FlowSetInfo& info, std::size_t count,
                                Memory memory) {
  const std::shared_ptr<detail::SourceMemory> source = info.source_memory.lock();
  const Memory kind = device.resolve(memory);
  const bool may_register = memory == Memory::automatic || kind == Memory::registered ||
                            kind == Memory::staged || kind == Memory::host;
  if (!source || !may_register) return {};
  std::vector<FlowSet> lent = source->lend(device, count, kind);
  // The caller may have asked for more than the camera needs.
  const auto fits = [](const FlowInfo& need, const Buffer& flow) {
    return need.size_bytes <= flow.size_bytes() &&
           reinterpret_cast<std::uintptr_t>(flow.base()) %
                   std::max<std::size_t>(need.alignment_bytes, 1) ==
               0;
  };
  const bool all_fit = std::all_of(lent.begin(), lent.end(), [&](const FlowSet& flows) {
    return std::equal(info.flows.begin(), info.flows.end(), flows.begin(), flows.end(), fits);
  });
  if (!all_fit) lent.clear();
  return lent;
}

}  // namespace

FlowSetPool FlowSetPool::make(const Device& device, const FlowSetInfo& info, std::size_t count,
                              Memory memory) {
  const FlowAllocator allocate = stock_allocator(device, info, count, memory);
  std::vector<FlowSet> borrowed = borrow_all(device, info, count, memory);
  if (borrowed.empty()) return {info, count, allocate};
  FlowSetPool pool(std::move(borrowed));
  pool.has_source_memory_ = true;
  return pool;
}

FlowSetPool::FlowSetPool(const Device& device, const FlowSetInfo& info, std::size_t count,
                         Memory memory)
    : FlowSetPool(make(device, info, count, memory)) {
  rebuild_ = [=](const FlowSetInfo& next) { return FlowSetPool(device, next, count, memory); };
}

FlowSetPool::FlowSetPool(const FlowSetInfo& info, std::size_t count, const FlowAllocator& allocate)
    : FlowSetPool(allocate_all(info, count, allocate)) {
  state_->require_fit(info);
  rebuild_ = [=](const FlowSetInfo& next) { return FlowSetPool(next, count, allocate); };
}

FlowSetPool::FlowSetPool(std::vector<FlowSet> flow_sets) {
  require_valid_count(flow_sets.size());
  require_alike(flow_sets);
  require_camera_can_write(flow_sets.front().front().memory());
  require_apart(flow_sets);
  state_ = std::make_shared<detail::PoolState>(std::move(flow_sets));
}

void FlowSetPool::refit(const FlowSetInfo& info) {
  try {
    state_->require_fit(info);
    const std::shared_ptr<detail::SourceMemory> source = info.source_memory.lock();
    if (!has_source_memory_ || !source || source->fills(at(0).front())) return;
  } catch (const InputError&) {
    if (!rebuild_) throw;
  }
  const FlowSetPool rebuilt = rebuild_(info);
  state_ = rebuilt.state_;
  has_source_memory_ = rebuilt.has_source_memory_;
}

std::size_t FlowSetPool::size() const noexcept { return state_->size(); }

const FlowSet& FlowSetPool::at(std::size_t index) const {
  if (index >= size()) {
    throw InputError(fmt::format("a pool of {} has no flow set {}.", size(), index));
  }
  return state_->flows(index);
}

}  // namespace cugrab
