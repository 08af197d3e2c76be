#pragma once

#include <array>

#include "cugrab/operation.hpp"

namespace cugrab {

/// Each from 0 to 32.
struct Gains {
  double red = 1;
  double green = 1;
  double blue = 1;
};

/// By rows: the first three make red from R, G and B. Each from -32 to 32.
using ColourMatrix = std::array<double, 9>;

/// Scales each colour. RGB to the same.
class Balance : public Operation {
 public:
  static constexpr Takes takes = Takes::colour;

  Balance(const Device& device, const ImageSpec& in, const Gains& gains);
};

inline void balance(const InputImage& in, const OutputImage& out, const Gains& gains,
                    OptionalStream stream = {}) {
  detail::run_once<Balance>(in, out, stream, gains);
}

/// Mixes the colours. RGB to the same.
class Matrix : public Operation {
 public:
  static constexpr Takes takes = Takes::colour;

  Matrix(const Device& device, const ImageSpec& in, const ColourMatrix& values);
};

inline void matrix(const InputImage& in, const OutputImage& out, const ColourMatrix& values,
                   OptionalStream stream = {}) {
  detail::run_once<Matrix>(in, out, stream, values);
}

}  // namespace cugrab
