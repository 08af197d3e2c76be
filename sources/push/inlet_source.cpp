#include "inlet_source.hpp"

#include <utility>

#include "cugrab/internal/port.hpp"
#include "cugrab/internal/wire.hpp"

namespace cugrab::detail {

/// Holds the registers behind the features, and passes their changes on to the inlet. The camera's
/// lock guards them.
class InletSource::InletPort final : public Port {
 public:
  InletPort(Description description, bool is_live)
      : description_(std::move(description)), inlet_(is_live) {
    description_.begin_category("Playback");
    description_.add_real(
        {"AcquisitionFrameRate", "Frames go no faster than this, unless it is 0."},
        Register::frame_rate, {0, 0, 1e6, "Hz"});
    description_.add_acquisition_control();
    values_ = description_.power_on();
  }

  [[nodiscard]] std::string xml() const { return description_.xml(); }
  [[nodiscard]] FrameInlet& inlet() noexcept { return inlet_; }

  Reply read(std::uint64_t address, std::size_t size, void* out) override {
    values_.set(Register::payload_size, dense_bytes(values_.image()));
    const std::optional<Register> at = Registers::find(address, size);
    if (at) Writer(static_cast<std::uint8_t*>(out)).put(values_.get(*at), size);
    return at ? Reply::done : Reply::refused;
  }

  Reply write(std::uint64_t address, std::size_t size, const void* data) override {
    const std::optional<Register> at = Registers::find(address, size);
    Registers wanted = values_;
    if (at) wanted.set(*at, load<std::uint64_t>(static_cast<const std::uint8_t*>(data)));
    if (!at || !description_.accepts(wanted, *at)) return Reply::refused;
    values_ = wanted;
    if (at == Register::start || at == Register::stop) inlet_.set_running(at == Register::start);
    if (at == Register::frame_rate) inlet_.set_rate(values_.real(Register::frame_rate));
    return Reply::done;
  }

 private:
  Description description_;
  Registers values_;
  FrameInlet inlet_;
};

InletSource::InletSource(std::string transport, Description description, bool is_live)
    : InletSource(std::move(transport),
                  std::make_shared<InletPort>(std::move(description), is_live)) {}

InletSource::InletSource(std::string transport, const std::shared_ptr<InletPort>& port)
    : GenicamSource(std::move(transport), port->xml(), port), inlet_(port->inlet()) {}

}  // namespace cugrab::detail
