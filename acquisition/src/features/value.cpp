#include <fmt/format.h>

#include "cugrab/error.hpp"
#include "cugrab/feature.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab {

std::string_view to_string(FeatureType type) {
  switch (type) {
    case FeatureType::integer: return "integer";
    case FeatureType::real: return "real";
    case FeatureType::boolean: return "boolean";
    case FeatureType::choice: return "choice";
    case FeatureType::text: return "text";
    case FeatureType::bytes: return "bytes";
    case FeatureType::command: break;
  }
  return "command";
}

std::string to_string(const FeatureValue& value) {
  const auto text = [](const auto& held) -> std::string {
    if constexpr (std::is_same_v<decltype(held), const std::monostate&>) {
      return "";
    } else {
      return fmt::format("{}", held);
    }
  };
  return std::visit(text, value);
}

namespace detail {
namespace {

[[noreturn]] void refuse(const FeatureValue& value, std::string_view name, std::string_view type) {
  throw InputError(fmt::format("{} is '{}', which is not {}. Read it as another type.", name,
                               to_string(value), type));
}

}  // namespace

bool as_boolean(const FeatureValue& value, std::string_view name) {
  if (const std::optional<bool> truth = parse_boolean(to_string(value))) return *truth;
  refuse(value, name, "true or false");
}

double as_real(const FeatureValue& value, std::string_view name) {
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return static_cast<double>(*integer);
  refuse(value, name, "a number");
}

std::int64_t as_integer(const FeatureValue& value, std::string_view name, std::int64_t low,
                        std::int64_t high) {
  std::optional<std::int64_t> whole;
  if (const auto* integer = std::get_if<std::int64_t>(&value)) whole = *integer;
  if (std::holds_alternative<double>(value)) whole = parse_integer(to_string(value));
  if (whole && *whole >= low && *whole <= high) return *whole;
  refuse(value, name, fmt::format("a whole number from {} to {}", low, high));
}

}  // namespace detail
}  // namespace cugrab
