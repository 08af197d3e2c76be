#include "transport.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <utility>

#include "emulation/virtual_camera.hpp"
#include "links/budget.hpp"

namespace cugrab::detail {
namespace {

void run_command(const Connection& connection, const char* command, const char* action) {
  Failure failure;
  arv_device_execute_command(connection.device(), command, failure.out());
  check(failure, action);
}

}  // namespace

bool make_realtime(std::thread::native_handle_type thread) noexcept {
  const sched_param low{10};  // Below the kernel's interrupt threads, which bring the packets.
  return pthread_setschedparam(thread, SCHED_RR, &low) == 0;
}

Transport::Transport(CameraState& camera, PoolState& pool, const AcquisitionOptions& options,
                     std::function<void()> on_arrival)
    : camera_(camera),
      pool_(pool),
      on_arrival_(std::move(on_arrival)),
      wants_realtime_(options.realtime) {
  camera.use([&](const std::shared_ptr<Connection>& connection, const SettingsKeeper& settings) {
    connection_ = connection;
    open(options, settings);
  });
}

void Transport::open(const AcquisitionOptions& options, const SettingsKeeper& settings) {
  promise_ = {connection_->flow_set_info(), connection_->size(), connection_->format()};
  pool_.require_fit(promise_.needs);
  chunk_reader_ = camera_.chunk_reader();
  warnings_ = judge_links({link_use(camera_.info(), *connection_)}, KernelLimits::read());
  if (VirtualCamera* emulator = camera_.emulator()) emulator->warm_up();

  // Another program may have left the camera in single-frame mode. Some have no such feature.
  if (!settings.was_chosen("AcquisitionMode")) {
    unless_refused([&] { connection_->features().at("AcquisitionMode").set("Continuous"); });
  }

  // Aravis must be told the payload's exact size, however large the buffer is.
  const std::size_t payload_bytes = promise_.needs.flows.front().size_bytes;
  for (std::size_t index = 0; index < pool_.size(); ++index) {
    const auto wrap = [&] {
      return Ref<ArvBuffer>(arv_buffer_new_full(payload_bytes,
                                                pool_.flows(index).front().state().base(),
                                                GSIZE_TO_POINTER(index), nullptr));
    };
    wrappers_.push_back({wrap(), wrap()});
  }

  std::vector<std::string> remarks;
  channel_ = connection_->open_channel(
      {pool_, options, payload_bytes, settings.was_chosen("GevSCPSPacketSize"), remarks});
  for (const std::string& remark : remarks) {
    warnings_.push_back(fmt::format("camera '{}': {}", camera_.info().id, remark));
  }
  g_signal_connect(channel_->stream(), "new-buffer", G_CALLBACK(new_buffer), this);
  arv_stream_set_emit_signals(channel_->stream(), TRUE);
  lock_parameters(true);
}

Transport::~Transport() {
  stop();
  arv_stream_set_emit_signals(channel_->stream(), FALSE);
  const auto lock = camera_.lock();
  lock_parameters(false);
  channel_.reset();
}

/// GenICam's way to say that a stream is open, which Aravis leaves to its caller.
void Transport::lock_parameters(bool locked) const noexcept {
  if (connection_->is_lost()) return;
  arv_device_set_integer_feature_value(connection_->device(), "TLParamsLocked", locked ? 1 : 0,
                                       nullptr);
}

void Transport::start() {
  running_ = true;
  camera_.use([](const auto& link, auto&) { run_command(*link, "AcquisitionStart", "start"); });
}

void Transport::stop() noexcept {
  if (!std::exchange(running_, false)) return;
  try {
    camera_.use([](const auto& link, auto&) { run_command(*link, "AcquisitionStop", "stop"); });
  } catch (const std::exception&) {
    return;  // It has gone or has stopped already, and closing the stream protects the pool.
  }
}

void Transport::push(std::size_t index) noexcept {
  Wrappers& wrappers = wrappers_[index];
  ArvBuffer* buffer = wrappers.next.get();
  std::swap(wrappers.next, wrappers.previous);
  arv_buffer_set_frame_id(buffer, no_frame_id);
  channel_->will_queue(index);
  arv_stream_push_buffer(channel_->stream(), static_cast<ArvBuffer*>(g_object_ref(buffer)));
}

std::optional<Arrival> Transport::pop() noexcept {
  const Ref<ArvBuffer> buffer(arv_stream_try_pop_buffer(channel_->stream()));
  if (!buffer) return std::nullopt;
  const std::size_t index = flow_set_of(buffer.get());
  const Claim claim = channel_->claim(buffer.get());
  Contents& contents = pool_.contents(index);
  contents.chunk_reader = chunk_reader_;
  return Arrival{index, verify(claim, promise_, pool_.flows(index), contents), claim.id, claim.time,
                 claim.original};
}

void Transport::new_buffer(ArvStream* /*stream*/, gpointer self) {
  auto& transport = *static_cast<Transport*>(self);
  // A stream callback would come sooner, but can crash Aravis 0.8.29 to 0.8.33.
  if (std::exchange(transport.wants_realtime_, false)) make_realtime(pthread_self());
  transport.on_arrival_();
}

}  // namespace cugrab::detail
