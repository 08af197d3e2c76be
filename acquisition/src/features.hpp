#pragma once

#include <string>
#include <string_view>

#include "aravis.hpp"

// GenICam features as text. Aravis does not lock them, so the caller must.
namespace cugrab::detail {

void set_feature(ArvDevice* device, std::string_view name, std::string_view value);

[[nodiscard]] std::string get_feature(ArvDevice* device, std::string_view name);

}  // namespace cugrab::detail
