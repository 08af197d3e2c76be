#include "data_stream.hpp"

#include <algorithm>
#include <utility>

#include "cugrab/internal/first_failure.hpp"

namespace cugrab::detail::gentl {

DataStream::DataStream(const DeviceConnection& camera) : camera_(camera) {
  const std::string id = get_text(api().stream_id, camera.device(), 0U);
  camera.require(api().open_stream(camera.device(), id.c_str(), &stream_), "open a data stream");
}

DataStream::~DataStream() { api().close_stream(stream_); }

std::vector<std::size_t> DataStream::flow_sizes() const {
  std::uint32_t count = 0;
  if (api().announce_flows.address == nullptr || api().count_flows(stream_, &count) != Status::ok) {
    return {};
  }
  std::vector<std::size_t> sizes;
  for (std::uint32_t flow = 0; flow < count; ++flow) {
    const auto size = ask_number(api().flow_info, stream_, flow, FlowInfo::size);
    if (!size) return {};
    sizes.push_back(std::max<std::size_t>(*size, 1));  // A pool has no empty buffers.
  }
  return sizes;
}

std::optional<std::size_t> DataStream::payload_size() const {
  const auto defines =
      ask_number<std::uint8_t>(api().stream_info, stream_, StreamInfo::defines_payload_size);
  const std::size_t size = defines.value_or(0) != 0 ? ask(StreamInfo::payload_size).value_or(0) : 0;
  return size > 0 ? std::optional(size) : std::nullopt;
}

std::size_t DataStream::alignment() const {
  return std::max<std::size_t>(ask(StreamInfo::alignment).value_or(1), 1);
}

std::size_t DataStream::fewest_buffers() const {
  return ask(StreamInfo::fewest_buffers).value_or(1);
}

void DataStream::start() {
  if (const std::exception_ptr earlier = failure()) std::rethrow_exception(earlier);
  camera_.require(api().start_stream(stream_, 0, UINT64_MAX), "start its stream");
  is_started_ = true;
  const std::optional<std::uint64_t> earlier = ask(StreamInfo::underruns);
  underruns_at_start_ = earlier.value_or(0);
  counts_underruns_ = earlier.has_value();
}

void DataStream::stop() noexcept {
  if (!std::exchange(is_started_, false)) return;
  counts_underruns_ = false;
  if (api().stop_stream(stream_, stop_at_once) != Status::ok) api().stop_stream(stream_, 0);
}

std::optional<std::uint64_t> DataStream::underruns() const noexcept {
  const auto all = counts_underruns_ ? ask(StreamInfo::underruns) : std::nullopt;
  return all ? std::optional(*all - std::min(*all, underruns_at_start_)) : std::nullopt;
}

void DataStream::note_failure(Status status, const char* action) noexcept {
  const std::lock_guard lock(mutex_);
  if (!failure_) failure_ = failure_of([&] { camera_.require(status, action); });
}

void DataStream::forget_failure() noexcept {
  const std::lock_guard lock(mutex_);
  failure_ = nullptr;
}

std::exception_ptr DataStream::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

std::optional<std::uint64_t> DataStream::ask(StreamInfo what) const noexcept {
  return ask_number(api().stream_info, stream_, what);
}

}  // namespace cugrab::detail::gentl
