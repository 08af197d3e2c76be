#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/stage_text.hpp"

//     branches = branch { ";" branch }
//     branch   = [ name ":" ] { stage "|" } ( stage | "{" branches "}" )
//     stage    = name { option "=" value }
namespace cugrab::detail {

struct Branch {
  std::string name;  ///< Empty if it has none.
  std::vector<StageText> stages;
  std::vector<Branch> branches;  ///< Which follow the stages.
};

/// Throws `InputError` for text that has another form, or is too long or too deep.
[[nodiscard]] std::vector<Branch> parse_branches(std::string_view text);
/// The same for stages alone.
[[nodiscard]] std::vector<StageText> parse_stages(std::string_view text);

}  // namespace cugrab::detail
