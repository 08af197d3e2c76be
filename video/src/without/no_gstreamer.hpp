#pragma once

#include "cugrab/error.hpp"

// The files in this folder stand in for the others in a build without GStreamer's headers.
namespace cugrab::detail {

[[noreturn]] void refuse_video();

}  // namespace cugrab::detail
