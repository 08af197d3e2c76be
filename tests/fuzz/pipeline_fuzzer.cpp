// A libFuzzer target: any text is either refused with a short message, or is read whole.

#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "cugrab/error.hpp"
#include "text/syntax.hpp"

namespace {

using namespace cugrab::detail;

void inspect(const std::vector<Branch>& branches) {
  for (const Branch& branch : branches) {
    if (branch.stages.empty() && branch.branches.empty()) std::abort();
    for (const StageText& stage : branch.stages) {
      if (stage.name().empty() || stage.label().empty()) std::abort();
      stage.require_only("size= values= kind=");
      static_cast<void>(stage.integer("size", 0));
      static_cast<void>(stage.choice<int>("kind", {"a", "b"}));
      if (stage.has("values") && stage.reals("values", {3}).size() != 3) std::abort();
    }
    inspect(branch.branches);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    inspect(parse_branches({reinterpret_cast<const char*>(data), size}));
  } catch (const cugrab::InputError& error) {
    if (std::strlen(error.what()) > 600) std::abort();
  }
  return 0;
}
