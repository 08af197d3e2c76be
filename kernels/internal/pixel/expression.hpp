#pragma once

#include "pixel/powers.hpp"
#include "pixel/sampler.hpp"

// A user's expression becomes a program for a stack machine. Every step is either exact in IEEE
// floats or one of cugrab's own polynomials, so the CPU and the GPU agree.
namespace cugrab::detail {
// NOLINTBEGIN(modernize-avoid-c-arrays): NVRTC has no std::array.

/// The codes are grouped by how many values each takes off the stack.
enum class Code : std::uint8_t {
  // clang-format off
  number, v, x, y, c, maximum, width, height,
  negate, logical_not, abs, sqrt, floor, ceil, round, exp, log,
  add, subtract, multiply, divide, remainder, less, less_equal, greater, greater_equal, equal,
  not_equal, logical_and, logical_or, bit_and, bit_or, shift_left, shift_right, min, max, pow,
  choose, clamp,
  // clang-format on
};

CUGRAB_HOST_DEVICE constexpr int operands(Code code) {
  if (code < Code::add) return code < Code::negate ? 0 : 1;
  return code < Code::choose ? 2 : 3;
}

struct Program {
  static constexpr int max_steps = 96;
  static constexpr int max_numbers = 32;
  static constexpr int max_depth = 16;

  float numbers[max_numbers];  ///< They are in the order of the steps that push them.
  Code steps[max_steps];
  int length;
  int maximum;  ///< This is 1 for floats.
  int width;
  int height;
};

/// Computes one sample by running a program.
class Machine {
 public:
  CUGRAB_HOST_DEVICE Machine(const Program& program, float v, int x, int y, int c)
      : program_(program), v_(v), x_(x), y_(y), c_(c) {}

  CUGRAB_HOST_DEVICE void step(Code code) {
    depth_ -= operands(code);
    const float* taken = stack_ + depth_;
    float result = 0;
    // NOLINTBEGIN(clang-analyzer-security.ArrayBound): the parser puts a step after its operands.
    switch (operands(code)) {
      case 0: result = value(code); break;
      case 1: result = unary(code, taken[0]); break;
      case 2: result = binary(code, taken[0], taken[1]); break;
      default: result = ternary(code, taken[0], taken[1], taken[2]);
    }
    stack_[depth_++] = result;
    // NOLINTEND(clang-analyzer-security.ArrayBound)
  }

  template <class Sample>
  [[nodiscard]] CUGRAB_HOST_DEVICE Sample result() const {
    if constexpr (std::is_same_v<Sample, float>) {
      return stack_[0];
    } else {
      return static_cast<Sample>(round_sample(stack_[0], program_.maximum));
    }
  }

  /// Returns the result of a step that takes values, and ignores the values that it does not take.
  static CUGRAB_HOST_DEVICE float apply(Code code, float a, float b, float c) {
    if (operands(code) == 1) return unary(code, a);
    return operands(code) == 2 ? binary(code, a, b) : ternary(code, a, b, c);
  }

 private:
  static CUGRAB_HOST_DEVICE float truth(bool holds) { return holds ? 1.0F : 0.0F; }
  static CUGRAB_HOST_DEVICE float least(float a, float b) { return b < a ? b : a; }
  static CUGRAB_HOST_DEVICE float most(float a, float b) { return b > a ? b : a; }
  static CUGRAB_HOST_DEVICE float real(int whole) { return static_cast<float>(whole); }
  static CUGRAB_HOST_DEVICE int bits(float a) { return round_sample(floorf(a), 1 << 30); }
  static CUGRAB_HOST_DEVICE float shifted(float a, float count, int direction) {
    const auto factor = same_bits<float>((127 + direction * smaller(bits(count), 64)) << 23);
    return floorf(real(bits(a)) * factor);
  }
  static CUGRAB_HOST_DEVICE float logarithm(float a) { return a > 0 ? binary_log(a) : -1e30F; }
  static CUGRAB_HOST_DEVICE float power(float a, float b) {
    if (a == 0 && b > 0) return 0;
    const float size = b == 0 ? 1 : power_of_two(b * logarithm(fabsf(a)));
    return a < 0 && fabsf(fmodf(b, 2)) == 1 ? -size : size;
  }

  CUGRAB_HOST_DEVICE float value(Code code) {
    switch (code) {
      case Code::number: return program_.numbers[numbers_taken_++];
      case Code::v: return v_;
      case Code::x: return real(x_);
      case Code::y: return real(y_);
      case Code::c: return real(c_);
      case Code::maximum: return real(program_.maximum);
      case Code::width: return real(program_.width);
      default: return real(program_.height);
    }
  }

  static CUGRAB_HOST_DEVICE float unary(Code code, float a) {
    switch (code) {
      case Code::negate: return -a;
      case Code::logical_not: return truth(a == 0);
      case Code::abs: return fabsf(a);
      case Code::sqrt: return sqrtf(a);
      case Code::floor: return floorf(a);
      case Code::ceil: return ceilf(a);
      case Code::round: return floorf(a + 0.5F);
      case Code::exp: return power_of_two(a * 1.44269504F);
      default: return logarithm(a) * 0.693147181F;
    }
  }

  static CUGRAB_HOST_DEVICE float binary(Code code, float a, float b) {
    switch (code) {
      case Code::add: return a + b;
      case Code::subtract: return a - b;
      case Code::multiply: return a * b;
      case Code::divide: return a / b;
      case Code::remainder: return fmodf(a, b);
      case Code::less: return truth(a < b);
      case Code::less_equal: return truth(a <= b);
      case Code::greater: return truth(a > b);
      case Code::greater_equal: return truth(a >= b);
      case Code::equal: return truth(a == b);
      case Code::not_equal: return truth(a != b);
      case Code::logical_and: return truth(a != 0 && b != 0);
      case Code::logical_or: return truth(a != 0 || b != 0);
      case Code::bit_and: return real(bits(a) & bits(b));
      case Code::bit_or: return real(bits(a) | bits(b));
      case Code::shift_left: return shifted(a, b, 1);
      case Code::shift_right: return shifted(a, b, -1);
      case Code::min: return least(a, b);
      case Code::max: return most(a, b);
      default: return power(a, b);
    }
  }

  static CUGRAB_HOST_DEVICE float ternary(Code code, float a, float b, float c) {
    if (code == Code::clamp) return least(most(a, b), c);
    return a != 0 ? b : c;
  }

  const Program& program_;
  float v_;
  int x_;
  int y_;
  int c_;
  int numbers_taken_ = 0;
  int depth_ = 0;
  float stack_[Program::max_depth]{};
};

/// A program whose steps are known at compile time, so that the compiler removes the stack machine.
/// The program's numbers remain kernel arguments.
template <class Pixel, int... steps>
struct Formula : PlainSampler<Pixel> {
  Program program;

  template <class In>
  [[nodiscard]] CUGRAB_HOST_DEVICE auto pixel(const In& in, int x, int y) const {
    auto samples = in.at(x, y);
    CUGRAB_UNROLL
    for (int c = 0; c < Pixel::channels; ++c) {
      Machine machine(program, static_cast<float>(samples.of[c]), x, y, c);
      (machine.step(static_cast<Code>(steps)), ...);
      samples.of[c] = machine.result<typename Pixel::Sample>();
    }
    return samples;
  }
};

// NOLINTEND(modernize-avoid-c-arrays)
}  // namespace cugrab::detail
