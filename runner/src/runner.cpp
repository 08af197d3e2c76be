#include "cugrab/runner.hpp"

#include <algorithm>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/first_failure.hpp"
#include "cugrab/internal/runner_state.hpp"
#include "cugrab/internal/thread_group.hpp"
#include "matched_run.hpp"

namespace cugrab {
namespace {

using RunnerStates = std::vector<detail::RunnerState*>;

class FunctionSink final : public ResultSink {
 public:
  using Function = std::function<void(const Frame&, const ResultLease&)>;

  explicit FunctionSink(Function function) : function_(std::move(function)) {}
  void take(const Frame& frame, const ResultLease& results) override { function_(frame, results); }

 private:
  Function function_;
};

RunnerStates states_of(const std::vector<Runner*>& runners) {
  RunnerStates states;
  for (const Runner* runner : runners) {
    if (runner == nullptr) throw InputError("one of the runners is null.");
    detail::RunnerState* state = &detail::Internals::state(*runner);
    if (state->has_run() || state->is_running() ||
        std::find(states.begin(), states.end(), state) != states.end()) {
      throw InputError("a runner runs only once. Make another.");
    }
    states.push_back(state);
  }
  return states;
}

/// Prepares the runners, lets `acquire` take their frames, and then saves, even after a failure.
void run_with(const RunnerStates& states, const std::function<void()>& acquire) {
  for (detail::RunnerState* state : states) state->prepare();
  detail::FirstFailure failure;
  const bool has_failed = !failure.attempt([&] {
    for (detail::RunnerState* state : states) state->open_recording();
    acquire();
  });
  const detail::Clock::time_point end = detail::Clock::now();
  for (detail::RunnerState* state : states) failure.attempt([&] { state->close(end); });
  for (detail::RunnerState* state : states) failure.attempt([&] { state->finish(has_failed); });
  failure.rethrow_if_failed();
}

/// Calls `work` for each runner on a thread of its own. A failure or a broken file stops them all.
void on_own_threads(const RunnerStates& states,
                    const std::function<void(std::size_t, detail::ThreadGroup&)>& work) {
  const auto stop_all = [&] {
    for (detail::RunnerState* state : states) state->stop();
  };
  const auto stop_all_if_it_fails = [&](const auto& action) {
    try {
      action();
    } catch (...) {
      stop_all();
      throw;
    }
  };
  detail::ThreadGroup threads;
  for (std::size_t i = 0; i < states.size(); ++i) {
    const auto work_on_one = [&, i] {
      stop_all_if_it_fails([&] { work(i, threads); });
      if (states[i]->has_broken_file()) stop_all();
    };
    stop_all_if_it_fails([&] { threads.add_worker(work_on_one); });
  }
  threads.join();
}

}  // namespace

Runner::Runner(Camera camera, const Device& device, Graph graph, const RunnerOptions& options)
    : state_(std::make_unique<detail::RunnerState>(std::move(camera), device, std::move(graph),
                                                   options)) {}

Runner::Runner(Runner&& other) noexcept = default;
Runner& Runner::operator=(Runner&& other) noexcept = default;
Runner::~Runner() = default;

Camera& Runner::camera() noexcept { return state_->camera(); }

void Runner::add(std::shared_ptr<ResultSink> sink) {
  if (!sink) throw InputError("the sink is null.");
  state_->add(std::move(sink));
}

void Runner::add(std::function<void(const Frame&, const ResultLease&)> take) {
  if (!take) throw InputError("the sink's function is empty.");
  state_->add(std::make_shared<FunctionSink>(std::move(take)));
}

void Runner::prepare() { state_->prepare(); }
std::string Runner::explain() { return state_->explain(); }

void Runner::run(const Until& until) {
  run_with(states_of({this}), [&] { state_->stream(until); });
}

void Runner::stop() noexcept { state_->stop(); }
bool Runner::is_running() const { return state_->is_running(); }
RunReport Runner::report() const { return state_->report(); }
std::optional<std::filesystem::path> Runner::save_ring() { return state_->save_ring(); }

void run_together(const std::vector<Runner*>& runners, const Until& until,
                  const std::optional<MatchOptions>& match) {
  const RunnerStates states = states_of(runners);
  std::optional<detail::MatchedRun> matched;
  if (match) matched.emplace(states, until, *match);
  if (match) detail::RunnerState::pair_models(states);
  const auto work = [&](std::size_t i, detail::ThreadGroup& threads) {
    matched ? matched->run(i, threads) : states[i]->stream(until);
  };
  run_with(states, [&] { on_own_threads(states, work); });
}

}  // namespace cugrab
