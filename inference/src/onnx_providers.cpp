#include "onnx_providers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "cugrab/error.hpp"
#include "cugrab/internal/backend.hpp"
#include "cugrab/internal/cache.hpp"

namespace cugrab::detail {
namespace {

void require_listed(std::string_view provider) {
  char** names = nullptr;
  int count = 0;
  check_ort(ort().GetAvailableProviders(&names, &count));
  const bool is_listed = std::find(names, names + count, provider) != names + count;
  check_ort(ort().ReleaseAvailableProviders(names, count));
  if (!is_listed) throw InputError("this ONNX Runtime was built without it.");
}

template <class Options>
void add(OrtSessionOptions* session, const OrtApi::GpuProvider<Options>& provider,
         const Stream& stream, std::map<std::string, std::string> settings) {
  settings["device_id"] = std::to_string(Internals::backend(stream.device())->ordinal());
  settings["has_user_compute_stream"] = "1";
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : settings) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  const auto options = make_ort(provider.release, provider.create);
  check_ort(provider.update(options.get(), keys.data(), values.data(), keys.size()));
  check_ort(provider.update_with_value(options.get(), "user_compute_stream", stream.native()));
  check_ort(provider.append(session, options.get()));
}

std::map<std::string, std::string> engine_cache(const std::filesystem::path& model) {
  if (usual_cache_folder().empty()) return {};
  const std::filesystem::path folder = engine_folder(model);
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) return {};
  return {{"trt_engine_cache_enable", "1"}, {"trt_engine_cache_path", folder}};
}

}  // namespace

std::uint64_t model_fingerprint(const std::filesystem::path& model) {
  std::string hashes;
  std::string block(std::size_t{1} << 20U, '\0');
  for (const char* suffix : {"", ".data", "_data"}) {
    std::ifstream file(model.string() + suffix, std::ios::binary);
    while (file.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
      hashes += fmt::format("{:x} ", fingerprint(std::string_view(block).substr(0, file.gcount())));
    }
  }
  return fingerprint(hashes);
}

std::filesystem::path engine_folder(const std::filesystem::path& model) {
  return usual_cache_folder() / "tensorrt" / fmt::format("{:016x}", model_fingerprint(model));
}

OrtOwner<OrtSessionOptions> session_options(const std::filesystem::path& model, Provider provider,
                                            const Stream& stream) {
  auto options = make_ort(ort().ReleaseSessionOptions, ort().CreateSessionOptions);
  // Threads that spin between frames would take cores from the threads that receive frames.
  check_ort(ort().AddSessionConfigEntry(options.get(), "session.force_spinning_stop", "1"));
  if (provider == Provider::tensorrt) {
    require_listed("TensorrtExecutionProvider");
    add(options.get(), ort().tensorrt, stream, engine_cache(model));
  }
  // The CUDA provider also runs the operators that TensorRT lacks.
  if (provider != Provider::cpu) {
    require_listed("CUDAExecutionProvider");
    add(options.get(), ort().cuda, stream, {});
  }
  return options;
}

OrtOwner<OrtMemoryInfo> memory_info(Provider provider, const Device& device) {
  constexpr int plain_allocator = 0;
  constexpr int usual_memory = 0;
  const bool is_cpu = provider == Provider::cpu;
  return make_ort(ort().ReleaseMemoryInfo, ort().CreateMemoryInfo, is_cpu ? "Cpu" : "Cuda",
                  plain_allocator, is_cpu ? 0 : Internals::backend(device)->ordinal(),
                  usual_memory);
}

}  // namespace cugrab::detail
