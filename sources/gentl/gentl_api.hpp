#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

// These declarations describe the part of GenTL 1.6 that cugrab calls. GenTL is the C interface of
// a producer, which is a maker's driver in a library named *.cti.
namespace cugrab::detail::gentl {

using Handle = void*;

enum class Status : std::int32_t {
  ok = 0,
  error = -1001,
  not_implemented = -1003,
  in_use = -1004,
  denied = -1005,
  no_data = -1008,
  invalid_parameter = -1009,
  io = -1010,
  timeout = -1011,
  aborted = -1012,
  not_available = -1014,
  too_small = -1016,
};

enum class SystemInfo : std::int32_t { vendor = 1, model = 2, version = 3 };

enum class DeviceInfo : std::int32_t {
  vendor = 1,
  model = 2,
  transport = 3,
  access_status = 5,
  user_name = 6,
  serial = 7,
  tick_rate = 9,
};

enum class AccessStatus : std::int32_t { free = 1, read_only = 2, none = 3, busy = 4 };
enum class Access : std::int32_t { control = 3, exclusive = 4 };

enum class StreamInfo : std::int32_t {
  underruns = 2,
  payload_size = 7,
  defines_payload_size = 9,
  fewest_buffers = 12,
  alignment = 13,
};

enum class BufferInfo : std::int32_t {
  ticks = 3,
  is_incomplete = 7,
  filled = 9,
  width = 10,
  height = 11,
  row_padding = 14,
  frame_id = 16,
  has_image = 17,
  image_offset = 18,
  payload_type = 19,
  format = 20,
  format_namespace = 21,
  delivered_rows = 22,
  byte_order = 26,
  nanoseconds = 28,
  is_too_large = 29,
  has_chunks = 30,
};

enum class PartInfo : std::int32_t {
  base = 0,
  size = 1,
  type = 2,
  format = 3,
  width = 5,
  height = 6,
  row_padding = 9,
  delivered_rows = 11,
};

enum class SegmentInfo : std::int32_t { is_incomplete = 2, filled = 3 };
enum class FlowInfo : std::int32_t { size = 0 };
enum class UrlInfo : std::int32_t { url = 0 };

enum class PayloadType : std::uint64_t {
  unknown = 0,
  image = 1,
  chunks = 4,
  chunks_only = 8,
  parts = 10,
  gendc = 11,
};

constexpr std::int32_t new_buffer_event = 1;
constexpr std::int32_t stop_at_once = 1;
constexpr std::int32_t discard_all_buffers = 4;
constexpr std::uint64_t big_endian_pixels = 2;

struct NewBuffer {
  Handle buffer = nullptr;
  void* user = nullptr;
};

struct ListedChunk {
  std::uint64_t id = 0;
  std::ptrdiff_t offset = 0;
  std::size_t size = 0;
};

/// An info function ends in a command, and in the type, the value and the size of the answer.
template <class Command, class... Subject>
using InfoFunction = Status(Subject..., Command, std::int32_t*, void*, std::size_t*);

/// Holds one of a producer's functions. Calling one that it lacks gives `not_implemented`.
template <class Signature>
struct Function;

template <class... Parameters>
struct Function<Status(Parameters...)> {
  const char* name = nullptr;
  Status (*address)(Parameters...) = nullptr;

  Status operator()(Parameters... arguments) const {
    return address != nullptr ? address(arguments...) : Status::not_implemented;
  }
};

struct Api {
  using Text = const char*;
  using Index = std::uint32_t;
  using Milliseconds = std::uint64_t;

  Function<Status()> init{"GCInitLib"};
  Function<Status()> close{"GCCloseLib"};
  Function<InfoFunction<SystemInfo>> system_info{"GCGetInfo"};
  Function<Status(Status*, char*, std::size_t*)> last_error{"GCGetLastError"};

  Function<Status(Handle*)> open_system{"TLOpen"};
  Function<Status(Handle)> close_system{"TLClose"};
  Function<Status(Handle, std::uint8_t*, Milliseconds)> find_interfaces{"TLUpdateInterfaceList"};
  Function<Status(Handle, Index*)> count_interfaces{"TLGetNumInterfaces"};
  Function<Status(Handle, Index, char*, std::size_t*)> interface_id{"TLGetInterfaceID"};
  Function<Status(Handle, Text, Handle*)> open_interface{"TLOpenInterface"};
  Function<Status(Handle)> close_interface{"IFClose"};

