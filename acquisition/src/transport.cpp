#include "transport.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "aravis_versions.hpp"
#include "cugrab/error.hpp"
#include "cugrab/internal/limits.hpp"

namespace cugrab::detail {
namespace {

/// Written into a buffer as it is queued. Aravis can return one untouched, with its old status.
constexpr guint64 no_id = std::numeric_limits<guint64>::max();

/// The system's default holds a fraction of a frame, and a camera sends a frame in one burst.
void enlarge_socket_buffer(ArvStream* stream, std::size_t payload_bytes) {
  constexpr std::size_t mebibyte = std::size_t{1} << 20U;
  const auto size = static_cast<gint>(std::clamp(2 * payload_bytes, 4 * mebibyte, 512 * mebibyte));
  g_object_set(stream, "socket-buffer", ARV_GV_STREAM_SOCKET_BUFFER_FIXED, "socket-buffer-size",
               size, nullptr);
}

void require_whole_byte_rows(Size size, PixelFormat format) {
  if (size.width * bits_per_pixel(format) % 8 == 0) return;
  throw InputError(fmt::format(
      "a row of {} pixels in format {} does not end on a byte. Set Width to a multiple of 8.",
      size.width, to_string(format)));
}

}  // namespace

Transport::Transport(CameraState& camera, const PoolState& pool, std::function<void()> on_arrival)
    : camera_(camera), on_arrival_(std::move(on_arrival)) {
  CameraState::Control control(camera);
  const FlowSetInfo needs = control.flow_set_info();
  pool.require_fit(needs);
  require_whole_byte_rows(control.size(), control.format());

  // Aravis must be told the payload's exact size, however large the buffer is.
  payload_bytes_ = needs.flows.front().size_bytes;
  for (std::size_t index = 0; index < pool.size(); ++index) {
    void* memory = pool.flows(index).front().state().base();
    buffers_.emplace_back(
        arv_buffer_new_full(payload_bytes_, memory, GSIZE_TO_POINTER(index), nullptr));
  }

  stream_ = control.open_stream();
  if (ARV_IS_GV_STREAM(stream_.get()) != FALSE)
    enlarge_socket_buffer(stream_.get(), payload_bytes_);
  g_signal_connect(stream_.get(), "new-buffer", G_CALLBACK(new_buffer), this);
  arv_stream_set_emit_signals(stream_.get(), TRUE);
}

Transport::~Transport() {
  stop();
  arv_stream_set_emit_signals(stream_.get(), FALSE);
  CameraState::Control(camera_).close_stream(std::move(stream_));
}

void Transport::start() { CameraState::Control(camera_).start(); }

void Transport::stop() noexcept {
  if (std::exchange(running_, false)) CameraState::Control(camera_).stop();
}

void Transport::push(std::size_t index) noexcept {
  ArvBuffer* buffer = buffers_[index].get();
  arv_buffer_set_frame_id(buffer, no_id);
  arv_stream_push_buffer(stream_.get(), static_cast<ArvBuffer*>(g_object_ref(buffer)));
}

std::optional<Arrival> Transport::pop() {
  const Ref<ArvBuffer> buffer(arv_stream_try_pop_buffer(stream_.get()));
  if (!buffer) return std::nullopt;
  const Arrival arrival{GPOINTER_TO_SIZE(arv_buffer_get_user_data(buffer.get())),
                        inspect(buffer.get()), arv_buffer_get_frame_id(buffer.get()),
                        std::chrono::nanoseconds(arv_buffer_get_timestamp(buffer.get()))};
  if (Emulator* emulator = camera_.emulator()) emulator->throw_if_failed(arrival.id);
  return arrival;
}

void Transport::new_buffer(ArvStream* /*stream*/, gpointer self) {
  static_cast<Transport*>(self)->on_arrival_();
}

/// Everything here comes from the camera, and is checked before a kernel gets to rely on it.
std::optional<Layout> Transport::inspect(ArvBuffer* buffer) const {
  const ArvBufferPayloadType type = arv_buffer_get_payload_type(buffer);
  if (arv_buffer_get_status(buffer) != ARV_BUFFER_STATUS_SUCCESS ||
      arv_buffer_get_frame_id(buffer) == no_id ||
      (type != ARV_BUFFER_PAYLOAD_TYPE_IMAGE &&
       type != ARV_BUFFER_PAYLOAD_TYPE_EXTENDED_CHUNK_DATA)) {
    return std::nullopt;
  }
  const Size size{arv_buffer_get_image_width(buffer), arv_buffer_get_image_height(buffer)};
  const auto format = static_cast<PixelFormat>(arv_buffer_get_image_pixel_format(buffer));
  const int padding = row_padding_bytes(buffer);
  if (!is_valid_size(size.width, size.height) || bits_per_pixel(format) == 0 || padding < 0) {
    return std::nullopt;
  }

  const std::size_t row = row_bytes(size.width, format);
  const std::size_t pitch = row + static_cast<std::size_t>(padding);
  // A stream within the process loses no bytes, and does not count them.
  const std::size_t received = ARV_IS_FAKE_STREAM(stream_.get()) != FALSE
                                   ? payload_bytes_
                                   : std::min(received_bytes(buffer), payload_bytes_);
  if (pitch * static_cast<std::size_t>(size.height - 1) + row > received) return std::nullopt;
  return Layout{size, format, pitch};
}

}  // namespace cugrab::detail
