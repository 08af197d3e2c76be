#pragma once

#include "cugrab/device.hpp"
#include "measure.hpp"

// Each suite produces one table. The GPU suites need a build with CUDA, and their device must be
// current.
namespace cugrab::app::benchmarks {

constexpr std::string_view tensor_pipeline =
    "demosaic method=bilinear | resize width=640 height=640 fit=letterbox | tensor";

/// Compares Sobel on the CPU device with OpenCV, on one thread each.
[[nodiscard]] Table measure_cpu(const TestFrame& frame, int rounds);

/// Times the path from a frame that the CPU has just written to a synchronized Sobel result in
/// device memory.
[[nodiscard]] Table measure_paths(const Device& device, const TestFrame& frame, int rounds);

/// Times the same path from managed memory. Run this suite last, because it slows every later
/// launch in the process, as docs/performance.md explains.
[[nodiscard]] Table measure_managed(const Device& device, const TestFrame& frame, int rounds);

/// Times the Sobel kernels alone, in device memory, with CUDA events.
[[nodiscard]] Table measure_kernels(const Device& device, const TestFrame& frame, int rounds);

/// Compares every workload with its baselines, timed with CUDA events.
[[nodiscard]] Table measure_operations(const Device& device, Size size, int rounds);

/// Compares every operation, over a grid of options and formats, with NPP and with a device copy.
[[nodiscard]] Table measure_grid(const Device& device, Size size, int rounds);
/// Compares the same cells on the CPU device with OpenCV, on one thread each.
[[nodiscard]] Table measure_cpu_grid(const Device& device, Size size, int rounds);

/// Compares `blobs` with NPP's labelling, and a whole inspection with an upload alone.
[[nodiscard]] Table measure_inspection(const Device& device, Size size, int rounds);

/// Compares fused pipelines with NPP, with an upload alone, and with their own unfused stages.
[[nodiscard]] Table measure_pipelines(const Device& device, Size size, int rounds);

/// Compares a CUDA graph with separate launches, by wall-clock time.
[[nodiscard]] Table measure_replay(const Device& device, Size size, int rounds);

/// Times a whole process that starts, computes one result and exits.
[[nodiscard]] Table measure_start_up(const Device& device, Size size, int rounds);

/// Compares a whole acquisition loop with a loop that uses Aravis and CUDA directly.
[[nodiscard]] Table measure_loop(const Device& device, Size size, int rounds);

/// Measures the bead tracker's rate, the cost of its stages, and its latency.
[[nodiscard]] Table measure_beads(const Device& device, Size size, int rounds);
/// Compares the bead tracker on the CPU with `PlainTracker`.
[[nodiscard]] Table measure_beads_on_cpu(const Device& device, Size size, int rounds);

/// Compares a `Recorder` with dd. Both write to the current folder, and their times include the
/// flush to disk.
[[nodiscard]] Table measure_recording(const Device& device, Size size, int rounds);

/// Compares the CPU time per frame with eight cameras and with one camera.
[[nodiscard]] Table measure_cameras(const Device& device, Size size, int rounds);

/// Compares eight cameras that share a model in batches with eight separate pipelines, and with the
/// bare model on such batches.
[[nodiscard]] Table measure_batches(const Device& device, const std::string& model, Size size,
                                    int rounds);

/// Compares the CPU time of an acquisition with a bare GenTL loop, for each model of camera that
/// the producers list. Each camera keeps its own size.
[[nodiscard]] Table measure_gentl(const Device& device, Size size, int rounds);

/// Compares `cugrab grab -o F.mp4` with gst-launch-1.0 and the same encoder, as whole processes.
[[nodiscard]] Table measure_video(const Device& device, Size size, int rounds);
/// Watches the memory of a process that serves RTSP on 127.0.0.1 for ten minutes.
[[nodiscard]] Table measure_rtsp(const Device& device, Size size, int rounds);

/// Compares the CPU time of `cugrabsrc ! fakesink` in gst-launch-1.0 with `cugrab grab -p none`.
[[nodiscard]] Table measure_plugin(const Device& device, Size size, int rounds);

/// Compares the two GigE receivers on a paced stream from another process, by the time from a
/// frame's last packet to its result and by their CPU time.
[[nodiscard]] Table measure_wire(const Device& device, Size size, int rounds);
/// Counts the frames that the direct receiver loses in a minute of 10 Gbit/s, from one camera and
/// from four.
[[nodiscard]] Table measure_wire_load(const Device& device, Size size, int rounds);

}  // namespace cugrab::app::benchmarks
