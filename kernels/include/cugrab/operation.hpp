#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "cugrab/operand.hpp"
#include "cugrab/stream.hpp"

namespace cugrab {
/// What an operation works on. In a pipeline, a stage gets the conversions that make its input so.
enum class Takes {
  anything,
  unpacked,
  plain,    ///< Mono, Bayer, RGB or float.
  picture,  ///< Mono or RGB.
  gray,     ///< Mono.
  colour,   ///< RGB.
};

namespace detail {

struct Job;
struct Plane;

/// The part that an operation can play in a fused kernel.
enum class Role {
  none,
  copy,      ///< Changes nothing.
  map,       ///< A `PixelMap`.
  correct,   ///< A sampler that will `apply` its table's `Entry` for a pixel to that pixel.
  formula,   ///< A sampler that reads only its own pixel, and is worth compiling even by itself.
  mend,      ///< A sampler that reads its own pixel, and now and then the neighbours.
  window,    ///< A `Window`.
  resample,  ///< Any other sampler.
  crop,
  flip_x,
  flip_y,
};

/// Whether a map is one function of each sample. A costly one takes a sample beyond its depth for
/// the largest, and so can be looked up in a table.
enum class Curve { none, cheap, costly };

struct Fusion {
  Role role = Role::none;
  /// Spells the type of the arithmetic with which the constants start.
  std::string (*type_name)(const void* constants) = nullptr;
  /// A map's repeats for a pixel, a window's radius, or a resampler's taps along an axis.
  int reach = 0;
  /// What a crop keeps, or where a resampler puts the picture.
  Rect part{};
  Curve curve = Curve::none;
};

/// A kernel with its constants.
struct Prepared {
  using Constants = std::array<std::byte, 272>;

  void (*enqueue)(const void* constants, const Job& job) = nullptr;
  alignas(8) Constants constants{};
  std::shared_ptr<Buffer> table;  ///< What is too large to travel as an argument.
  bool reads_once = true;
  Fusion fusion;
};

struct Plan {
  ImageSpec output;
  Prepared kernel;
};

/// The input's side of every operation, whatever its output is.
class Launcher {
 public:
  Launcher(const char* name, Device device, const ImageSpec& input, Prepared kernel)
      : name_(name), device_(std::move(device)), input_(input), kernel_(std::move(kernel)) {}

  [[nodiscard]] const char* name() const noexcept { return name_; }
  [[nodiscard]] const Device& device() const noexcept { return device_; }
  [[nodiscard]] const ImageSpec& input() const noexcept { return input_; }
  [[nodiscard]] const Prepared& kernel() const noexcept { return kernel_; }

  /// Checks the input, and calls `work` with the caller's stream, or with one that it then waits
  /// for.
  template <class Work>
  void with_stream(const InputImage& in, OptionalStream given, const Work& work) const {
    const std::shared_ptr<Stream> own = given ? nullptr : own_stream();
    Stream& stream = given ? *given : *own;
    check(in, stream);
    work(stream);
    if (own) own->synchronize();
  }

  /// Throws `InputError` unless `output`, where a result is to go, is this device.
  void require_device(const Device& output) const;
  void enqueue(const InputImage& in, const Plane& out, Stream& stream) const;

 private:
  void check(const InputImage& in, const Stream& stream) const;
  [[nodiscard]] std::shared_ptr<Stream> own_stream() const;

  const char* name_;
  Device device_;
  ImageSpec input_;
  Prepared kernel_;
  mutable std::shared_ptr<Stream> own_stream_;
};

}  // namespace detail

/// Work on one image that is prepared once, for a device and an input's size and format, and then
/// run any number of times. Its subclasses add only `takes` and a constructor, which throws
/// `InputError` for a format or an option that it does not take, so any of them can be kept as an
/// `Operation`.
///
/// One operation may run on many streams and threads at once. Integer results round to nearest and
/// saturate at their depth, and are the same on the CPU and the GPU. Borders replicate.
class Operation {
 public:
  [[nodiscard]] const Device& device() const noexcept { return launcher_.device(); }
  [[nodiscard]] const ImageSpec& input() const noexcept { return launcher_.input(); }
  [[nodiscard]] const ImageSpec& output() const noexcept { return output_; }

  /// Views may have any pitch and alignment. Throws `InputError`, with nothing enqueued, if an
  /// image has another size, format or device, or if the two overlap.
  ///
  /// Only a first run may allocate: a stream when it is given none, or the stream's scratch memory.
  void operator()(const InputImage& in, const OutputImage& out, OptionalStream stream = {}) const;

  // Internal.
  [[nodiscard]] const detail::Launcher& launcher() const noexcept { return launcher_; }

 protected:
  Operation(const char* name, const Device& device, const ImageSpec& in, detail::Plan plan)
      : launcher_(name, device, in, std::move(plan.kernel)), output_(plan.output) {}

 private:
  detail::Launcher launcher_;
  ImageSpec output_;
};

namespace detail {

/// What each operation's function does. Preparing allocates nothing, and costs well under a launch.
template <class Class, class... Options>
void run_once(const InputImage& in, const OutputImage& out, OptionalStream stream,
              const Options&... options) {
  Class(device_for(stream, in, out), in.peek().spec(), options...)(in, out, stream);
}

}  // namespace detail
}  // namespace cugrab
