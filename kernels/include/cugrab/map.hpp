#pragma once

#include <string_view>

#include "cugrab/operation.hpp"

namespace cugrab {

/// Makes each sample from an expression such as "v > 100 ? max - v : x % 2". docs/operations.md has
/// the grammar. Mono, Bayer, RGB or float to the same.
///
/// By itself it interprets the expression. A `Pipeline` on a GPU compiles it.
class Map : public Operation {
 public:
  static constexpr Takes takes = Takes::plain;

  Map(const Device& device, const ImageSpec& in, std::string_view expression);
};

inline void map(const InputImage& in, const OutputImage& out, std::string_view expression,
                OptionalStream stream = {}) {
  detail::run_once<Map>(in, out, stream, expression);
}

}  // namespace cugrab