  Function<Status(Handle, std::uint8_t*, Milliseconds)> find_devices{"IFUpdateDeviceList"};
  Function<Status(Handle, Index*)> count_devices{"IFGetNumDevices"};
  Function<Status(Handle, Index, char*, std::size_t*)> device_id{"IFGetDeviceID"};
  Function<InfoFunction<DeviceInfo, Handle, Text>> listed_device_info{"IFGetDeviceInfo"};
  Function<Status(Handle, Text, Access, Handle*)> open_device{"IFOpenDevice"};
  Function<InfoFunction<DeviceInfo, Handle>> device_info{"DevGetInfo"};
  Function<Status(Handle)> close_device{"DevClose"};

  Function<Status(Handle, Handle*)> camera_port{"DevGetPort"};
  Function<Status(Handle, std::uint64_t, void*, std::size_t*)> read_port{"GCReadPort"};
  Function<Status(Handle, std::uint64_t, const void*, std::size_t*)> write_port{"GCWritePort"};
  Function<Status(Handle, Index*)> count_urls{"GCGetNumPortURLs"};
  Function<InfoFunction<UrlInfo, Handle, Index>> url_info{"GCGetPortURLInfo"};
  Function<Status(Handle, char*, std::size_t*)> first_url{"GCGetPortURL"};

  Function<Status(Handle, Index, char*, std::size_t*)> stream_id{"DevGetDataStreamID"};
  Function<Status(Handle, Text, Handle*)> open_stream{"DevOpenDataStream"};
  Function<InfoFunction<StreamInfo, Handle>> stream_info{"DSGetInfo"};
  Function<Status(Handle, Index*)> count_flows{"DSGetNumFlows"};
  Function<InfoFunction<FlowInfo, Handle, Index>> flow_info{"DSGetFlowInfo"};
  Function<Status(Handle, std::int32_t, std::uint64_t)> start_stream{"DSStartAcquisition"};
  Function<Status(Handle, std::int32_t)> stop_stream{"DSStopAcquisition"};
  Function<Status(Handle, std::int32_t)> flush_stream{"DSFlushQueue"};
  Function<Status(Handle)> close_stream{"DSClose"};

  Function<Status(Handle, void*, std::size_t, void*, Handle*)> announce{"DSAnnounceBuffer"};
  Function<Status(Handle, std::size_t, void**, std::size_t*, void*, Handle*)> announce_flows{
      "DSAnnounceCompositeBuffer"};
  Function<Status(Handle, Handle)> queue{"DSQueueBuffer"};
  Function<Status(Handle, Handle, void**, void**)> revoke{"DSRevokeBuffer"};
  Function<InfoFunction<BufferInfo, Handle, Handle>> buffer_info{"DSGetBufferInfo"};
  Function<Status(Handle, Handle, Index*)> count_parts{"DSGetNumBufferParts"};
  Function<InfoFunction<PartInfo, Handle, Handle, Index>> part_info{"DSGetBufferPartInfo"};
  Function<InfoFunction<SegmentInfo, Handle, Handle, Index>> segment_info{"DSGetBufferSegmentInfo"};
  Function<Status(Handle, Handle, ListedChunk*, std::size_t*)> list_chunks{"DSGetBufferChunkData"};

  Function<Status(Handle, std::int32_t, Handle*)> register_event{"GCRegisterEvent"};
  Function<Status(Handle, std::int32_t)> unregister_event{"GCUnregisterEvent"};
  Function<Status(Handle, void*, std::size_t*, Milliseconds)> wait_for_event{"EventGetData"};
  Function<Status(Handle)> interrupt_wait{"EventKill"};
};

// Makers leave out commands and answer with any error, so every answer below is optional.

/// Asks an info function for a number, a pointer or a truth value of the type `Value`.
template <class Value = std::uint64_t, class Call, class... Arguments>
[[nodiscard]] std::optional<std::uint64_t> ask_number(const Call& call, Arguments... arguments) {
  std::int32_t type = 0;
  std::uint64_t value = 0;
  std::size_t size = sizeof(Value);
  Status status = call(arguments..., &type, &value, &size);
  if (status == Status::too_small) status = call(arguments..., &type, &value, &(size = 8));
  return status == Status::ok ? std::optional(value) : std::nullopt;
}

/// Calls a function that ends in a text and its size. The result is empty if the call fails.
template <class Call, class... Arguments>
[[nodiscard]] std::string get_text(const Call& call, Arguments... arguments) {
  // Some producers fail when they are asked for the size first.
  std::array<char, 4096> text{};
  std::size_t size = text.size() - 1;
  return call(arguments..., text.data(), &size) == Status::ok ? text.data() : "";
}

/// Asks an info function for a text.
template <class Call, class... Arguments>
[[nodiscard]] std::string ask_text(const Call& call, Arguments... arguments) {
  std::int32_t type = 0;
  return get_text(call, arguments..., &type);
}

}  // namespace cugrab::detail::gentl
