#include "cugrab/copy.hpp"

#include <cstring>

#include "cugrab/internal/stream_state.hpp"
#include "gpu.hpp"

namespace cugrab {

void copy(const InputImage& in, const OutputImage& out, Stream& stream) {
  detail::Job job = detail::prepare_job("copy", in, out, in.peek().format(), stream);
  job.in.width = job.out.width = static_cast<int>(in.peek().row_bytes());
  if constexpr (detail::gpu::is_built) {
    if (stream.device().is_gpu()) return detail::gpu::copy(job);
  }
  detail::enqueue(stream, [job] {
    for (int y = 0; y < job.in.height; ++y) {
      std::memcpy(job.out.row(y), job.in.row(y), static_cast<std::size_t>(job.in.width));
    }
  });
}

}  // namespace cugrab
