#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "cugrab/internal/expression_parser.hpp"

namespace cugrab::detail {
namespace {

double as_truth(bool holds) { return holds ? 1 : 0; }

/// The bitwise operators take whole numbers from 0 to 2^30, as they do on pixels.
std::int64_t as_bits(double a) {
  return a > 0 ? static_cast<std::int64_t>(std::min(a, double{1 << 30})) : 0;
}

double shifted_bits(double a, double count, int direction) {
  const auto places = static_cast<int>(std::min<std::int64_t>(as_bits(count), 64));
  return std::floor(std::ldexp(static_cast<double>(as_bits(a)), direction * places));
}

double unary_result(Code code, double a) {
  switch (code) {
    case Code::negate: return -a;
    case Code::logical_not: return as_truth(a == 0);
    case Code::abs: return std::abs(a);
    case Code::sqrt: return std::sqrt(a);
    case Code::floor: return std::floor(a);
    case Code::ceil: return std::ceil(a);
    case Code::round: return std::floor(a + 0.5);
    case Code::exp: return std::exp(a);
    default: return std::log(a);
  }
}

double binary_result(Code code, double a, double b) {
  switch (code) {
    case Code::add: return a + b;
    case Code::subtract: return a - b;
    case Code::multiply: return a * b;
    case Code::divide: return a / b;
    case Code::remainder: return std::fmod(a, b);
    case Code::less: return as_truth(a < b);
    case Code::less_equal: return as_truth(a <= b);
    case Code::greater: return as_truth(a > b);
    case Code::greater_equal: return as_truth(a >= b);
    case Code::equal: return as_truth(a == b);
    case Code::not_equal: return as_truth(a != b);
    case Code::logical_and: return as_truth(a != 0 && b != 0);
    case Code::logical_or: return as_truth(a != 0 || b != 0);
    case Code::bit_and: return static_cast<double>(as_bits(a) & as_bits(b));
    case Code::bit_or: return static_cast<double>(as_bits(a) | as_bits(b));
    case Code::shift_left: return shifted_bits(a, b, 1);
    case Code::shift_right: return shifted_bits(a, b, -1);
    case Code::min: return std::min(a, b);
    case Code::max: return std::max(a, b);
    default: return std::pow(a, b);
  }
}

double ternary_result(Code code, double a, double b, double c) {
  if (code == Code::clamp) return std::min(std::max(a, b), c);
  return a != 0 ? b : c;
}

}  // namespace

double evaluate(const Expression& expression, const double* values) {
  std::array<double, Program::max_depth> stack{};
  const double* numbers = expression.numbers.data();
  std::size_t depth = 0;
  for (const Code code : expression.steps) {
    depth -= operands(code);
    double& top = stack.at(depth++);
    switch (operands(code)) {
      case 0: top = code == Code::number ? *numbers++ : *values++; break;
      case 1: top = unary_result(code, top); break;
      case 2: top = binary_result(code, top, stack.at(depth)); break;
      default: top = ternary_result(code, top, stack.at(depth), stack.at(depth + 1));
    }
  }
  return stack[0];
}

}  // namespace cugrab::detail
