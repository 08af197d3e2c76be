#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cugrab/error.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/model_session.hpp"
#include "cugrab/internal/prediction_state.hpp"
#include "cugrab/internal/text.hpp"
#include "onnx_providers.hpp"

namespace cugrab::detail {
namespace {

/// These are ONNX's numbers for the element types, in the order of `ElementType`.
constexpr std::array element_types{1, 10, 11, 3, 2, 5, 4, 6, 7, 9};

/// A dimension that the model leaves dynamic is -1.
ArraySpec spec_of(const std::string& name, const OrtTypeInfo* info) {
  const auto* tensor = ask_ort<const OrtShape*>(ort().CastTypeInfoToTensorInfo, info);
  const auto* type = tensor == nullptr
                         ? element_types.end()
                         : std::find(element_types.begin(), element_types.end(),
                                     ask_ort<int>(ort().GetTensorElementType, tensor));
  if (type == element_types.end()) {
    throw InputError(fmt::format("its '{}' is not a tensor of common numbers.", abridged(name)));
  }
  std::vector<std::int64_t> shape(ask_ort<std::size_t>(ort().GetDimensionsCount, tensor));
  check_ort(ort().GetDimensions(tensor, shape.data(), shape.size()));
  return {name, shape, static_cast<ElementType>(type - element_types.begin())};
}

TensorSpec as_image(const ArraySpec& input, std::optional<Size> open_size) {
  const std::vector<std::int64_t>& shape = input.shape;
  const auto is_channels = [&](std::size_t axis) { return shape[axis] == 1 || shape[axis] == 3; };
  const bool is_real = input.type == ElementType::f32 || input.type == ElementType::f16;
  if (!is_real || shape.size() != 4 || shape[0] > max_batch_size ||
      (!is_channels(1) && !is_channels(3) && shape[1] >= 0)) {
    throw InputError(fmt::format(
        "its input is {}. Export it for 1 to {} images of 1 or 3 channels, in f32 or f16.",
        to_string(input), max_batch_size));
  }
  const bool is_planar = is_channels(1) || !is_channels(3);
  const auto side = [&](std::size_t axis, int Size::*which) -> std::int64_t {
    if (shape[axis] >= 0) return shape[axis];
    if (open_size) return *open_size.*which;
    throw InputError("it leaves its input's size open. Give one.");
  };
  const std::int64_t height = side(is_planar ? 2 : 1, &Size::height);
  const std::int64_t width = side(is_planar ? 3 : 2, &Size::width);
  require_valid_size("its input", width, height);
  return {{static_cast<int>(width), static_cast<int>(height)},
          shape[is_planar ? 1 : 3] == 1 ? 1 : 3,
          is_planar ? TensorLayout::nchw : TensorLayout::nhwc,
          input.type == ElementType::f32 ? TensorType::f32 : TensorType::f16};
}

/// Returns the description of a batch of `size` such arrays, which lie along the first axis.
ArraySpec batch_of(ArraySpec spec, std::size_t size) {
  if (!spec.shape.empty()) spec.shape.front() *= static_cast<std::int64_t>(size);
  return spec;
}

bool has_batch_axis(const ArraySpec& spec, std::size_t size) {
  return !spec.shape.empty() && spec.shape.front() == static_cast<std::int64_t>(size);
}

/// Fills the images from `begin` to `end` of a batch with noise from 0.125 to 1. An image's noise
/// depends only on its place in the batch.
void fill_with_noise(void* batch, const ArraySpec& image, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin * image.count(), last = end * image.count(); i < last; ++i) {
    const auto level = static_cast<std::uint32_t>((i * 2654435761U >> 7U) % 0xC00U);
    if (image.type == ElementType::f16) {
      static_cast<std::uint16_t*>(batch)[i] = static_cast<std::uint16_t>(0x3000U + level);
    } else {
      static_cast<std::uint32_t*>(batch)[i] = 0x3E000000U + (level << 13U);
    }
  }
}

/// A GPU may add in another order on each run, so the last digits do not count.
bool agree_closely(const ArrayView& a, const ArrayView& b) {
  for (std::size_t i = 0, count = a.spec.count(); i < count; ++i) {
    if (std::abs(a[i] - b[i]) > 1e-5 + 1e-3 * std::abs(a[i])) return false;
  }
  return true;
}

class OnnxSession final : public ModelSession {
 public:
  OnnxSession(const std::filesystem::path& path, const ModelOptions& options, Provider provider,
              const Stream& stream)
      : session_(make_ort(ort().ReleaseSession, ort().CreateSession, ort_environment(),
                          path.c_str(), session_options(path, provider, stream).get())),
        memory_(memory_info(provider, stream.device())),
        host_memory_(memory_info(Provider::cpu, stream.device())),
        binding_(make_binding()),
        run_options_(make_ort(ort().ReleaseRunOptions, ort().CreateRunOptions)) {
    read_inputs(options.size);
    read_custom_metadata();
    read_outputs(chosen_outputs(options.outputs));
    offsets_ = array_offsets(outputs);
    check_ort(ort().AddRunConfigEntry(run_options_.get(), "disable_synchronize_execution_providers",
                                      "1"));
  }

