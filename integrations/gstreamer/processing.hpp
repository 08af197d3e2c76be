#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cugrab/pipeline.hpp"
#include "cugrab/result_pool.hpp"

namespace cugrab::plugin {

/// The stages of an element's `pipeline` property. Use them on one thread at a time.
class Stages {
 public:
  /// Throws `InputError` if the text is wrong, or if it gives anything but one image.
  explicit Stages(const std::string& text);

  [[nodiscard]] bool is_empty() const noexcept { return is_empty_; }

  /// Returns what the stages make of an input. Throws `InputError` if they cannot take it.
  [[nodiscard]] ImageSpec result_of(const ImageSpec& input);

  /// Returns the stages, followed by the conversion of their result to one of the formats that
  /// `deliverable_as` gives for it.
  [[nodiscard]] Graph graph_for(const ImageSpec& input, PixelFormat delivered);

 private:
  bool is_empty_;
  Graph graph_;
  ImageSpec last_input_;
  std::optional<ImageSpec> last_result_;
};

/// Runs a planned pipeline into results that may outlive it.
class Processor {
 public:
  /// Throws `InputError` unless the stages turn `input` into an image of `output`'s size.
  Processor(const Device& device, Stages& stages, const ImageSpec& input, const ImageSpec& output,
            Memory input_memory);

  [[nodiscard]] const std::vector<std::string>& warnings() const { return pipeline_.warnings(); }

  /// Returns when the result is ready, and the input is no longer needed.
  [[nodiscard]] ResultLease run(const InputImage& input, Stream& stream);

 private:
  Pipeline pipeline_;
  ResultPool results_;
};

}  // namespace cugrab::plugin
