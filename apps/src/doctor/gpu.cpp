#include <fmt/format.h>

#include <sstream>

#include "cugrab/cugrab.hpp"
#include "findings.hpp"

#if CUGRAB_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

namespace cugrab::app {
namespace {

const char* driver_fix(const Machine& machine) {
  if (machine.is_jetson()) return "sudo apt-get install nvidia-jetpack";
  const bool is_debian =
      ("\n" + machine.text("/etc/os-release").value_or("")).find("\nID=debian") !=
      std::string::npos;
  return is_debian ? "sudo apt-get install nvidia-driver" : "sudo ubuntu-drivers install";
}

#if CUGRAB_HAS_CUDA

std::string cuda_version(int number) {
  return fmt::format("{}.{}", number / 1000, number % 1000 / 10);
}

/// Such as "580.95.05, ", from the kernel module's banner.
std::string module_version(const Machine& machine) {
  std::istringstream banner(machine.text("/proc/driver/nvidia/version").value_or(""));
  for (std::string word; banner >> word;) {
    if (word.find_first_not_of("0123456789.") == std::string::npos && word.size() > 3) {
      return word + ", ";
    }
  }
  return "";
}

/// Returns the number of GPUs.
int examine_cuda(const Machine& machine, Findings& findings) {
  int driver = 0;
  int count = 0;
  cudaDriverGetVersion(&driver);
  const cudaError_t status = cudaGetDeviceCount(&count);
  findings.push_back({"runtime", Verdict::ok, "CUDA " + cuda_version(CUDART_VERSION)});
  if (driver == 0) {
    findings.push_back({"driver", Verdict::warning,
                        "no NVIDIA driver is installed, so cugrab runs on the CPU",
                        driver_fix(machine)});
    return 0;
  }
  const std::string version = module_version(machine) + "for CUDA up to " + cuda_version(driver);
  if (status == cudaSuccess) {
    findings.push_back({"driver", Verdict::ok, version});
    return count;
  }
  const char* access_fix = machine.is_jetson()
                               ? "sudo usermod -aG video,render \"$USER\""
                               : "unset CUDA_VISIBLE_DEVICES; sudo nvidia-modprobe -u";
  findings.push_back({"driver", Verdict::problem, version + ": " + cudaGetErrorString(status),
                      status == cudaErrorInsufficientDriver ? driver_fix(machine) : access_fix});
  return 0;
}

std::string attributes(int ordinal) {
  const auto value = [&](cudaDeviceAttr attribute) {
    int number = 0;
    cudaDeviceGetAttribute(&number, attribute, ordinal);
    return number;
  };
  const auto has = [&](cudaDeviceAttr attribute) { return value(attribute) != 0 ? "yes" : "no"; };
  return fmt::format(
      "compute capability {}.{}; integrated: {}, mapped: {}, registered: {}, managed: {}, "
      "concurrent managed access: {}",
      value(cudaDevAttrComputeCapabilityMajor), value(cudaDevAttrComputeCapabilityMinor),
      has(cudaDevAttrIntegrated), has(cudaDevAttrCanMapHostMemory),
      has(cudaDevAttrHostRegisterSupported), has(cudaDevAttrManagedMemory),
      has(cudaDevAttrConcurrentManagedAccess));
}

#else

int examine_cuda(const Machine& machine, Findings& findings) {
  findings.push_back({"runtime", Verdict::warning, "this build has no CUDA, and runs on the CPU",
                      fmt::format("sudo apt-get install {} && rm -r build && scripts/run",
                                  machine.is_jetson() ? "nvidia-jetpack" : "nvidia-cuda-toolkit")});
  const bool loaded = machine.text("/proc/driver/nvidia/version").has_value();
  findings.push_back(loaded ? Finding{"driver", Verdict::ok, "NVIDIA's is loaded"}
                            : Finding{"driver", Verdict::warning, "no NVIDIA driver is loaded",
                                      driver_fix(machine)});
  return 0;
}

std::string attributes(int /*ordinal*/) { return ""; }

#endif

/// On a ramp that rises by 3 to the right, Sobel gives 24 everywhere but at the sides.
void require_working_kernel(const Device& device) {
  constexpr Size size{64, 16};
  Image ramp(device, size, PixelFormat::mono8);
  Image edges(device, size, PixelFormat::mono8);
  const ImageView in = ramp.host();
  for (int i = 0; i < size.width * size.height; ++i) {
    in.row(i / size.width)[i % size.width] = static_cast<std::uint8_t>(3 * (i % size.width));
  }
  Stream stream(device);
  sobel(ramp, edges, stream);
  const ImageView out = edges.host();
  for (int i = 0; i < size.width * size.height; ++i) {
    const int x = i % size.width;
    if (out.row(i / size.width)[x] != (x == 0 || x == size.width - 1 ? 12 : 24)) {
      throw DeviceError("its result is wrong");
    }
  }
}

void examine_device(const std::string& name, const std::string& facts, Findings& findings) {
  try {
    const Device device = Device::open(name);
    const Memory kind = device.resolve(Memory::automatic);
    if (device.is_gpu()) {
      findings.push_back({"gpu", Verdict::ok, name + ", " + device.info().name + ", " + facts});
    }
    findings.push_back(
        {"memory", Verdict::ok,
         fmt::format("{} calls for '{}' memory, which 'auto' chooses", name, to_string(kind))});
    require_working_kernel(device);
    findings.push_back({"kernel", Verdict::ok, "Sobel ran on " + name + " with the right result"});
  } catch (const Error& error) {
    findings.push_back(
        {"kernel", Verdict::problem,
         fmt::format("Sobel failed on {} ({}): {}", name, facts, error.what()),
         "rm -r build && cmake -B build -G Ninja -DCMAKE_CUDA_ARCHITECTURES=native && "
         "scripts/run doctor"});
  }
}

}  // namespace

void examine_gpu(const Machine& machine, Findings& findings) {
  const int count = examine_cuda(machine, findings);
  for (int i = 0; i < count; ++i)
    examine_device(fmt::format("cuda:{}", i), attributes(i), findings);
  if (count == 0) examine_device("cpu", "no GPU", findings);
}

}  // namespace cugrab::app