  void run(const ModelInputs& in, void* out, std::size_t size) override {
    if (size != shapes_.size) shapes_ = shapes_for(size);
    bind_inputs(binding_.get(), shapes_.input, in, memory_.get());
    bind_outputs(binding_.get(), shapes_, out, memory_.get());
    check_ort(ort().RunWithBinding(session_.get(), run_options_.get(), binding_.get()));
  }

  std::optional<std::string> find_batch_obstacle() override try {
    if (fixed_batch == 1) return "its batch size is fixed at 1";
    const Shapes shapes = shapes_for(std::max<std::size_t>(fixed_batch, 2));
    const std::vector<ArraySpec> found = try_out(array_names(outputs), shapes.size);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (has_batch_axis(found[i], shapes.size) && found[i] == shapes.outputs[i]) continue;
      return fmt::format("the first axis of its output '{}' is not the batch",
                         abridged(outputs[i].name));
    }
    // The first and the last image must each give the same beside noise as beside black images.
    Buffer crowded = run_on_noise(shapes, 0, shapes.size);
    for (const std::size_t place : {std::size_t{0}, shapes.size - 1}) {
      Buffer alone = run_on_noise(shapes, place, place + 1);
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        const std::size_t offset = shapes.size * offsets_[i] + place * outputs[i].size_bytes();
        const auto view = [&](Buffer& all) {
          return ArrayView{outputs[i], static_cast<const std::byte*>(all.host()) + offset};
        };
        if (agree_closely(view(crowded), view(alone))) continue;
        return fmt::format("its output '{}' depends on the other images of a batch",
                           abridged(outputs[i].name));
      }
    }
    return std::nullopt;
  } catch (const InputError& error) {
    return fmt::format("a trial batch failed ({})", error.what());
  }

 private:
  /// Describes the arrays of a whole batch.
  struct Shapes {
    std::size_t size = 0;
    ArraySpec input{};
    std::vector<ArraySpec> outputs{};
  };

  static OrtOwner<OrtValue> wrap(const ArraySpec& spec, void* data, const OrtMemoryInfo* memory) {
    return make_ort(ort().ReleaseValue, ort().CreateTensorWithDataAsOrtValue, memory, data,
                    spec.size_bytes(), spec.shape.data(), spec.shape.size(),
                    element_types.at(static_cast<std::size_t>(spec.type)));
  }

  [[nodiscard]] Shapes shapes_for(std::size_t size) const {
    Shapes shapes{size, batch_of(input_, size)};
    for (const ArraySpec& output : outputs) shapes.outputs.push_back(batch_of(output, size));
    return shapes;
  }

  void bind_inputs(OrtIoBinding* binding, const ArraySpec& spec, const ModelInputs& in,
                   const OrtMemoryInfo* memory) const {
    for (std::size_t i = 0; i < input_count; ++i) {
      check_ort(
          ort().BindInput(binding, input_names_[i].c_str(), wrap(spec, in.at(i), memory).get()));
    }
  }

  void bind_outputs(OrtIoBinding* binding, const Shapes& shapes, void* out,
                    const OrtMemoryInfo* memory) const {
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      const auto value =
          wrap(shapes.outputs[i], static_cast<std::byte*>(out) + shapes.size * offsets_[i], memory);
      check_ort(ort().BindOutput(binding, outputs[i].name.c_str(), value.get()));
    }
  }

  [[nodiscard]] OrtOwner<OrtIoBinding> make_binding() const {
    return make_ort(ort().ReleaseIoBinding, ort().CreateIoBinding, session_.get());
  }

  void run_and_wait(const OrtIoBinding* binding) const {
    const auto waiting = make_ort(ort().ReleaseRunOptions, ort().CreateRunOptions);
    check_ort(ort().RunWithBinding(session_.get(), waiting.get(), binding));
  }

  /// Returns the outputs of a batch that is black, apart from the images from `begin` to `end`.
  [[nodiscard]] Buffer run_on_noise(const Shapes& shapes, std::size_t begin,
                                    std::size_t end) const {
    Buffer in(Device::open("cpu"), shapes.input.size_bytes());
    Buffer out(in.device(), shapes.size * offsets_.back());
    fill_with_noise(in.host(), input_, begin, end);
    const auto binding = make_binding();
    bind_inputs(binding.get(), shapes.input, {in.host(), in.host()}, host_memory_.get());
    bind_outputs(binding.get(), shapes, out.host(), host_memory_.get());
    run_and_wait(binding.get());
    return out;
  }

  template <class Count, class Name>
  std::vector<std::string> names(Count count, Name name) const {
    auto* allocator = ask_ort<OrtAllocator*>(ort().GetAllocatorWithDefaultOptions);
    std::vector<std::string> all(ask_ort<std::size_t>(count, session_.get()));
    for (std::size_t i = 0; i < all.size(); ++i) {
      char* text = ask_ort<char*>(name, session_.get(), i, allocator);
      all[i] = text;
      check_ort(ort().AllocatorFree(allocator, text));
    }
    return all;
  }

  void read_custom_metadata() {
    auto* allocator = ask_ort<OrtAllocator*>(ort().GetAllocatorWithDefaultOptions);
    const auto entries =
        make_ort(ort().ReleaseModelMetadata, ort().SessionGetModelMetadata, session_.get());
    metadata = std::make_shared<ModelMetadata>(read_metadata([&](const char* key) {
      char* found =
          ask_ort<char*>(ort().ModelMetadataLookupCustomMetadataMap, entries.get(), allocator, key);
      if (found == nullptr) return std::string();
      std::string text = found;
      check_ort(ort().AllocatorFree(allocator, found));
      return text;
    }));
  }

  void read_inputs(std::optional<Size> open_size) {
    input_names_ = names(ort().SessionGetInputCount, ort().SessionGetInputName);
    input_count = input_names_.size();
    const auto declared = [&](std::size_t i) {
      const auto info =
          make_ort(ort().ReleaseTypeInfo, ort().SessionGetInputTypeInfo, session_.get(), i);
      return spec_of(input_names_[i], info.get());
    };
    const bool is_pair = input_count == 2 && declared(0).shape == declared(1).shape &&
                         declared(0).type == declared(1).type;
    if (input_count != 1 && !is_pair) {
      throw InputError(
          fmt::format("it has {} inputs ({}). Export it with one image, or with two of the same "
                      "shape and type.",
                      input_count, fmt::join(input_names_, ", ")));
    }
    input_ = declared(0);
    input = as_image(input_, open_size);
    fixed_batch = static_cast<std::size_t>(std::max<std::int64_t>(input_.shape.front(), 0));
    has_open_size = *std::min_element(input_.shape.begin() + 1, input_.shape.end()) < 0;
    const std::array<int, 4> shape = input.shape();
    input_.shape.assign(shape.begin(), shape.end());
  }

  [[nodiscard]] std::vector<std::string> chosen_outputs(
      const std::vector<std::string>& wanted) const {
    const auto all = names(ort().SessionGetOutputCount, ort().SessionGetOutputName);
    for (const std::string& name : wanted) {
      if (std::find(all.begin(), all.end(), name) != all.end()) continue;
      throw InputError(fmt::format("it has no output '{}'. {}", abridged(name), advice(name, all)));
    }
    return wanted.empty() ? all : wanted;
  }

  void read_outputs(const std::vector<std::string>& wanted) {
    outputs = try_out(wanted, std::max<std::size_t>(fixed_batch, 1));
    for (ArraySpec& output : outputs) {
      if (output.count() == 0) {
        throw InputError(fmt::format(
            "the size of its output '{}' depends on the picture. Export it without suppression.",
            abridged(output.name)));
      }
      if (fixed_batch <= 1) continue;
      if (!has_batch_axis(output, fixed_batch)) {
        throw InputError(fmt::format(
            "it takes {} images, but its output '{}' is {}. Export it for one image, or with the "
            "batch as each output's first axis.",
            fixed_batch, abridged(output.name), to_string(output)));
      }
      output.shape.front() = 1;
    }
  }

  /// A run on black images shows the outputs' shapes, and has the provider prepare its kernels.
  [[nodiscard]] std::vector<ArraySpec> try_out(const std::vector<std::string>& wanted,
                                               std::size_t size) const {
    const ArraySpec images = batch_of(input_, size);
    Buffer black(Device::open("cpu"), images.size_bytes());
    const auto binding = make_binding();
    bind_inputs(binding.get(), images, {black.host(), black.host()}, host_memory_.get());
    for (const std::string& name : wanted) {
      check_ort(ort().BindOutputToDevice(binding.get(), name.c_str(), memory_.get()));
    }
    run_and_wait(binding.get());

    auto* allocator = ask_ort<OrtAllocator*>(ort().GetAllocatorWithDefaultOptions);
    OrtValue** first = nullptr;
    std::size_t count = 0;
    check_ort(ort().GetBoundOutputValues(binding.get(), allocator, &first, &count));
    std::vector<OrtOwner<OrtValue>> values;
    values.reserve(count);
    for (std::size_t i = 0; i < count; ++i) values.emplace_back(first[i], ort().ReleaseValue);
    check_ort(ort().AllocatorFree(allocator, static_cast<void*>(first)));
    std::vector<ArraySpec> found;
    for (std::size_t i = 0; i < count; ++i) {
      const auto info = make_ort(ort().ReleaseTypeInfo, ort().GetTypeInfo, values[i].get());
      found.push_back(spec_of(wanted[i], info.get()));
    }
    return found;
  }

  OrtOwner<OrtSession> session_;
  OrtOwner<OrtMemoryInfo> memory_;
  OrtOwner<OrtMemoryInfo> host_memory_;
  OrtOwner<OrtIoBinding> binding_;
  OrtOwner<OrtRunOptions> run_options_;
  std::vector<std::string> input_names_;
  ArraySpec input_;
  Shapes shapes_;  ///< These are the shapes of the latest run.
  std::vector<std::size_t> offsets_;
};

}  // namespace

std::unique_ptr<ModelSession> open_session(const std::filesystem::path& path,
                                           const ModelOptions& options, Provider provider,
                                           const Stream& stream) {
  return std::make_unique<OnnxSession>(path, options, provider, stream);
}

}  // namespace cugrab::detail
