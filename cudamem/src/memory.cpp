#include "cugrab/memory.hpp"

#include <fmt/format.h>

#include <array>
#include <string>
#include <utility>

#include "cugrab/error.hpp"

namespace cugrab {
namespace {

constexpr std::array<std::pair<Memory, std::string_view>, 8> names{{
    {Memory::automatic, "auto"},
    {Memory::mapped, "mapped"},
    {Memory::write_combined, "write-combined"},
    {Memory::registered, "registered"},
    {Memory::managed, "managed"},
    {Memory::staged, "staged"},
    {Memory::device, "device"},
    {Memory::host, "host"},
}};

}  // namespace

std::string_view to_string(Memory memory) {
  for (const auto& [kind, name] : names) {
    if (kind == memory) return name;
  }
  return "unknown";
}

Memory parse_memory(std::string_view name) {
  std::string choices;
  for (const auto& [kind, known] : names) {
    if (known == name) return kind;
    choices.append(choices.empty() ? "" : ", ").append(known);
  }
  throw InputError(fmt::format("there is no memory kind '{}'. Choose from: {}.", name, choices));
}

}  // namespace cugrab
