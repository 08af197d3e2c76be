#include "cugrab/internal/cuda_call.hpp"
#include "gpu_kernels.hpp"

namespace cugrab::test {
namespace {

__device__ long long now_ns() {
  long long time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

__global__ void delay_kernel(long long nanoseconds) {
  const long long end = now_ns() + nanoseconds;
  while (now_ns() < end) __nanosleep(20'000);
}

__global__ void add_kernel(const std::uint8_t* in, std::size_t in_pitch, std::uint8_t* out,
                           std::size_t out_pitch, int amount) {
  out[blockIdx.y * out_pitch + blockIdx.x] = in[blockIdx.y * in_pitch + blockIdx.x] + amount;
}

__global__ void fault_kernel() { __trap(); }

}  // namespace

void launch_delay(NativeStream stream, std::chrono::nanoseconds time) {
  delay_kernel<<<1, 1, 0, stream>>>(time.count());
  detail::check_cuda(cudaGetLastError(), "the delay kernel");
}

void launch_add(NativeStream stream, const ImageView& in, const ImageView& out, int amount) {
  add_kernel<<<dim3(in.width(), in.height()), 1, 0, stream>>>(in.data(), in.pitch(), out.data(),
                                                              out.pitch(), amount);
}

void launch_fault(NativeStream stream) { fault_kernel<<<1, 1, 0, stream>>>(); }

}  // namespace cugrab::test
