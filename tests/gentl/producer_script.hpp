#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>

namespace cugrab::test {

enum class ScriptedPayload { image, image_as_chunk, parts, gendc_in_flows, gendc_in_one_buffer };
enum class ScriptedIds { counting, only_delivered, always_zero };
enum class ScriptedFault {
  none,
  incomplete,
  incomplete_without_id,
  too_large,
  short_payload,
  missing_rows,
  oversize_image,
  image_outside,
  chunk_outside,
  bad_descriptor,
  dropped,
  announced_twice,
  stream_error,
};

/// Says how the tests' own GenTL producer behaves. A test changes the plain members only while no
/// camera is streaming.
struct ProducerScript {
  std::string vendor = "cugrab";
  std::string link = "CXP";
  /// If this is empty, the URL points to `description` in the camera's registers.
  std::string url;
  std::string local_url_start = "local:camera.xml;";
  std::string description;  ///< If this is empty, the camera has its own.
  bool has_only_old_url_call = false;
  bool has_interface_in_use = false;
  bool refuses_memory = false;

  /// `DSGetBufferInfo` answers these commands with `refusal`.
  std::set<std::int32_t> refused_commands;
  std::int32_t refusal = -1003;
  bool lists_chunks = true;
  bool is_line_scan = false;  ///< The camera's Height is 1, and the producer gathers 16 lines.
  bool is_big_endian = false;
  std::size_t alignment = 1;
  std::size_t fewest_buffers = 1;
  std::size_t row_padding = 0;

  ScriptedPayload payload = ScriptedPayload::image;
  ScriptedIds ids = ScriptedIds::counting;
  std::uint64_t first_id = 1;
  std::uint64_t id_mask = UINT64_MAX;
  ScriptedFault fault = ScriptedFault::none;  ///< It hits the third frame of each run.
};

/// Lets a test act on the producer, and see what it holds, while it runs.
struct ProducerState {
  ProducerScript script;
  std::atomic<bool> is_plugged_in{true};
  std::atomic<int> plugs{0};  ///< Raising this makes the handles of open cameras stale.
  std::atomic<bool> is_initialized{false};
  std::atomic<int> open_handles{0};
  std::atomic<int> announced_buffers{0};
  std::atomic<std::uint64_t> underruns{0};
};

constexpr std::uint32_t scripted_chunk_id = 0xC0DE0001;

}  // namespace cugrab::test
