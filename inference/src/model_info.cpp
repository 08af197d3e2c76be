#include "cugrab/model_info.hpp"

#include <fmt/format.h>

#include "cugrab/error.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/model_session.hpp"

namespace cugrab {
namespace {

/// The first attempt takes a dynamic size from the model's metadata.
std::unique_ptr<detail::ModelSession> open_at_any_size(const std::filesystem::path& path,
                                                       const Stream& stream) {
  try {
    return detail::open_session(path, {}, Provider::cpu, stream);
  } catch (const InputError&) {
    return detail::open_session(path, {Provider::cpu, Size{640, 640}}, Provider::cpu, stream);
  }
}

}  // namespace

ModelInfo describe_model(const std::filesystem::path& path) {
  const std::string name = detail::InputFile(path).quoted_name();
  detail::require_onnx_runtime();
  const Stream stream(Device::open("cpu"));
  try {
    const std::unique_ptr<detail::ModelSession> model = open_at_any_size(path, stream);
    return {model->input,       model->outputs,        model->input_count,    model->has_open_size,
            model->fixed_batch, model->metadata->task, model->metadata->names};
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot load the model {}: {}", name, error.what()));
  }
}

}  // namespace cugrab
