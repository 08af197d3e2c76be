#pragma once

#include "prepare.hpp"

// An operation of several passes enqueues one kernel after another, on either device. What a pass
// hands to the next lies in the job's workspace, so no pass waits for the host.
namespace cugrab::detail {

/// Packs an object whose `enqueue(job)` calls `enqueue_pass` for each of `count` passes.
template <class Passes>
Prepared prepare_passes(const Passes& passes, int count, std::size_t workspace_bytes = 0) {
  Prepared prepared;
  static_assert(std::is_trivially_copyable_v<Passes> && sizeof passes <= sizeof prepared.constants);
  prepared.enqueue = [](const void* constants, const Job& job) {
    static_cast<const Passes*>(constants)->enqueue(job);
  };
  prepared.reads_once = false;
  prepared.passes = count;
  prepared.workspace_bytes = workspace_bytes;
  new (prepared.constants.data()) Passes(passes);
  return prepared;
}

template <class Kernel>
void enqueue_pass(const Kernel& kernel, Job job, const Plane& in, const Plane& out) {
  job.in = in;
  job.out = out;
  enqueue_kernel<Kernel>(&kernel, job);
}

/// Presents memory that holds no image as a pass's input or output.
inline Plane single_row(void* data) { return {static_cast<std::uint8_t*>(data), 0, 1, 1}; }

inline Plane upside_down(const Plane& plane) {
  return {plane.row(plane.height - 1), -plane.pitch, plane.width, plane.height};
}

}  // namespace cugrab::detail
