#include "result_pool.hpp"

#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "gil.hpp"

namespace cugrab::python {
namespace {

constexpr std::size_t max_in_flight = 4;
constexpr std::size_t max_spare = 8;

/// Statistics are never lent, and so need no watching.
template <class Work>
void each_buffer(Results& results, const Work& work) {
  for (detail::ResultEntry& entry : results.entries()) {
    if (auto* image = std::get_if<Image>(&entry.value)) work(image->buffer());
    if (auto* tensor = std::get_if<Tensor>(&entry.value)) work(tensor->buffer());
    if (auto* arrays = std::get_if<Prediction>(&entry.value)) work(arrays->state().buffer.state());
  }
}

}  // namespace

std::shared_ptr<Results> ResultPool::take() {
  std::unique_ptr<Results> results = take_returned();
  if (!results) results = std::make_unique<Results>(device_, outputs_);
  each_buffer(*results, [](detail::BufferState& buffer) { buffer.settle(); });
  return {results.release(), [pool = weak_from_this()](Results* last) {
            const WithoutGil others_run;
            std::unique_ptr<Results> own(last);
            if (const auto alive = pool.lock()) alive->give_back(std::move(own));
          }};
}

std::unique_ptr<Results> ResultPool::take_returned() {
  const std::lock_guard lock(mutex_);
  if (returned_.empty()) return nullptr;
  bool is_free = true;
  each_buffer(*returned_.front(),
              [&](detail::BufferState& buffer) { is_free = is_free && buffer.poll_handback(); });
  if (!is_free && returned_.size() < max_in_flight) return nullptr;
  std::unique_ptr<Results> oldest = std::move(returned_.front());
  returned_.pop_front();
  return oldest;
}

void ResultPool::give_back(std::unique_ptr<Results> results) noexcept {
  try {
    each_buffer(*results, [](detail::BufferState& buffer) { buffer.begin_handback(); });
    const std::lock_guard lock(mutex_);
    if (returned_.size() < max_spare) returned_.push_back(std::move(results));
  } catch (const std::exception&) {
    // A failed stream runs nothing more, so the memory can go.
  }
}

}  // namespace cugrab::python
