#pragma once

#include <memory>

#include "../links/connection.hpp"
#include "content.hpp"

// Cameras that do not exist. To the rest of the library each is an ordinary Aravis device with an
// ordinary stream.
namespace cugrab::detail {

/// Aravis's in-process stream carries the frames.
[[nodiscard]] Source emulate_in_process(std::unique_ptr<Content> content);

/// GigE Vision packets carry the frames, from the first free address after 127.0.0.1.
[[nodiscard]] Source emulate_over_loopback(std::unique_ptr<Content> content);

}  // namespace cugrab::detail
