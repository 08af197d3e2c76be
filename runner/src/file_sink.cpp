#include "cugrab/file_sink.hpp"

#include <fmt/format.h>

#include <utility>

#include "cugrab/error.hpp"
#include "file_sink_state.hpp"

namespace cugrab {

FileSink::FileSink(std::string_view pattern, std::string_view output)
    : state_(std::make_unique<detail::FileSinkState>(pattern, output)) {}

FileSink::~FileSink() = default;

FileReport FileSink::report() const {
  FileReport report = state_->queue.report();
  report.pattern = state_->name.text();
  return report;
}

void FileSink::extend(Graph& graph) {
  if (state_->writer) {
    throw InputError(fmt::format("the sink for '{}' was added to a runner before. Make another.",
                                 state_->name.text()));
  }
  state_->writer.emplace(state_->name, state_->wanted_output, graph, state_->is_selective);
}

void FileSink::prepare(const Camera& camera, const Pipeline& pipeline) {
  if (!state_->writer) throw InputError("a FileSink needs extend() before prepare().");
  detail::ResultWriter& writer = *state_->writer;
  state_->name.require_outside_played_folder(camera.info().id);
  writer.require_writable(pipeline);
  const std::size_t limit = writer.takes_every_frame() ? detail::SaveQueue::limit_for(pipeline) : 1;
  state_->queue.prepare(writer, limit);
  state_->most_held = limit;
  state_->waits_for_room = !camera.is_live();
}

void FileSink::take(const Frame& /*frame*/, const ResultLease& results) {
  if (state_->most_held == 0) {
    throw InputError("a FileSink takes results only between prepare() and finish().");
  }
  const std::uint64_t number = state_->next_number++;
  if (!state_->is_selected && !state_->writer->is_table()) return;
  if (state_->writer->takes_every_frame()) {
    state_->queue.submit(results, number, state_->waits_for_room);
  } else {
    state_->last = results;
  }
}

void FileSink::finish() {
  if (state_->last) state_->queue.submit(std::exchange(state_->last, {}), 0, true);
  state_->most_held = 0;
  state_->queue.finish();
}

}  // namespace cugrab
