#pragma once

#include <utility>

#include "cugrab/internal/loan.hpp"
#include "payload/contents.hpp"

namespace cugrab::detail {

/// What every `Frame` has a lease on: a flow set and what it holds.
class FrameLoan : public Loan {
 public:
  explicit FrameLoan(FlowSet flow_set) : flows(std::move(flow_set)) {}

  /// Throws `InputError` if there is no such part.
  [[nodiscard]] const Part& part(std::size_t index) const;

  BufferState& buffer(std::size_t index) final { return flows[part(index).flow].state(); }
  [[nodiscard]] const Layout& layout(std::size_t index) const final { return part(index).layout; }

  FlowSet flows;
  Contents contents;
};

}  // namespace cugrab::detail
