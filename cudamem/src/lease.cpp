#include "cugrab/lease.hpp"

#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/loan.hpp"

namespace cugrab {

Lease::Lease(std::shared_ptr<detail::Loan> loan) noexcept : loan_(std::move(loan)) {
  if (loan_) loan_->add_holder();
}

Lease::Lease(const Lease& other) noexcept : Lease(other.loan_) {}

Lease& Lease::operator=(const Lease& other) noexcept {
  if (this != &other) *this = Lease(other);
  return *this;
}

Lease& Lease::operator=(Lease&& other) noexcept {
  if (this != &other) {
    release();
    loan_ = std::move(other.loan_);
  }
  return *this;
}

void Lease::release() noexcept {
  if (const auto loan = std::exchange(loan_, nullptr)) loan->drop_holder();
}

detail::Loan& Lease::loan() const {
  if (!loan_) throw InputError("the frame or lease is empty: it was released, moved or never set.");
  return *loan_;
}

Size Lease::size() const { return loan().layout().size; }

PixelFormat Lease::format() const { return loan().layout().format; }

ImageView Lease::on(Stream& stream) const& {
  return loan().buffer().on(stream, Access::read, loan().layout());
}

ImageView Lease::host() const& { return loan().buffer().host(Access::read, loan().layout()); }

}  // namespace cugrab
