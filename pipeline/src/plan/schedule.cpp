#include <algorithm>
#include <list>

#include "cugrab/internal/backend.hpp"
#include "plan/plan.hpp"

// Every step reads one value, so the steps form a tree with the frame at its root.
namespace cugrab::detail {
namespace {

constexpr std::size_t max_streams = 4;
constexpr std::size_t alignment = 256;

void add_downloads(PipelinePlan& plan) {
  for (const Flow::Output& output : plan.flow.outputs) {
    const bool is_stats = std::holds_alternative<StatsSpec>(plan.flow.values[output.value].spec);
    // Elsewhere the CPU reads the very memory that the kernel wrote.
    const Memory memory = plan.device.resolve(is_stats ? Memory::staged : Memory::automatic);
    if (output.downloads && memory == Memory::staged) {
      plan.steps.push_back({Step::Kind::download, {output.value}, output.value});
    }
  }
}

/// Depth first. Of the steps that read a value, the one that leads to the largest download comes
/// first and keeps the stream.
class Ordering {
 public:
  explicit Ordering(PipelinePlan& plan) : plan_(plan), waiting_(std::move(plan.steps)) {
    plan_.steps.clear();
    add_readers(Flow::frame, std::nullopt, 0);
    plan_.streams = std::min(branches_, max_streams);
  }

 private:
  [[nodiscard]] std::size_t largest_download(const Step& step) const {
    if (step.kind == Step::Kind::download) return stored_bytes(plan_.flow.values[step.to()].spec);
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

/// A block is free for a step once all that read it are upstream of that step, so reuse never makes
/// one branch wait for another.
void place_results(PipelinePlan& plan) {
  struct Block {
    std::size_t bytes = 0;
    std::vector<std::size_t> writers;
  };
  std::vector<Step>& steps = plan.steps;
  std::vector<Block> blocks;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (plan.flow.output_of(steps[i].to()) != nullptr) continue;
    auto block = std::find_if(blocks.begin(), blocks.end(), [&](const Block& candidate) {
      for (std::size_t reader = 0; reader < steps.size(); ++reader) {
        const bool reads_it = steps[reader].after == candidate.writers.back();
        if (reads_it && !is_upstream(steps, reader, i)) return false;
      }
      return true;
    });
    if (block == blocks.end()) block = blocks.emplace(block);
    const Value& value = plan.flow.values[steps[i].to()];
    block->bytes =
        std::max(block->bytes, steps[i].kind == Step::Kind::upload ? upload_bytes(value.image())
                                                                   : stored_bytes(value.spec));
    block->writers.push_back(i);
  }
  for (const Block& block : blocks) {
    for (const std::size_t writer : block.writers) steps[writer].offset = plan.arena_bytes;
    plan.arena_bytes += (block.bytes + alignment - 1) / alignment * alignment;
  }
}

}  // namespace

void schedule(PipelinePlan& plan) {
  add_downloads(plan);
  const Ordering ordering(plan);
  place_results(plan);
}

}  // namespace cugrab::detail
