#include "scripted_device.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace cugrab::test {
namespace {

constexpr int failed = -1001;
constexpr int in_use = -1004;
constexpr int io_error = -1010;

std::string own_description(bool is_line_scan) {
  const auto node = [](const std::string& type, const std::string& name, const std::string& body) {
    return "<" + type + " Name=\"" + name + "\">" + body + "</" + type + ">";
  };
  const auto reg = [&](const std::string& name, int index, const char* port = "Device") {
    return node("IntReg", name + "Reg",
                "<Address>" + std::to_string(8 * index) +
                    "</Address><Length>8</Length><AccessMode>RW</AccessMode><pPort>" + port +
                    "</pPort><Cachable>NoCache</Cachable><Endianess>LittleEndian</Endianess>");
  };
  const auto entry = [&](const char* name, const std::string& value) {
    return node("EnumEntry", name, "<Value>" + value + "</Value>");
  };
  std::string root;
  std::string nodes;
  const auto add = [&](const char* type, const std::string& name, const std::string& body) {
    root += "<pFeature>" + name + "</pFeature>";
    nodes += node(type, name, body);
  };
  int next = 0;
  const auto add_register = [&](const char* type, const std::string& name,
                                const std::string& body) {
    add(type, name, body + "<pValue>" + name + "Reg</pValue>");
    nodes += reg(name, next++);
  };
  const std::string setting = "<Streamable>Yes</Streamable>";
  const std::string fixed = setting + "<pIsLocked>TLParamsLocked</pIsLocked>";
  const std::string one = "<CommandValue>1</CommandValue>";
  add_register("Integer", "Width", fixed);
  add_register("Integer", "Height", fixed);
  add_register("Enumeration", "PixelFormat",
               fixed + entry("Mono8", "0x01080001") + entry("Mono16", "0x01100007"));
  add_register("Integer", "AcquisitionFrameRate", setting);
  add_register("Command", "AcquisitionStart", one);
  add_register("Integer", "TLParamsLocked", "");
  add_register("Enumeration", "TriggerMode", setting + entry("Off", "0") + entry("On", "1"));
  add_register("Command", "TriggerSoftware", one);
  add_register("Boolean", "ChunkModeActive", fixed);
  add_register("Integer", "PayloadSize", "<ImposedAccessMode>RO</ImposedAccessMode>");
  add("Command", "AcquisitionStop",
      "<pValue>AcquisitionStartReg</pValue><CommandValue>0</CommandValue>");
  add("Enumeration", "TriggerSource", entry("Software", "0") + "<Value>0</Value>");
  add("Enumeration", "DeviceScanType",
      entry(is_line_scan ? "Linescan" : "Areascan", "0") + "<Value>0</Value>");
  add("Integer", "ChunkNumber", "<pValue>ChunkNumberReg</pValue>");
  add("StringReg", "DeviceVendorName",
      "<Address>0x10001</Address><Length>8</Length><AccessMode>RO</AccessMode><pPort>Device</"
      "pPort>");
  return R"(<RegisterDescription SchemaMajorVersion="1" SchemaMinorVersion="1">)" +
         node("Category", "Root", root) + nodes + reg("ChunkNumber", 0, "Chunk") +
         node("Port", "Device", "") + node("Port", "Chunk", "<ChunkID>C0DE0001</ChunkID>") +
         "</RegisterDescription>";
}

}  // namespace

ProducerState& producer_state() {
  static ProducerState state;
  return state;
}

ScriptedDevice::ScriptedDevice() : plug_(producer_state().plugs) {
  const ProducerScript& script = producer_state().script;
  description_ =
      script.description.empty() ? own_description(script.is_line_scan) : script.description;
  registers_ = {64, script.is_line_scan ? 1U : 16U, 0x01080001, 500};
  thread_ = std::thread([this] { run(); });
}

ScriptedDevice::~ScriptedDevice() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

bool ScriptedDevice::is_stale() const {
  return !producer_state().is_plugged_in || plug_ != producer_state().plugs;
}

ScriptedLayout ScriptedDevice::layout() {
  const std::lock_guard lock(mutex_);
  return present_layout();
}

ScriptedLayout ScriptedDevice::present_layout() const {
  const ProducerScript& script = producer_state().script;
  return {script.payload,
          registers_[width],
          script.is_line_scan ? 16 : registers_[height],
          static_cast<std::uint32_t>(registers_[format]),
          script.row_padding,
          registers_[chunk_mode] != 0};
}

int ScriptedDevice::read(std::uint64_t address, void* out, std::size_t size) {
  const std::lock_guard lock(mutex_);
  if (is_stale()) return io_error;
  const bool has_lines = producer_state().script.is_line_scan;
  registers_[payload_size] = has_lines ? registers_[width] : present_layout().total_bytes();
  if (address >= description_address) {
    if (address - description_address + size > description_.size()) return io_error;
    description_.copy(static_cast<char*>(out), size, address - description_address);
    return 0;
  }
  if (size != 8 || address / 8 >= count) return io_error;
  std::memcpy(out, &registers_[address / 8], size);
  return 0;
}

