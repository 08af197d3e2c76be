// A libFuzzer target: whatever the parser accepts must run within its stack, to a sample in range.

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "cugrab/error.hpp"
#include "cugrab/internal/expression_parser.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cugrab::detail;
  try {
    const Expression condition =
        parse_condition({reinterpret_cast<const char*>(data), size}, {"a.b", "1-a.b"});
    const std::vector<double> values(condition.variables.size(), 7);
    static_cast<void>(evaluate(condition, values.data()));
  } catch (const cugrab::InputError&) {  // NOLINT(bugprone-empty-catch): it may still suit map.
  }
  Program program{};
  try {
    program = parse_expression({reinterpret_cast<const char*>(data), size});
  } catch (const cugrab::InputError&) {
    return 0;
  }
  program.maximum = 4095;
  Machine machine(program, 7, 0, 3, 1);
  int depth = 0;
  for (int i = 0; i < program.length; ++i) {
    depth += 1 - operands(program.steps[i]);
    if (depth < 1 || depth > Program::max_depth) std::abort();
    machine.step(program.steps[i]);
  }
  if (depth != 1 || machine.result<std::uint16_t>() > program.maximum) std::abort();
  return 0;
}
