#pragma once

#include <cstddef>

#include "aravis.hpp"

// Everything that differs between the Aravis releases from 0.8.20 on.
namespace cugrab::detail {

/// The bytes after each row of a buffer's image. Before 0.8.25 Aravis does not say.
inline int row_padding_bytes([[maybe_unused]] ArvBuffer* buffer) {
  gint x_padding = 0;
#if ARAVIS_CHECK_VERSION(0, 8, 25)
  gint y_padding = 0;
  arv_buffer_get_image_padding(buffer, &x_padding, &y_padding);
#endif
  return x_padding;
}

/// The bytes that arrived. Aravis 0.8.20 gives the buffer's whole size instead, which leaves only
/// its own status to reveal a short frame.
inline std::size_t received_bytes(ArvBuffer* buffer) {
  std::size_t size = 0;
  arv_buffer_get_data(buffer, &size);
  return size;
}

}  // namespace cugrab::detail