int ScriptedDevice::write(std::uint64_t address, const void* data, std::size_t size) {
  const std::lock_guard lock(mutex_);
  if (is_stale() || size != 8 || address / 8 >= count) return io_error;
  std::uint64_t value = 0;
  std::memcpy(&value, data, size);
  if (address / 8 <= rate && value == 0) return io_error;
  if (address / 8 == trigger && registers_[acquiring] != 0) send_frame();
  if (address / 8 == acquiring) sent_ = delivered_ = 0;
  registers_[address / 8] = value;
  changed_.notify_all();
  return 0;
}

int ScriptedDevice::announce(ScriptedBuffer buffer, void** handle) {
  const std::lock_guard lock(mutex_);
  const ProducerScript& script = producer_state().script;
  const std::vector<std::size_t> needed = present_layout().segment_sizes();
  if (script.refuses_memory || buffer.sizes.size() != needed.size()) return failed;
  for (std::size_t i = 0; i < needed.size(); ++i) {
    const auto address = reinterpret_cast<std::uintptr_t>(buffer.segments[i]);
    if (buffer.sizes[i] < needed[i] || address % script.alignment != 0) return failed;
  }
  *handle = &announced_.emplace_back(std::move(buffer));
  queued_.reserve(announced_.size());
  filled_.reserve(announced_.size() + 1);
  ++producer_state().announced_buffers;
  return 0;
}

int ScriptedDevice::revoke(const ScriptedBuffer* buffer) {
  const std::lock_guard lock(mutex_);
  if (buffer->is_queued || is_streaming_) return in_use;
  announced_.remove_if([&](const ScriptedBuffer& other) { return &other == buffer; });
  --producer_state().announced_buffers;
  return 0;
}

int ScriptedDevice::queue(ScriptedBuffer* buffer) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(buffer->is_queued, true)) return in_use;
  queued_.push_back(buffer);
  return 0;
}

void ScriptedDevice::discard_all() {
  const std::lock_guard lock(mutex_);
  queued_.clear();
  filled_.clear();
  for (ScriptedBuffer& buffer : announced_) buffer.is_queued = false;
}

int ScriptedDevice::start() {
  const std::lock_guard lock(mutex_);
  if (announced_.size() < producer_state().script.fewest_buffers) return failed;
  producer_state().underruns = 0;
  return std::exchange(is_streaming_, true) ? in_use : 0;
}

int ScriptedDevice::stop() {
  const std::lock_guard lock(mutex_);
  return std::exchange(is_streaming_, false) ? 0 : in_use;
}

int ScriptedDevice::wait(ScriptedBuffer** filled, std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, limit, [&] { return is_interrupted_ || !filled_.empty(); });
  if (std::exchange(is_interrupted_, false)) return -1012;
  if (is_stale()) return io_error;
  if (filled_.empty()) return -1011;
  *filled = filled_.front();
  filled_.erase(filled_.begin());
  if (*filled == nullptr) return failed;
  (*filled)->is_queued = false;
  return 0;
}

void ScriptedDevice::interrupt() {
  const std::lock_guard lock(mutex_);
  is_interrupted_ = true;
  changed_.notify_all();
}

void ScriptedDevice::run() {
  std::unique_lock lock(mutex_);
  const auto runs_freely = [&] { return registers_[acquiring] != 0 && registers_[triggered] == 0; };
  while (!is_closing_) {
    changed_.wait(lock, [&] { return is_closing_ || runs_freely(); });
    const std::chrono::microseconds period(1'000'000 / registers_[rate]);
    if (!changed_.wait_for(lock, period, [&] { return is_closing_ || !runs_freely(); }))
      send_frame();
  }
}

void ScriptedDevice::send_frame() {
  const ProducerScript& script = producer_state().script;
  const std::uint64_t number = script.first_id + sent_++;
  const ScriptedFault fault = sent_ == 3 ? script.fault : ScriptedFault::none;
  if (!is_streaming_ || is_stale() || fault == ScriptedFault::dropped) return;
  if (queued_.empty()) {
    ++producer_state().underruns;
    return;
  }
  ScriptedBuffer& buffer = *queued_.front();
  queued_.erase(queued_.begin());
  buffer.layout = present_layout();
  buffer.number = number;
  buffer.fault = fault;
  buffer.id = (script.ids == ScriptedIds::counting ? number : ++delivered_) & script.id_mask;
  if (script.ids == ScriptedIds::always_zero || fault == ScriptedFault::incomplete_without_id) {
    buffer.id = 0;
  }
  buffer.layout.write(buffer.segments, number, fault);
  filled_.push_back(fault == ScriptedFault::stream_error ? nullptr : &buffer);
  if (fault == ScriptedFault::announced_twice) filled_.push_back(&buffer);
  changed_.notify_all();
}

}  // namespace cugrab::test
