#include <utility>

#include "acquiring.hpp"
#include "bindings.hpp"
#include "cugrab/frame_matcher.hpp"

namespace cugrab::python {
namespace {

/// Matches acquisitions that it does not own, so that closing a camera lets go of that camera. The
/// caller keeps the `Acquiring` objects alive, and makes one call at a time.
class SetMaker : detail::Immovable {
 public:
  SetMaker(std::vector<Acquiring*> members, bool by_count, double tolerance_s,
           bool synchronized_clocks)
      : members_(std::move(members)) {
    const std::vector<std::shared_ptr<Acquisition>> held = hold();
    std::vector<Acquisition*> acquisitions;
    acquisitions.reserve(held.size());
    for (const auto& each : held) acquisitions.push_back(each.get());
    const MatchOptions options{
        by_count ? MatchBy::count : MatchBy::time, as_duration(tolerance_s), synchronized_clocks,
        [this](std::size_t index, const Frame& frame) { show(index, frame); }};
    without_gil([&] { matcher_.emplace(acquisitions, options); });
  }

  std::optional<std::vector<FrameArray>> wait_for(double seconds, nb::handle on_frame) {
    const std::vector<std::shared_ptr<Acquisition>> held = hold();
    on_frame_ = on_frame.is_none() ? nb::handle() : on_frame;
    std::vector<Frame> set;
    const WaitStatus status =
        without_gil([&] { return matcher_->wait_for(as_duration(seconds), set); });
    if (status == WaitStatus::end) throw nb::stop_iteration();
    if (status == WaitStatus::timeout) return std::nullopt;
    std::vector<FrameArray> frames;
    frames.reserve(set.size());
    for (std::size_t i = 0; i < set.size(); ++i) {
      frames.push_back(lend(*members_[i], std::move(set[i])));
    }
    return frames;
  }

  [[nodiscard]] std::vector<std::uint64_t> unmatched() const {
    std::vector<std::uint64_t> counts(members_.size());
    for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = matcher_->unmatched(i);
    return counts;
  }

 private:
  /// Keeps the acquisitions alive while another thread may close them.
  [[nodiscard]] std::vector<std::shared_ptr<Acquisition>> hold() const {
    std::vector<std::shared_ptr<Acquisition>> held;
    for (const Acquiring* member : members_) {
      if (!member->acquisition) throw nb::stop_iteration();
      held.push_back(member->acquisition);
    }
    return held;
  }

  void show(std::size_t index, const Frame& frame) const {
    if (!on_frame_.is_valid()) return;
    const nb::gil_scoped_acquire gil;
    on_frame_(index,
              lend(*members_[index], detail::Internals::make<Frame>(frame.lease(), frame.info())));
  }

  std::vector<Acquiring*> members_;
  std::optional<FrameMatcher> matcher_;
  nb::handle on_frame_;  ///< It is valid only during a wait.
};

}  // namespace

void bind_matcher(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<SetMaker>(module, "Matcher")
      .def(nb::init<std::vector<Acquiring*>, bool, double, bool>())
      .def("wait_for", &SetMaker::wait_for, "seconds"_a, "on_frame"_a.none())
      .def("unmatched", &SetMaker::unmatched);
}

}  // namespace cugrab::python
