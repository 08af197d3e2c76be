#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "buffer_reader.hpp"
#include "cugrab/internal/receiver.hpp"
#include "data_stream.hpp"

namespace cugrab::detail::gentl {

/// Returns a receiver that announces the pool's buffers to the stream, with a segment for each of
/// `sizes`. The caller starts the stream. The receiver stores the format of its first image in
/// `first_format`. That and the stream outlive the receiver.
[[nodiscard]] std::unique_ptr<Receiver> make_gentl_receiver(DataStream& stream,
                                                            const std::vector<std::size_t>& sizes,
                                                            CameraFacts facts,
                                                            const ReceiverRequest& request,
                                                            std::atomic<PixelFormat>& first_format);

}  // namespace cugrab::detail::gentl
