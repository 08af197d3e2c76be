#include <algorithm>
#include <list>
#include <utility>

#include "cugrab/internal/backend.hpp"
#include "plan/plan.hpp"

// Every step reads one value, so the steps form a tree with the frame at its root.
namespace cugrab::detail {
namespace {

constexpr std::size_t max_streams = 4;
constexpr std::size_t alignment = 256;

void add_downloads(PipelinePlan& plan) {
  for (const ResolvedGraph::Output& output : plan.resolved.outputs) {
    const bool is_stats = output.kind == OutputKind::stats;
    // In any memory but staged memory, the CPU reads the very bytes that the kernel wrote.
    const Memory memory = plan.device.resolve(is_stats ? Memory::staged : Memory::automatic);
    if (output.downloads && memory == Memory::staged) {
      Step download{Step::Kind::download, {output.value}, output.value};
      download.download_bytes = stored_bytes(plan.resolved.values[output.value].spec);
      plan.steps.push_back(download);
    }
  }
}

/// Sorts the steps depth first. Of the steps that read a value, the step that leads to the largest
/// download comes first and keeps the stream.
class StepSorter {
 public:
  explicit StepSorter(PipelinePlan& plan) : plan_(plan), waiting_(std::move(plan.steps)) {
    plan_.steps.clear();
    add_readers(ResolvedGraph::frame, std::nullopt, 0);
    plan_.streams = std::min(branches_, max_streams);
  }

 private:
  [[nodiscard]] std::size_t largest_download(const Step& step) const {
    if (step.kind == Step::Kind::download) {
      return stored_bytes(plan_.resolved.values[step.to()].spec);
    }
    std::size_t largest = 0;
    for (const Step& reader : waiting_) {
      if (reader.from == step.to()) largest = std::max(largest, largest_download(reader));
    }
    return largest;
  }

  void add_readers(std::size_t value, std::optional<std::size_t> writer, std::size_t stream) {
    std::list<Step> readers;
    std::copy_if(waiting_.begin(), waiting_.end(), std::back_inserter(readers),
                 [&](const Step& step) { return step.from == value; });
    readers.sort(
        [&](const Step& a, const Step& b) { return largest_download(a) > largest_download(b); });
    for (Step& step : readers) {
      step.after = writer;
      step.stream = &step == &readers.front() ? stream : branches_++ % max_streams;
      plan_.steps.push_back(step);
      if (step.kind != Step::Kind::download) {
        add_readers(step.to(), plan_.steps.size() - 1, step.stream);
      }
    }
  }

  PipelinePlan& plan_;
  std::vector<Step> waiting_;
  std::size_t branches_ = 1;
};

bool is_upstream(const std::vector<Step>& steps, std::size_t earlier, std::size_t later) {
  const std::optional<std::size_t>& after = steps[later].after;
  return after && (*after == earlier || is_upstream(steps, earlier, *after));
}

/// Adds bytes to the arena, and returns their offset.
std::size_t reserve(PipelinePlan& plan, std::size_t bytes) {
  return std::exchange(plan.arena_bytes,
                       plan.arena_bytes + (bytes + alignment - 1) / alignment * alignment);
}

/// Places the intermediate results in the arena. A step may reuse a block once all the block's
/// readers are upstream of that step, so reuse never makes one branch wait for another.
void place_results(PipelinePlan& plan) {
  struct Block {
    std::size_t bytes = 0;
    std::vector<std::size_t> writers;
  };
  std::vector<Step>& steps = plan.steps;
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (plan.resolved.output_of(steps[i].to()) != nullptr) continue;
    auto block = std::find_if(blocks.begin(), blocks.end(), [&](const Block& candidate) {
      for (std::size_t reader = 0; reader < steps.size(); ++reader) {
        const bool reads_it = steps[reader].after == candidate.writers.back();
        if (reads_it && !is_upstream(steps, reader, i)) return false;
      }
      return true;
    });
    if (block == blocks.end()) block = blocks.emplace(block);
    const Value& value = plan.resolved.values[steps[i].to()];
    block->bytes =
        std::max(block->bytes, steps[i].kind == Step::Kind::upload ? upload_bytes(value.image())
                                                                   : stored_bytes(value.spec));
    block->writers.push_back(i);
  }
  for (const Block& block : blocks) {
    const std::size_t offset = reserve(plan, block.bytes);
    for (const std::size_t writer : block.writers) steps[writer].offset = offset;
  }
}

void place_workspaces(PipelinePlan& plan) {
  for (Step& step : plan.steps) {
    if (step.kind != Step::Kind::single) continue;
    step.workspace_offset = reserve(plan, plan.resolved.values[step.to()].kernel.workspace_bytes);
  }
}

}  // namespace

void schedule(PipelinePlan& plan) {
  add_downloads(plan);
  const StepSorter sorter(plan);
  place_results(plan);
  place_workspaces(plan);
}

}  // namespace cugrab::detail
