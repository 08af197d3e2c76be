#pragma once

#include <array>
#include <utility>

#include "pixel/expression.hpp"

namespace cugrab::detail {

/// Runs a program on the CPU with the same results as `Machine`. Each step works on a batch of
/// samples, so that it is decoded seldom and its loop can be vectorized.
class BatchMachine {
 public:
  BatchMachine(const Program& program, int channels) : program_(program), channels_(channels) {}

  template <class Sample>
  void map_row(const std::uint8_t* __restrict in, std::uint8_t* __restrict out, int samples,
               int y) {
    for (int first = 0; first < samples; first += size) {
      const int count = smaller(size, samples - first);
      for (int i = 0; i < count; ++i)
        samples_[i] = static_cast<float>(load_sample<Sample>(in, first + i));
      const float* results = run(first, y);
      const int maximum = program_.maximum;
      for (int i = 0; i < count; ++i) {
        if constexpr (std::is_same_v<Sample, float>) {
          store_sample(out, first + i, results[i]);
        } else {
          store_sample(out, first + i, static_cast<Sample>(round_sample(results[i], maximum)));
        }
      }
    }
  }

 private:
  static constexpr int size = 256;
  static constexpr int first_operator = static_cast<int>(Code::negate);
  static constexpr int operators = static_cast<int>(Code::clamp) + 1 - first_operator;
  using Batch = std::array<float, size>;

  /// Returns the results for the batch that starts at sample `first` of row `y`.
  const float* run(int first, int y) {
    int depth = 0;
    int numbers_taken = 0;
    for (int i = 0; i < program_.length; ++i) {
      const Code code = program_.steps[i];
      depth -= operands(code);
      Batch* top = &stack_[depth++];
      switch (code) {
        case Code::number: top->fill(program_.numbers[numbers_taken++]); break;
        case Code::v: *top = samples_; break;
        case Code::x:
        case Code::c: number_samples(*top, first, code); break;
        case Code::y: top->fill(static_cast<float>(y)); break;
        case Code::maximum: top->fill(static_cast<float>(program_.maximum)); break;
        case Code::width: top->fill(static_cast<float>(program_.width)); break;
        case Code::height: top->fill(static_cast<float>(program_.height)); break;
        default: apply_one_of(code, top, std::make_integer_sequence<int, operators>());
      }
    }
    return stack_[0].data();
  }

  void number_samples(Batch& batch, int first, Code code) const {
    for (int i = 0; i < size; ++i) {
      const int x = channels_ == 1 ? first + i : (first + i) / 3;
      batch[i] = static_cast<float>(code == Code::x ? x : first + i - x * channels_);
    }
  }

  template <int... offsets>
  static void apply_one_of(Code code, Batch* taken,
                           std::integer_sequence<int, offsets...> /*all*/) {
    (apply_if<static_cast<Code>(first_operator + offsets)>(code, taken), ...);
  }

  template <Code known>
  static void apply_if(Code code, Batch* taken) {
    if (code != known) return;
    constexpr int last = operands(known) - 1;
    for (int i = 0; i < size; ++i) {
      taken[0][i] = Machine::apply(known, taken[0][i], taken[last > 0 ? 1 : 0][i], taken[last][i]);
    }
  }

  Program program_;
  int channels_;
  alignas(64) Batch samples_{};
  alignas(64) std::array<Batch, Program::max_depth> stack_{};
};

}  // namespace cugrab::detail
