#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "../discovery.hpp"
#include "cugrab/error.hpp"
#include "emulator.hpp"

namespace cugrab::detail {
namespace {

constexpr const char* address = "127.0.0.1";

class LoopbackEmulator final : public Emulator {
 public:
  explicit LoopbackEmulator(std::unique_ptr<Content> content) : Emulator(std::move(content)) {}

  Ref<ArvDevice> connect() override {
    require_free_port();
    Description description = describe();
    description.add_integer("GevSCPSPacketSize", Register::packet_size, 576, 16000,
                            Description::Settable::before_start);
    const DescriptionFile file(description);
    server_.reset(arv_gv_fake_camera_new_full(address, "SIM-GIGE", file.path()));
    if (!server_ || arv_gv_fake_camera_is_running(server_.get()) == FALSE) {
      throw CameraError(fmt::format(
          "the GigE simulator cannot listen on {}. Bring the loopback interface up.", address));
    }
    power_on(arv_gv_fake_camera_get_fake_camera(server_.get()));
    registers().set_integer(Register::packet_size, 8192);

    Ref<ArvDevice> device = open_device(address).device;
    // The simulator sends no test packets, so a search for the best size would only waste time.
    arv_gv_device_set_packet_size_adjustment(ARV_GV_DEVICE(device.get()),
                                             ARV_GV_PACKET_SIZE_ADJUSTMENT_NEVER);
    return device;
  }

  void start(ArvStream* /*stream*/) override {
    require_sendable_frame();
    start_content();
    follow_frame_rate();
  }

 private:
  void fill(ArvBuffer* buffer) noexcept override {
    follow_frame_rate();
    draw(buffer);
  }

  void follow_frame_rate() const {
    const double period_us = 1e6 / registers().real(Register::frame_rate);
    registers().set_integer(Register::period_us, std::max(1L, std::lround(period_us)));
  }

  static void require_free_port() {
    constexpr guint control_port = 3956;
    const Ref<GSocket> socket(
        g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_DATAGRAM, G_SOCKET_PROTOCOL_UDP, nullptr));
    const Ref<GSocketAddress> place(g_inet_socket_address_new_from_string(address, control_port));
    Failure failure;
    if (socket && g_socket_bind(socket.get(), place.get(), FALSE, failure.out()) != FALSE) return;
    throw InputError(fmt::format(
        "'sim-gige' cannot have {}:{} ({}). Stop any other GigE simulator, or use 'sim'.", address,
        control_port, failure.message()));
  }

  /// Aravis's sender numbers a frame's packets in 16 bits, and counts its bits in 32.
  void require_sendable_frame() const {
    constexpr std::size_t packet_overhead = 36;
    const Registers r = registers();
    const std::size_t packet = (r.integer(Register::packet_size) & 0xFFFFU) - packet_overhead;
    const std::size_t limit = std::min<std::size_t>(packet * 65533, G_MAXUINT32 / 8);
    const std::size_t bytes =
        row_bytes(static_cast<int>(r.integer(Register::frame_width)),
                  static_cast<PixelFormat>(r.integer(Register::frame_format))) *
        r.integer(Register::frame_height);
    if (bytes <= limit) return;
    throw InputError(fmt::format(
        "'sim-gige' sends at most {} bytes a frame at this packet size, not {}. Use 'sim'.", limit,
        bytes));
  }

  Ref<ArvGvFakeCamera> server_;
};

}  // namespace

std::unique_ptr<Emulator> emulate_over_loopback(std::unique_ptr<Content> content) {
  return std::make_unique<LoopbackEmulator>(std::move(content));
}

}  // namespace cugrab::detail
