#include "cugrab/model.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/buffer_state.hpp"
#include "cugrab/internal/model_runner.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab {
namespace {

constexpr std::array<std::string_view, 4> provider_names{"auto", "cuda", "tensorrt", "cpu"};

}  // namespace

std::string_view to_string(Provider provider) {
  return provider_names.at(static_cast<std::size_t>(provider));
}

Provider parse_provider(std::string_view name) {
  for (std::size_t i = 0; i < provider_names.size(); ++i) {
    if (detail::equal_ignoring_case(name, provider_names[i])) return static_cast<Provider>(i);
  }
  throw InputError(fmt::format("there is no provider '{}'. Choose from: {}.",
                               detail::abridged(name), fmt::join(provider_names, ", ")));
}

Model::Model(Stream stream, const std::filesystem::path& path, const ModelOptions& options)
    : runner_(std::make_unique<detail::ModelRunner>(std::move(stream), path, options)) {}

Model::Model(Model&& other) noexcept = default;
Model& Model::operator=(Model&& other) noexcept = default;
Model::~Model() = default;

Stream& Model::stream() noexcept { return runner_->stream(); }
const TensorSpec& Model::input() const noexcept { return runner_->input(); }
std::size_t Model::input_count() const noexcept { return runner_->input_count(); }
const std::vector<ArraySpec>& Model::outputs() const noexcept { return runner_->outputs(); }
Provider Model::provider() const noexcept { return runner_->provider(); }
const std::string& Model::description() const noexcept { return runner_->description(); }

void Model::operator()(Tensor& in, Prediction& out, OptionalStream stream) {
  run(in, nullptr, out, stream);
}

void Model::operator()(Tensor& first, Tensor& second, Prediction& out, OptionalStream stream) {
  run(first, &second, out, stream);
}

void Model::run(Tensor& first, Tensor* second, Prediction& out, OptionalStream stream) {
  if ((second != nullptr) != (input_count() == 2)) {
    throw InputError(second != nullptr ? "the model takes one tensor, not two."
                                       : "the model has two inputs. Give it a pair of tensors.");
  }
  Stream& own = runner_->stream();
  for (const Tensor* in : {&first, second}) {
    if (in == nullptr) continue;
    if (in->spec() != input()) {
      throw InputError(fmt::format("the model takes a {} tensor, not {}.", to_string(input()),
                                   to_string(in->spec())));
    }
    detail::Internals::buffer(*in).require_same_device(own);
  }
  if (out.arrays() != outputs()) {
    throw InputError("the prediction is not this model's. Make it from its outputs().");
  }
  detail::PredictionState& state = detail::Internals::state(out);
  detail::Internals::state(state.buffer).require_same_device(own);

  const bool is_other = stream && &*stream != &own;
  if (is_other) own.wait(*stream);
  state.detection = nullptr;
  state.metadata = runner_->metadata();
  const detail::ModelInputs in{first.on(own, Access::read),
                               second != nullptr ? second->on(own, Access::read) : nullptr};
  runner_->enqueue(in, state.buffer.on(own, Access::write), state.failure, own);
  if (is_other) stream->wait(own);
  if (stream) return;
  own.synchronize();
  if (state.failure) std::rethrow_exception(state.failure);
}

}  // namespace cugrab
