#pragma once

#include <string>
#include <string_view>

namespace cugrab::detail {

/// Replaces with "***" the password of each address in the text, and the value of each parameter or
/// property whose name says that it is a password.
[[nodiscard]] std::string without_passwords(std::string_view text);

}  // namespace cugrab::detail
