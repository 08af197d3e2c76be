#include "checked_receiver.hpp"

#include <pthread.h>

#include <utility>

namespace cugrab::detail {

bool make_realtime(std::thread::native_handle_type thread) noexcept {
  // This priority is below that of the kernel's interrupt threads, which bring the packets.
  const sched_param low{10};
  return pthread_setschedparam(thread, SCHED_RR, &low) == 0;
}

CheckedReceiver::CheckedReceiver(CameraState& camera, PoolState& pool,
                                 const AcquisitionOptions& options, ArrivalListener& listener)
    : camera_(camera), pool_(pool), listener_(listener), wants_realtime_(options.realtime) {
  camera.use([&](const std::shared_ptr<Source>& source, const SettingsKeeper& settings) {
    source_ = source;
    open(options, settings);
  });
}

void CheckedReceiver::open(const AcquisitionOptions& options, const SettingsKeeper& settings) {
  expected_ = {source_->flow_set_info(), source_->size(), source_->format(),
               source_->may_end_frames_early()};
  pool_.require_fit(expected_.needs);
  chunk_decoder_ = camera_.chunk_decoder();
  first_id_ = source_->first_frame_id();

  std::vector<FlowAddresses> flow_sets(pool_.size());
  std::vector<BufferState*> first_flows(pool_.size());
  for (std::size_t index = 0; index < pool_.size(); ++index) {
    first_flows[index] = &pool_.first_flow(index);
    for (const Buffer& flow : pool_.flows(index)) {
      flow_sets[index].push_back(static_cast<std::uint8_t*>(Internals::state(flow).base()));
    }
  }
  receiver_ = source_->open_receiver(
      {camera_.info().id, options, std::move(flow_sets), expected_.needs.flows.front().size_bytes,
       [&](const std::string& feature) { return settings.was_chosen(feature); },
       [this] {
         raise_priority();
         listener_.on_arrival();
       },
       *this, warnings_, std::move(first_flows)});
  source_->lock_parameters(true);
}

CheckedReceiver::~CheckedReceiver() {
  stop();
  const auto lock = camera_.lock();
  source_->lock_parameters(false);
  receiver_.reset();
}

void CheckedReceiver::start() {
  running_ = true;
  camera_.use([](const auto& source, auto&) { source->start(); });
}

void CheckedReceiver::stop() noexcept {
  if (!std::exchange(running_, false)) return;
  try {
    camera_.use([](const auto& source, auto&) { source->stop(); });
  } catch (const std::exception&) {
    return;  // The camera has gone or has stopped already. Closing the receiver protects the pool.
  }
}

std::optional<Arrival> CheckedReceiver::pop() noexcept {
  const std::optional<Received> filled = receiver_->pop();
  if (!filled) return std::nullopt;
  const auto& [index, report, time, follows_gap] = *filled;
  FrameContents& contents = pool_.contents(index);
  contents.chunk_decoder = chunk_decoder_;
  const bool is_complete = verify(report, expected_, pool_.flows(index), contents);
  contents.played = report.played;
  return Arrival{index, is_complete,     report.id,   report.time,
                 time,  report.original, follows_gap, report.ends_pass};
}

void CheckedReceiver::raise_priority() noexcept {
  if (std::exchange(wants_realtime_, false)) make_realtime(pthread_self());
}

void CheckedReceiver::on_started(std::size_t flow_set, const PayloadReport& announced) noexcept {
  const PartReport& image = announced.parts.front();
  if (announced.part_count == 0 || image.extent.flow != 0) return;
  if (const std::optional<Layout> layout = verify_part(image, expected_)) {
    listener_.on_started(flow_set, *layout);
  }
}

void CheckedReceiver::on_finished() noexcept {
  listener_.on_finished();
  raise_priority();
}

}  // namespace cugrab::detail
