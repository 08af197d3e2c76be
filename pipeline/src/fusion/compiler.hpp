#pragma once

#include <string>

#include "cugrab/error.hpp"
#include "fusion/source.hpp"

namespace cugrab::detail {

/// Kernels cannot be compiled or loaded here. The message says why, and what to do.
class NoCompiler : public Error {
 public:
  using Error::Error;
};

/// All that a kernel's binary depends on, beside its text and its GPU. Loads nothing.
[[nodiscard]] std::string compiler_identity();

/// A binary for the architecture, such as 87, or PTX if NVRTC is older than that. Needs no GPU.
/// Throws `NoCompiler`.
[[nodiscard]] std::string compile(const KernelSource& source, int architecture);

}  // namespace cugrab::detail
