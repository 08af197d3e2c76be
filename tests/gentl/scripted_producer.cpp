// This is the C interface of the tests' own GenTL producer. It states the standard's numbers again,
// so that a wrong number in the library cannot go unnoticed.

#include <cstring>
#include <memory>
#include <optional>
#include <sstream>
#include <string_view>

#include "scripted_device.hpp"

namespace cugrab::test {
namespace {

using Fault = ScriptedFault;
using Payload = ScriptedPayload;
using std::int32_t;
using std::size_t;
using std::uint32_t;
using std::uint64_t;

constexpr int not_implemented = -1003;

const ProducerScript& script() { return producer_state().script; }
ScriptedDevice& device(void* handle) { return *static_cast<ScriptedDevice*>(handle); }
ScriptedBuffer& buffer(void* handle) { return *static_cast<ScriptedBuffer*>(handle); }

std::unique_ptr<ScriptedDevice>& open_device() {
  static std::unique_ptr<ScriptedDevice> open;
  return open;
}

int open_handle(void* value, void** handle) {
  ++producer_state().open_handles;
  *handle = value;
  return 0;
}

int close_handle() {
  --producer_state().open_handles;
  return 0;
}

template <class Value>
int answer(Value value, void* out, size_t* size) {
  if (*size < sizeof value) return -1016;
  std::memcpy(out, &value, *size = sizeof value);
  return 0;
}

int answer_text(const std::string& text, void* out, size_t* size) {
  if (*size <= text.size()) return -1016;
  std::memcpy(out, text.c_str(), *size = text.size() + 1);
  return 0;
}

int answer_device_info(int32_t command, void* out, size_t* size) {
  switch (command) {
    case 1: return answer_text("cugrab", out, size);
    case 2: return answer_text("Scripted", out, size);
    case 3: return answer_text(script().link, out, size);
    case 6: return answer_text("left", out, size);
    case 7: return answer_text("4711", out, size);
    case 9: return answer(uint64_t{125'000'000}, out, size);
    default: return not_implemented;
  }
}

int answer_url(void* port, void* out, size_t* size) {
  std::ostringstream url;
  url << script().local_url_start << std::hex << ScriptedDevice::description_address << ';'
      << device(port).description().size() << "?SchemaVersion=1.1.0";
  return answer_text(script().url.empty() ? url.str() : script().url, out, size);
}

size_t payload_type(const ScriptedLayout& layout) {
  if (layout.is_gendc()) return 11;
  if (layout.payload == Payload::parts) return 10;
  return layout.payload == Payload::image_as_chunk ? 4 : 1;
}

std::optional<bool> buffer_flag(const ScriptedBuffer& frame, int32_t command) {
  switch (command) {
    case 7: return frame.fault == Fault::incomplete || frame.fault == Fault::incomplete_without_id;
    case 17: return frame.layout.payload != Payload::image_as_chunk;
    case 29: return frame.fault == Fault::too_large;
    case 30: return frame.layout.has_chunk;
    default: return std::nullopt;
  }
}

std::optional<uint64_t> buffer_number(const ScriptedBuffer& frame, int32_t command) {
  const ScriptedLayout& layout = frame.layout;
  switch (command) {
    case 3: return frame.number * 125;
    case 9: return frame.fault == Fault::short_payload ? 100 : layout.total_bytes();
    case 10: return layout.width * (frame.fault == Fault::oversize_image ? 2 : 1);
    case 11: return script().is_line_scan ? 0 : layout.height;
    case 14: return layout.row_padding;
    case 16: return frame.id;
    case 18: return frame.fault == Fault::image_outside ? UINT64_MAX - 7 : 0;
    case 19: return payload_type(layout);
    case 20: return layout.format;
    case 21: return 4;
    case 22: return layout.height / (frame.fault == Fault::missing_rows ? 2 : 1);
    case 26: return script().is_big_endian ? 2 : 1;
    case 28: return frame.number * 1000;
    default: return std::nullopt;
  }
}

std::optional<uint64_t> part_number(const ScriptedBuffer& frame, bool is_image, int32_t command) {
  const ScriptedLayout& layout = frame.layout;
  const auto start = reinterpret_cast<std::uintptr_t>(frame.segments.front());
  switch (command) {
    case 0:
      if (frame.fault == Fault::image_outside) return start - 64;
      return start + (is_image ? 0 : layout.confidence_offset());
    case 1: return is_image ? layout.image_bytes() : layout.width * layout.height;
    case 2: return is_image ? 1 : 9;
    case 3: return is_image ? layout.format : 0x01080001;
    case 5: return buffer_number(frame, 10);
    case 6: return layout.height;
    case 9: return is_image ? layout.row_padding : 0;
    default: return std::nullopt;
  }
}

struct ChunkEntry {
  uint64_t id;
  std::ptrdiff_t offset;
  size_t size;
};

}  // namespace

// The standard names these functions, and their parameters that the producer does not use.
// NOLINTBEGIN(readability-identifier-naming, readability-named-parameter)
extern "C" {

ProducerState* cugrab_producer_state() { return &producer_state(); }

int GCInitLib() { return producer_state().is_initialized.exchange(true) ? -1004 : 0; }
int GCCloseLib() { return producer_state().is_initialized.exchange(false) ? 0 : -1002; }

int GCGetInfo(int32_t command, int32_t*, void* out, size_t* size) {
  return command == 1 ? answer_text(script().vendor, out, size) : not_implemented;
}

int GCGetLastError(int32_t* code, char* out, size_t* size) {
  *code = -1001;
  return answer_text("the script says so", out, size);
}

int TLOpen(void** system) { return open_handle(&producer_state(), system); }
int TLClose(void*) { return close_handle(); }
int TLUpdateInterfaceList(void*, std::uint8_t*, uint64_t) { return 0; }

int TLGetNumInterfaces(void*, uint32_t* count) {
  *count = script().has_interface_in_use ? 2 : 1;
  return 0;
}

int TLGetInterfaceID(void*, uint32_t index, char* out, size_t* size) {
  return answer_text(script().has_interface_in_use && index == 0 ? "busy" : "board", out, size);
}

int TLOpenInterface(void* system, const char* id, void** interface) {
  return id == std::string_view("busy") ? -1004 : open_handle(system, interface);
}

int IFClose(void*) { return close_handle(); }
int IFUpdateDeviceList(void*, std::uint8_t*, uint64_t) { return 0; }

int IFGetNumDevices(void*, uint32_t* count) {
  *count = producer_state().is_plugged_in ? 1 : 0;
  return 0;
}

// As on a USB bus, the camera gets a new id each time that it is plugged in.
int IFGetDeviceID(void*, uint32_t, char* out, size_t* size) {
  return answer_text("port" + std::to_string(producer_state().plugs), out, size);
}

int IFGetDeviceInfo(void*, const char*, int32_t command, int32_t*, void* out, size_t* size) {
  return answer_device_info(command, out, size);
}

int IFOpenDevice(void*, const char*, int32_t access, void** handle) {
  if (open_device()) return -1004;
  if (access != 3) return not_implemented;
  open_device() = std::make_unique<ScriptedDevice>();
  return open_handle(open_device().get(), handle);
}

int DevClose(void*) {
  open_device().reset();
  return close_handle();
}

int DevGetInfo(void*, int32_t command, int32_t*, void* out, size_t* size) {
  return answer_device_info(command, out, size);
}

int DevGetPort(void* handle, void** port) {
  *port = handle;
  return 0;
}

int GCGetPortURL(void* port, char* out, size_t* size) { return answer_url(port, out, size); }

int GCGetPortURLInfo(void* port, uint32_t, int32_t command, int32_t*, void* out, size_t* size) {
  return command != 0 || script().has_only_old_url_call ? -1009 : answer_url(port, out, size);
}

int GCReadPort(void* port, uint64_t address, void* out, const size_t* size) {
  return device(port).read(address, out, *size);
}

int GCWritePort(void* port, uint64_t address, const void* data, const size_t* size) {
  return device(port).write(address, data, *size);
}

int DevGetDataStreamID(void*, uint32_t, char* out, size_t* size) {
  return answer_text("stream", out, size);
}

int DevOpenDataStream(void* handle, const char*, void** stream) {
  return open_handle(handle, stream);
}
int DSClose(void*) { return close_handle(); }

int DSGetInfo(void* stream, int32_t command, int32_t*, void* out, size_t* size) {
  switch (command) {
    case 2: return answer(producer_state().underruns.load(), out, size);
    case 7: return answer(device(stream).layout().total_bytes(), out, size);
    case 9: return answer(script().is_line_scan, out, size);
    case 12: return answer(script().fewest_buffers, out, size);
    case 13: return answer(script().alignment, out, size);
    default: return not_implemented;
  }
}

int DSGetNumFlows(void*, uint32_t* count) {
  *count = 3;
  return script().payload == Payload::gendc_in_flows ? 0 : -1008;
}

int DSGetFlowInfo(void* stream, uint32_t flow, int32_t, int32_t*, void* out, size_t* size) {
  return answer(device(stream).layout().segment_sizes()[flow], out, size);
}

int DSAnnounceCompositeBuffer(void* stream, size_t count, void** segments, const size_t* sizes,
                              void*, void** handle) {
  ScriptedBuffer announced{{}, {sizes, sizes + count}};
  for (size_t i = 0; i < count; ++i) {
    announced.segments.push_back(static_cast<std::uint8_t*>(segments[i]));
  }
  return device(stream).announce(announced, handle);
}

int DSAnnounceBuffer(void* stream, void* memory, size_t size, void*, void** handle) {
  return device(stream).announce({{static_cast<std::uint8_t*>(memory)}, {size}}, handle);
}

int DSRevokeBuffer(void* stream, void* handle, void**, void**) {
  return device(stream).revoke(&buffer(handle));
}

int DSQueueBuffer(void* stream, void* handle) { return device(stream).queue(&buffer(handle)); }
int DSStartAcquisition(void* stream, int32_t, uint64_t) { return device(stream).start(); }
int DSStopAcquisition(void* stream, int32_t) { return device(stream).stop(); }

int DSFlushQueue(void* stream, int32_t operation) {
  if (operation == 4) device(stream).discard_all();
  return 0;
}

int GCRegisterEvent(void* stream, int32_t type, void** event) {
  return type == 1 ? open_handle(stream, event) : not_implemented;
}

int GCUnregisterEvent(void*, int32_t) { return close_handle(); }

int EventGetData(void* event, void* out, size_t*, uint64_t timeout_ms) {
  return device(event).wait(static_cast<ScriptedBuffer**>(out),
                            std::chrono::milliseconds(timeout_ms));
}

int EventKill(void* event) {
  device(event).interrupt();
  return 0;
}

int DSGetBufferInfo(void*, void* handle, int32_t command, int32_t*, void* out, size_t* size) {
  if (script().refused_commands.count(command) != 0) return script().refusal;
  if (const auto flag = buffer_flag(buffer(handle), command)) return answer(*flag, out, size);
  const auto number = buffer_number(buffer(handle), command);
  return number ? answer(*number, out, size) : not_implemented;
}

int DSGetNumBufferParts(void*, void*, uint32_t* count) {
  *count = 2;
  return 0;
}

int DSGetBufferPartInfo(void*, void* handle, uint32_t part, int32_t command, int32_t*, void* out,
                        size_t* size) {
  const auto number = part_number(buffer(handle), part == 0, command);
  return number ? answer(*number, out, size) : not_implemented;
}

int DSGetBufferSegmentInfo(void*, void* handle, uint32_t segment, int32_t command, int32_t*,
                           void* out, size_t* size) {
  const ScriptedBuffer& frame = buffer(handle);
  if (command != 3) return not_implemented;
  const bool is_short = frame.fault == Fault::short_payload && segment == 1;
  return answer(is_short ? 100 : frame.sizes[segment], out, size);
}

int DSGetBufferChunkData(void*, void* handle, void* out, size_t* count) {
  if (!script().lists_chunks) return not_implemented;
  const ScriptedBuffer& frame = buffer(handle);
  const size_t offset =
      frame.fault == Fault::chunk_outside ? frame.sizes.front() - 1 : frame.layout.chunk_offset();
  auto* entries = static_cast<ChunkEntry*>(out);
  *count = 0;
  if (frame.layout.payload == Payload::image_as_chunk) {
    entries[(*count)++] = {1, 0, frame.layout.image_bytes()};
  }
  if (frame.layout.has_chunk) {
    entries[(*count)++] = {scripted_chunk_id, static_cast<std::ptrdiff_t>(offset),
                           ScriptedLayout::chunk_bytes};
  }
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming, readability-named-parameter)

}  // namespace cugrab::test
