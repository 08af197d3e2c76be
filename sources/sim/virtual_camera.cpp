#include "virtual_camera.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "chance.hpp"
#include "exposure.hpp"
#include "simulator_features.hpp"

namespace cugrab::detail {
namespace {

bool is_text(std::uint64_t address, std::size_t size) {
  return address == Registers::text_address && size == Registers::text_bytes;
}

}  // namespace

bool ScheduledFrame::loses_packet(std::uint64_t packet, std::uint64_t attempt) const {
  const double loss = registers.real(Register::packet_loss);
  return loss > 0 && chance({registers.get(Register::seed), number.index, packet, attempt}) < loss;
}

double ScheduledFrame::draw(Register chance_register, std::uint64_t packet) const {
  return chance({registers.get(Register::seed), number.index, packet, 0,
                 Registers::address(chance_register)});
}

bool ScheduledFrame::has_extended_ids() const {
  return plan.form == PayloadForm::multi_part || registers.get<bool>(Register::extended_ids);
}

std::uint64_t ScheduledFrame::sent_bytes() const {
  return plan.total_bytes() /
         (registers.get<Fault>(Register::fault) == Fault::short_payload ? 2 : 1);
}

VirtualCamera::VirtualCamera(LinkOptions link) : link_(std::move(link)) {
  Description& d = description_;
  d.power_on().set(Register::first_id, 1);
  d.power_on().set(Register::intensity_enable, true);

  d.add_device_control("Simulator", link_.serial);
  SceneRenderer::describe(d);
  describe_simulator(d, link_.takes_actions);
  d.add_acquisition_control();
  if (link_.describe_link != nullptr) link_.describe_link(d);

  xml_ = d.xml();
  registers_ = d.power_on();
  clock_.power_on(on_since_);
}

std::optional<std::uint64_t> VirtualCamera::power_cycle() const {
  const std::lock_guard lock(mutex_);
  return Clock::now() >= on_since_ ? std::optional(power_cycle_) : std::nullopt;
}

Registers VirtualCamera::registers() const {
  const std::lock_guard lock(mutex_);
  return registers_;
}

PayloadPlan VirtualCamera::plan() const {
  const std::lock_guard lock(mutex_);
  return present_plan();
}

PayloadPlan VirtualCamera::present_plan() const {
  return plan_payload(registers_, registers_.image(), link_.tag_order);
}

Reply VirtualCamera::read(std::uint64_t address, std::size_t size, void* out) const {
  const std::lock_guard lock(mutex_);
  if (is_text(address, size)) {
    std::memset(out, 0, size);
    text_.copy(static_cast<char*>(out), size);
    return Reply::done;
  }
  const std::optional<Register> at = Registers::find(address, size);
  if (!at) return Reply::refused;
  Writer(static_cast<std::uint8_t*>(out)).put(value_of(*at), size);
  return Reply::done;
}

std::uint64_t VirtualCamera::value_of(Register at) const {
  if (at == Register::payload_size) return present_plan().total_bytes();
  if (at == Register::frame_count) return taken_;
  if (at != Register::line_pitch) return registers_.get(at);
  const PartReport image = present_plan().layout.parts.front();
  return row_bytes(static_cast<int>(image.width), image.format) + image.row_padding_bytes;
}

Reply VirtualCamera::write(std::uint64_t address, std::size_t size, const void* data) {
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
  refusal_ = nullptr;
  if (is_text(address, size)) {
    const auto* text = static_cast<const char*>(data);
    return write_text({text, strnlen(text, size)});
  }
  const std::optional<Register> at = Registers::find(address, size);
  return at ? write_register(*at, load<std::uint64_t>(static_cast<const std::uint8_t*>(data)))
            : Reply::refused;
}

Reply VirtualCamera::write_register(Register at, std::uint64_t value) {
  Registers changed = registers_;
  changed.set(at, value);
  if (!description_.accepts(changed, at)) return Reply::refused;
  registers_ = changed;
  switch (at) {
    case Register::start:
      running_ = true;
      taken_ = 0;
      has_missed_ = false;
      failure_ = nullptr;
      [[fallthrough]];
    case Register::trigger_mode:
    case Register::trigger_source:
    case Register::line_rate: shutter_ = Shutter(Clock::now()); break;
    case Register::stop: running_ = false; break;
    case Register::trigger_software: pulse(TriggerSource::software); break;
    case Register::line_pulse:
      pulse(TriggerSource::line0);
      pulse(TriggerSource::line1);
      break;
    case Register::lose_frame: ++frames_to_lose_; break;
    case Register::unplug: cut_power(registers_.real(Register::unplug_time_s)); break;
    case Register::reset: cut_power(0); break;
    default: break;
  }
  clock_.follow(registers_, at);
  if (lines_.follow(registers_, at)) pulse(TriggerSource::line0);
  return Reply::done;
}

Reply VirtualCamera::write_text(const std::string& text) {
  try {
    const std::lock_guard lock(scene_mutex_);
    scene_.set_images(text, registers_);
    text_ = text;
    return Reply::done;
  } catch (...) {
    refusal_ = std::current_exception();
    return Reply::refused;
  }
}

std::exception_ptr VirtualCamera::take_refusal() {
  const std::lock_guard lock(mutex_);
  return std::exchange(refusal_, nullptr);
}

bool VirtualCamera::pulse(TriggerSource source, Clock::time_point time) {
  const bool listens = registers_.get<bool>(Register::trigger_mode) &&
                       registers_.get<TriggerSource>(Register::trigger_source) == source;
  return !listens || shutter_.pulse(time);
}

ActionStatus VirtualCamera::act(std::optional<std::chrono::nanoseconds> time) {
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
  const Clock::time_point now = Clock::now();
  if (time && !clock_.is_locked(registers_, now)) return ActionStatus::no_clock;
  const bool is_late = time && *time < clock_.at(registers_, now);
  if (running_ && !pulse(TriggerSource::action, time ? clock_.when(registers_, *time) : now)) {
    return ActionStatus::queue_full;
  }
  return is_late ? ActionStatus::late : ActionStatus::accepted;
}

void VirtualCamera::on_exposure(std::function<void(const ScheduledFrame&)> listener) {
  const std::lock_guard lock(mutex_);
  on_exposure_ = std::move(listener);
}

void VirtualCamera::cut_power(double seconds) {
  write_text("");
  registers_ = description_.power_on();
  lines_.follow(registers_, Register::reset);
  running_ = false;
  frames_to_lose_ = 0;
  ++power_cycle_;
  on_since_ = Clock::now() + from_seconds(seconds);
  clock_.power_on(on_since_);
  clock_.follow(registers_, Register::reset);
}

void VirtualCamera::prepare() {
  const Registers settings = registers();
  const std::lock_guard lock(scene_mutex_);
  scene_.prepare(settings);
}

std::optional<ScheduledFrame> VirtualCamera::next_frame(const std::atomic<bool>& cancelled,
                                                        Clock::time_point room_since) {
  std::unique_lock lock(mutex_);
  while (!cancelled) {
    const std::uint64_t missed = running_ ? shutter_.skip_until(registers_, room_since) : 0;
    taken_ += missed;
    has_missed_ = has_missed_ || missed > 0;
    const auto exposure = running_ ? shutter_.next(registers_) : std::nullopt;
    const Clock::time_point now = Clock::now();
    if (!exposure) {
      changed_.wait(lock);
    } else if (now < exposure->end) {
      changed_.wait_until(lock, exposure->end);
    } else if (std::optional<ScheduledFrame> frame = take_frame(now)) {
      has_missed_ = false;
      return frame;
    }
  }
  return std::nullopt;
}

bool VirtualCamera::has_missed_frames(Clock::time_point room_since) const {
  const std::lock_guard lock(mutex_);
  const auto next = running_ ? shutter_.next(registers_) : std::nullopt;
  return has_missed_ || (next && next->end < room_since);
}

/// The result is empty if a simulated fault loses the frame.
std::optional<ScheduledFrame> VirtualCamera::take_frame(Clock::time_point now) {
  const std::uint64_t unplug_at = registers_.get(Register::unplug_every);
  if (unplug_at > 0 && taken_ >= unplug_at) {
    cut_power(registers_.real(Register::unplug_time_s));
    return std::nullopt;
  }
  const std::uint64_t index = taken_++;
  ScheduledFrame frame{{index, registers_.get(Register::first_id) + index},
                       clock_.at(registers_, shutter_.take(registers_, now)),
                       registers_,
                       present_plan()};
  if (link_.short_ids && !frame.has_extended_ids()) {
    frame.number.id = (frame.number.id - 1) % UINT16_MAX + 1;
  }
  if (on_exposure_) on_exposure_(frame);
  if (frames_to_lose_ > 0) {
    --frames_to_lose_;
    return std::nullopt;
  }
  if (chance({registers_.get(Register::seed), index}) < registers_.real(Register::frame_loss)) {
    return std::nullopt;
  }
  return frame;
}

void VirtualCamera::cancel(std::atomic<bool>& cancelled) {
  cancelled = true;
  const std::lock_guard lock(mutex_);
  changed_.notify_all();
}

std::optional<PayloadReport> VirtualCamera::expose(const ScheduledFrame& frame,
                                                   const Flows& flows) noexcept {
  try {
    std::unique_lock scene_lock(scene_mutex_);
    fill_payload(frame.plan, frame.registers, frame.number, scene_, flows);
    const std::optional<double> level = scene_.take_metered_level();
    scene_lock.unlock();
    if (frame.registers.get<ExposureAuto>(Register::exposure_auto) != ExposureAuto::off) {
      const std::lock_guard lock(mutex_);
      adjust_exposure(registers_, frame.registers.real(Register::exposure_us), level);
    }
    PayloadReport report = announce(frame.plan, frame.registers);
    report.id = frame.number.id;
    report.time = frame.camera_time;
    return report;
  } catch (...) {
    fail(std::current_exception());
    return std::nullopt;
  }
}

std::vector<std::string> VirtualCamera::take_warnings() {
  // The camera has warnings only as it starts, and is not waited for while it draws.
  const std::unique_lock lock(scene_mutex_, std::try_to_lock);
  return lock ? scene_.take_warnings() : std::vector<std::string>();
}

void VirtualCamera::fail(std::exception_ptr reason) noexcept {
  const std::lock_guard lock(mutex_);
  failure_ = std::move(reason);
  running_ = false;
}

void VirtualCamera::throw_if_failed() const {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
}

}  // namespace cugrab::detail
