#include "backends.hpp"
#include "cugrab/error.hpp"

namespace cugrab::detail {

std::shared_ptr<Backend> make_cuda_backend(int /*ordinal*/, std::string_view /*reason*/) {
  throw InputError("cugrab was built without CUDA; install the CUDA Toolkit and build it again");
}

}  // namespace cugrab::detail
