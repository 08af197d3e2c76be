#include "cugrab/acquisition.hpp"

#include "supervisor.hpp"

namespace cugrab {

Acquisition::Acquisition(Camera& camera, FlowSetPool& pool, const Until& until,
                         const AcquisitionOptions& options)
    : supervisor_(
          std::make_unique<detail::Supervisor>(camera.state_, pool.state_, until, options)) {}

Acquisition::Acquisition(Acquisition&& other) noexcept = default;
Acquisition& Acquisition::operator=(Acquisition&& other) noexcept = default;
Acquisition::~Acquisition() = default;

Frame Acquisition::next() { return supervisor_->session().wait_until(std::nullopt).frame; }

WaitResult Acquisition::wait_for(std::chrono::nanoseconds timeout) {
  return supervisor_->session().wait_until(detail::from_now(timeout));
}

void Acquisition::finish() noexcept { supervisor_->session().finish(); }

void Acquisition::stop() noexcept { supervisor_->session().stop(); }

FrameCounts Acquisition::counts() const { return supervisor_->session().counts(); }

}  // namespace cugrab
