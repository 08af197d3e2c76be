#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "cugrab/cugrab.hpp"

namespace cugrab::app {

using Result = std::variant<Image, Tensor>;

/// Operations that run one after another, on frames of one size and format.
class Chain {
 public:
  Chain(Device device, const ImageSpec& input)
      : device_(std::move(device)), input_(input), now_(input) {}

  [[nodiscard]] const Device& device() const noexcept { return device_; }
  [[nodiscard]] const ImageSpec& input() const noexcept { return input_; }
  /// Of the last image.
  [[nodiscard]] const ImageSpec& output() const noexcept { return now_; }
  [[nodiscard]] std::optional<TensorSpec> tensor() const;
  [[nodiscard]] bool is_empty() const noexcept { return steps_.empty(); }

  template <class Class, class... Options>
  void add(const Options&... options) {
    append(Class(device_, now_, options...));
  }
  void add_stats();
  void add_tensor(const TensorOptions& options);

  // Each adds the conversions that make the last image so, if it is not.
  void make_unpacked();
  /// Mono, Bayer or RGB.
  void make_plain();
  /// Mono or RGB.
  void make_picture();
  void make_gray();
  void make_colour();

  /// Allocates the images between the steps. Call it once, after the last step is added.
  void allocate();
  [[nodiscard]] Result make_result() const;
  [[nodiscard]] bool fits(const Result& result) const;

  /// Without a step that makes an image, the frame is copied only if `keep` says that anybody will
  /// look.
  void run(const ImageView& frame, Result& result, bool keep, Stream& stream);
  /// Of the last frame, which it waits for.
  [[nodiscard]] std::optional<ImageStats> stats() const;

 private:
  struct Step {
    Operation operation;
    std::optional<Image> out{};  ///< Empty for the one that writes the result.
  };

  /// It looks at the image after so many steps.
  struct Probe {
    std::size_t after;
    std::vector<Step> conversions;
    Stats stats;
    StatsResult result;
  };

  void append(const Operation& operation);
  void probe(std::size_t after, const InputImage& image, Stream& stream);

  Device device_;
  ImageSpec input_;
  ImageSpec now_;
  std::vector<Step> steps_;
  std::optional<Probe> probe_;
  std::optional<ToTensor> tensor_;
};

}  // namespace cugrab::app
