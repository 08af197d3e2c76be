#pragma once

#include <array>

#include "cugrab/operation.hpp"

namespace cugrab {

/// The gains of a white balance.
struct Gains {
  double red = 1;
  double green = 1;
  double blue = 1;
};

enum class AutoBalance {
  grayworld,  ///< The gains bring an image's means of red and blue to its mean of green.
};

/// A colour correction matrix, row by row. The first three factors make red from R, G and B.
using ColourMatrix = std::array<double, 9>;

/// Sets the white balance, by multiplying each colour by its gain.
///
/// - Input: RGB
/// - Output: the input's size and format
/// - Limits: Each gain is from 0 to 32.
class Balance : public Operation {
 public:
  static constexpr Takes takes = Takes::colour;

  Balance(const Device& device, const ImageSpec& in, const Gains& gains);
  /// Finds the gains from each image itself, and multiplies them by `gains`. A product above 32
  /// becomes 32.
  Balance(const Device& device, const ImageSpec& in, AutoBalance method, const Gains& gains = {});
};

inline void balance(const InputImage& in, const OutputImage& out, const Gains& gains,
                    OptionalStream stream = {}) {
  detail::run_once<Balance>(in, out, stream, gains);
}

inline void balance(const InputImage& in, const OutputImage& out, AutoBalance method,
                    OptionalStream stream = {}) {
  detail::run_once<Balance>(in, out, stream, method);
}

/// Applies a colour correction matrix.
///
/// - Input: RGB
/// - Output: the input's size and format
/// - Limits: Each factor is from -32 to 32.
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
