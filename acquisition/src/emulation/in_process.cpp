#include <algorithm>
#include <functional>
#include <utility>

#include "emulators.hpp"
#include "simulator_features.hpp"
#include "virtual_camera.hpp"

namespace cugrab::detail {
namespace {

/// No packet is sent again here, so losing any spoils the frame.
bool arrives_whole(const Shot& shot) {
  constexpr std::uint64_t packet_bytes = 8192;
  if (shot.sent_bytes() < shot.plan.total_bytes()) return false;
  if (shot.registers.real(Register::packet_loss) == 0) return true;
  for (std::uint64_t packet = 0; packet * packet_bytes < shot.sent_bytes(); ++packet) {
    if (shot.loses_packet(packet, 0)) return false;
  }
  return true;
}

/// Aravis's fake stream moves the buffers, and has `fill` wait for each frame and draw it. An
/// ArvBuffer cannot be told of padding, parts or chunks from outside, so claims travel beside it.
class InProcessChannel final : public Channel {
 public:
  InProcessChannel(VirtualCamera& camera, const PoolState& pool,
                   const std::function<Ref<ArvStream>(ArvDevice*)>& create_stream)
      : Channel(nullptr, ByteOrder::big),
        camera_(camera),
        pool_(pool),
        promised_(camera.plan()),
        notes_(pool.size()) {
    Failure failure;
    const Ref<ArvDevice> carrier = parse_with(arv_fake_device_new, "CARRIER", failure.out());
    check(failure, "start");
    ArvFakeCamera* fake = arv_fake_device_get_fake_camera(ARV_FAKE_DEVICE(carrier.get()));
    arv_fake_camera_write_register(fake, ARV_FAKE_CAMERA_REGISTER_WIDTH, 1);
    arv_fake_camera_write_register(fake, ARV_FAKE_CAMERA_REGISTER_HEIGHT, 1);
    arv_fake_camera_write_register(fake, ARV_FAKE_CAMERA_REGISTER_ACQUISITION_FRAME_PERIOD_US,
                                   polling_us(camera.registers()));
    const auto callback = [](ArvBuffer* buffer, void* self, guint32, guint32, ArvPixelFormat) {
      static_cast<InProcessChannel*>(self)->fill(flow_set_of(buffer));
    };
    arv_fake_camera_set_fill_pattern(fake, callback, this);
    stream_ = create_stream(carrier.get());
  }

  ~InProcessChannel() override {
    camera_.cancel(closing_);
    stream_.reset();
  }

  void will_queue(std::size_t flow_set) noexcept override { notes_[flow_set] = {Clock::now(), {}}; }

  Claim claim(ArvBuffer* filled) override { return notes_[flow_set_of(filled)].claim; }

 private:
  /// Belongs to whichever thread has the flow set's buffer.
  struct Note {
    Clock::time_point queued;
    Claim claim;
  };

  /// The fake stream sleeps up to this long before it looks for a buffer, and cannot be woken.
  static guint32 polling_us(const Registers& registers) {
    const double rate_hz = registers.real(Register::frame_rate);
    const bool paced = rate_hz > 0 && !registers.get<bool>(Register::trigger_mode);
    return paced ? static_cast<guint32>(std::clamp(250'000 / rate_hz, 1.0, 1000.0)) : 250;
  }

  void fill(std::size_t flow_set) noexcept {
    Note& note = notes_[flow_set];
    Flows flows{};
    const FlowSet& buffers = pool_.flows(flow_set);
    std::transform(buffers.begin(), buffers.end(), flows.begin(), [](const Buffer& flow) {
      return static_cast<std::uint8_t*>(flow.state().base());
    });

    while (const std::optional<Shot> shot = camera_.next_shot(closing_, note.queued)) {
      // A program that lifts the lock on the size can make frames outgrow the pool.
      if (!std::equal(shot->plan.flow_bytes.begin(), shot->plan.flow_bytes.end(),
                      promised_.flow_bytes.begin(), std::less_equal<>())) {
        note.claim.id = shot->number.id;
        return;
      }
      if (const std::optional<Claim> claim = camera_.expose(*shot, flows)) {
        note.claim = *claim;
        note.claim.whole = claim->whole && arrives_whole(*shot);
        return;
      }
    }
  }

  VirtualCamera& camera_;
  const PoolState& pool_;
  PayloadPlan promised_;
  std::vector<Note> notes_;
  std::atomic<bool> closing_{false};
};

/// A camera's registers, for as long as its power stays on.
class Cable final : public Port {
 public:
  Cable(std::shared_ptr<VirtualCamera> camera, std::uint64_t life)
      : camera_(std::move(camera)), life_(life) {}

  [[nodiscard]] VirtualCamera& camera() const noexcept { return *camera_; }
  [[nodiscard]] bool is_live() const { return camera_->life() == life_; }

  Reply read(std::uint64_t address, std::size_t size, void* out) override {
    return is_live() ? camera_->read(address, size, out) : Reply::gone;
  }

  Reply write(std::uint64_t address, std::size_t size, const void* data) override {
    return is_live() ? camera_->write(address, size, data) : Reply::gone;
  }

 private:
  std::shared_ptr<VirtualCamera> camera_;
  std::uint64_t life_;
};

class InProcessConnection final : public Connection {
 public:
  explicit InProcessConnection(std::unique_ptr<Cable> cable)
      : Connection(make_register_device(cable->camera().xml(), *cable),
                   cable->camera().is_live() ? "sim" : "file"),
        cable_(std::move(cable)) {}

  void probe() override {
    if (!cable_->is_live()) mark_lost();
  }

  [[nodiscard]] FlowSetInfo flow_set_info() const override {
    static_cast<void>(size());  // It has the better message for a raw dump whose size is not set.
    const FlowInfo whole = Connection::flow_set_info().flows.front();
    FlowSetInfo info;
    for (const std::uint64_t bytes : cable_->camera().plan().flow_bytes) {
      if (bytes > 0) info.flows.push_back({bytes, whole.alignment_bytes});
    }
    return info;
  }

  std::unique_ptr<Channel> open_channel(const ChannelRequest& request) override {
    return std::make_unique<InProcessChannel>(cable_->camera(), request.pool, create_stream);
  }

 private:
  std::unique_ptr<Cable> cable_;
};

}  // namespace

Source emulate_in_process(std::unique_ptr<Content> content) {
  const VirtualCamera::Wiring wiring =
      !content->is_live()
          ? VirtualCamera::Wiring{"FILE"}
          : VirtualCamera::Wiring{"SIM", ByteOrder::big, false, describe_in_process_link};
  const auto camera = std::make_shared<VirtualCamera>(std::move(content), wiring);
  const auto find = [camera]() -> std::shared_ptr<Connection> {
    const std::optional<std::uint64_t> life = camera->life();
    if (!life) return nullptr;
    return std::make_shared<InProcessConnection>(std::make_unique<Cable>(camera, *life));
  };
  return {camera, find, find()};
}

}  // namespace cugrab::detail
