#include "output_name.hpp"

#include <algorithm>
#include <utility>

namespace cugrab::app {

OutputName::OutputName(std::string_view text) : is_standard_output_(text == "-") {
  constexpr std::size_t max_width_digits = 3;
  while (!text.empty()) {
    const std::size_t type = text.find_first_not_of("0123456789", 1);
    const bool is_field = text.front() == '%' && type <= 1 + max_width_digits && text[type] == 'd';
    if (is_field) {
      const std::size_t digits = std::stoul("0" + std::string(text.substr(1, type - 1)));
      fields_.push_back({std::exchange(tail_, ""), digits});
      text.remove_prefix(type + 1);
    } else {
      tail_ += text.front();
      text.remove_prefix(text.substr(0, 2) == "%%" ? 2 : 1);
    }
  }
}

std::string OutputName::path(std::uint64_t number) const {
  const std::string digits = std::to_string(number);
  std::string path;
  for (const Field& field : fields_) {
    path += field.before;
    path.append(field.digits - std::min(field.digits, digits.size()), '0');
    path += digits;
  }
  return path + tail_;
}

}  // namespace cugrab::app
