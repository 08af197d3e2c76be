// A libFuzzer target: whatever the parser reads must survive being saved. scripts/fuzz runs it.

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "features/pfs.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace cugrab::detail;
  Settings once;
  try {
    once = parse_pfs({reinterpret_cast<const char*>(data), size}, "the input").settings;
  } catch (const cugrab::InputError&) {
    return 0;
  }
  const auto [twice, problems] =
      parse_pfs(format_pfs(once, "a camera", cugrab::SelectorForm::braces), "the output");
  const auto same = [](const Setting& a, const Setting& b) {
    return a.name == b.name && a.value == b.value && a.selectors == b.selectors;
  };
  if (!problems.empty() ||
      !std::equal(once.begin(), once.end(), twice.begin(), twice.end(), same)) {
    std::abort();
  }
  return 0;
}
