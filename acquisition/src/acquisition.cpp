#include "cugrab/acquisition.hpp"

#include "session.hpp"

namespace cugrab {

Acquisition::Acquisition(Camera& camera, FlowSetPool& pool, const Until& until,
                         const AcquisitionOptions& options)
    : session_(std::make_unique<detail::Session>(camera.state_, pool.state_, until, options)) {}

Acquisition::Acquisition(Acquisition&& other) noexcept = default;
Acquisition& Acquisition::operator=(Acquisition&& other) noexcept = default;
Acquisition::~Acquisition() = default;

Frame Acquisition::next() { return session_->wait(std::nullopt).frame; }

WaitResult Acquisition::wait_for(std::chrono::nanoseconds timeout) {
  return session_->wait(timeout);
}

void Acquisition::stop() noexcept { session_->stop(); }

Statistics Acquisition::statistics() const { return session_->statistics(); }

const void* Frame::base() const { return lease_.loan().buffer().base(); }

}  // namespace cugrab
