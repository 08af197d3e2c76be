#include "description.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cugrab::detail {
namespace {

template <class Value>
std::string element(std::string_view tag, const Value& value) {
  return fmt::format("<{0}>{1}</{0}>", tag, value);
}

std::string node(std::string_view type, std::string_view name, std::string_view body) {
  return fmt::format("<{0} Name=\"{1}\">{2}</{0}>\n", type, name, body);
}

std::string location(std::uint64_t address, std::size_t length, std::string_view access,
                     std::string_view port = "Device") {
  return element("Address", address) + element("Length", length) + element("AccessMode", access) +
         element("pPort", port);
}

// The standard spells it so.
std::string big_endian() { return element("Endianess", "BigEndian"); }

std::string unit_of(std::string_view unit) { return unit.empty() ? "" : element("Unit", unit); }

std::string read_only() { return element("ImposedAccessMode", "RO"); }

std::string formula(std::string_view name, std::string_view text, std::string_view a,
                    std::string_view b = {}) {
  return node("IntSwissKnife", name,
              node("pVariable", "A", a) + (b.empty() ? "" : node("pVariable", "B", b)) +
                  element("Formula", fmt::format("<![CDATA[{}]]>", text)));
}

std::string entries_of(const Description::Choices& choices) {
  std::string entries;
  for (const auto& [entry, value] : choices) {
    entries += node("EnumEntry", entry, element("Value", value));
  }
  return entries;
}

std::string register_of(std::string_view feature) { return fmt::format("{}Register", feature); }

}  // namespace

std::string Description::escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '<' || c == '>' || c == '&') {
      result += fmt::format("&#{};", static_cast<int>(c));
    } else {
      result += c >= ' ' && c <= '~' ? c : '?';
    }
  }
  return result;
}

Description::Choices Description::numbered(const std::vector<std::string>& names) {
  Choices choices;
  for (const std::string& name : names) choices.emplace_back(name, choices.size());
  return choices;
}

Description::Choices Description::of_formats(const std::vector<PixelFormat>& formats) {
  Choices choices;
  for (const PixelFormat format : formats) {
    choices.emplace_back(to_string(format), static_cast<std::uint32_t>(format));
  }
  return choices;
}

void Description::begin_category(std::string_view name) { categories_.emplace_back(name, ""); }

void Description::add_device_control(std::string_view model, std::string_view serial) {
  begin_category("DeviceControl");
  add_constant({"DeviceVendorName", "The maker."}, "cugrab");
  add_constant({"DeviceModelName", "The model."}, model);
  add_constant({"DeviceSerialNumber", "The serial number."}, serial);
}

void Description::add_acquisition_control() {
  begin_category("AcquisitionControl");
  add_choice(
      {"AcquisitionMode", "Frames come until the acquisition stops.", Settable::before_start},
      Register::mode, numbered({"Continuous"}));
  add_command({"AcquisitionStart", "An acquisition runs this."}, Register::start);
  add_command({"AcquisitionStop", "An acquisition runs this."}, Register::stop);
  begin_category("TransportLayerControl");
  add_reading({"PayloadSize", "What a frame needs."}, Register::payload_size, "B");
}

void Description::add_integer(const Head& head, Register at, const Range<std::int64_t>& range) {
  power_on_.set(at, range.initial);
  const Rule rule = [low = range.low, high = range.high](const Registers& all, Register which) {
    return all.get<std::int64_t>(which) >= low && all.get<std::int64_t>(which) <= high;
  };
  std::string maximum = element("Max", range.high);
  if (!range.less.empty()) {
    const std::string name = fmt::format("{}Limit", head.name);
    nodes_ += formula(name, fmt::format("{} - A", range.high), range.less);
    maximum = element("pMax", name);
  }
  add_setting(
      "Integer", head,
      add_register(head, at, rule) + element("Min", range.low) + maximum + unit_of(range.unit));
}

void Description::add_real(const Head& head, Register at, const Range<double>& range) {
  power_on_.set_real(at, range.initial);
  const Rule rule = [low = range.low, high = range.high](const Registers& all, Register which) {
    return all.real(which) >= low && all.real(which) <= high;
  };
  add_setting("Float", head,
              add_register(head, at, rule, true) + element("Min", range.low) +
                  element("Max", range.high) + unit_of(range.unit));
}

void Description::add_switch(const Head& head, Register at, bool initial) {
  power_on_.set(at, initial);
  const Rule rule = [](const Registers& all, Register which) { return all.get(which) <= 1; };
  add_setting("Boolean", head, add_register(head, at, rule));
}

void Description::add_choice(const Head& head, Register at, const Choices& choices,
                             const std::vector<std::string>& selects) {
  power_on_.set(at, choices.front().second);
  const Rule rule = [choices](const Registers& all, Register which) {
    return std::any_of(choices.begin(), choices.end(),
                       [&](const auto& choice) { return choice.second == all.get(which); });
  };
  std::string body = entries_of(choices) + add_register(head, at, rule);
  for (const std::string& selected : selects) body += element("pSelected", selected);
  add_setting("Enumeration", head, body);
}

void Description::add_fixed_choice(const Head& head, Register at, const Choices& choices,
                                   const std::vector<std::uint32_t>& fixed) {
  for (std::size_t i = 0; i < fixed.size(); ++i)
    power_on_.set(Registers::selected(at, i), fixed[i]);
  const Rule rule = [initial = power_on_](const Registers& all, Register which) {
    return all.get(which) == initial.get(which);
  };
  std::string body;
  for (const auto& [entry, value] : choices) {
    const std::string name = fmt::format("{}{}Available", head.name, entry);
    nodes_ += formula(name, fmt::format("A = {}", value), register_of(head.name));
    body += node("EnumEntry", entry, element("pIsAvailable", name) + element("Value", value));
  }
  add_setting("Enumeration", head, body + add_register(head, at, rule));
}

void Description::add_command(const Head& head, Register at, std::string_view condition,
                              std::string_view a, std::string_view b) {
  std::string availability;
  if (!condition.empty()) {
    const std::string name = fmt::format("{}Available", head.name);
    nodes_ += formula(name, condition, a, b);
    availability = element("pIsAvailable", name);
  }
  const Rule rule = [](const Registers& all, Register which) { return all.get(which) == 1; };
  add_feature("Command", head,
              availability + add_register(head, at, rule) + element("CommandValue", 1));
}

void Description::add_text(const Head& head) {
  add_setting("StringReg", head, location(Registers::text_address, Registers::text_bytes, "RW"));
}

void Description::add_live(const Head& head, const Live& live) {
  using Field = Live::Field;
  const bool is_real = live.type == FeatureType::real;
  const auto link = [&](std::string_view tag, Field field, std::size_t choice = 0) {
    const std::size_t cell = static_cast<std::size_t>(field) + choice;
    const std::string name = fmt::format("{}_{}", head.name, cell);
    const char* access = !live.can_write ? "RO" : "RW";
    if (field == Field::value && !live.can_read) access = "WO";
    const bool holds_real = is_real && field <= Field::maximum;
    nodes_ +=
        node(holds_real ? "FloatReg" : "IntReg", name,
             location(live.address + cell * Registers::cell_bytes, Registers::cell_bytes, access) +
                 (holds_real ? "" : element("Sign", "Signed")) + big_endian());
    return element(tag, name);
  };

  std::string body;
  if (head.settable == Settable::always) body += link("pIsLocked", Field::is_locked);
  for (std::size_t i = 0; i < live.choices.size(); ++i) {
    body += node(
        "EnumEntry", live.choices[i].first,
        link("pIsAvailable", Field::first_choice, i) + element("Value", live.choices[i].second));
  }
  body += link("pValue", Field::value);
  if (live.type == FeatureType::command) {
    return add_feature("Command", head, body + element("CommandValue", 1));
  }
  const char* type = live.type == FeatureType::choice ? "Enumeration" : "Boolean";
  if (is_real || live.type == FeatureType::integer) {
    type = is_real ? "Float" : "Integer";
    body += link("pMin", Field::minimum);
    body += link("pMax", Field::maximum);
    if (!is_real) body += link("pInc", Field::step);
    body += unit_of(live.unit);
  }
  live.can_read&& live.can_write ? add_setting(type, head, body) : add_feature(type, head, body);
}

void Description::add_reading(const Head& head, Register at, std::string_view unit) {
  add_feature("Integer", head, read_only() + add_register(head, at, nullptr) + unit_of(unit));
}

void Description::add_switch_reading(const Head& head, Register at) {
  add_feature("Boolean", head, read_only() + add_register(head, at, nullptr));
}

void Description::add_choice_reading(const Head& head, Register at, const Choices& choices) {
  add_feature("Enumeration", head,
              read_only() + entries_of(choices) + add_register(head, at, nullptr));
}

void Description::add_constant(const Head& head, std::uint64_t value) {
  add_feature("Integer", head, read_only() + element("Value", value));
}

void Description::add_constant(const Head& head, std::string_view text) {
  add_feature("String", head, read_only() + element("Value", text));
}

void Description::add_chunk(const Head& head, Chunk chunk, bool real, std::string_view unit) {
  const std::string port = fmt::format("{}Port", head.name);
  nodes_ += node("Port", port, element("ChunkID", fmt::format("{:08X}", chunk_id(chunk))));
  nodes_ += node(real ? "FloatReg" : "IntReg", register_of(head.name),
                 location(0, Registers::cell_bytes, "RO", port) + big_endian());
  add_feature(real ? "Float" : "Integer", head,
              element("pValue", register_of(head.name)) + unit_of(unit));
}

void Description::add_bootstrap(const Head& head, std::string_view type, std::uint32_t address,
                                std::pair<int, int> bits, std::string_view body) {
  nodes_ += node("MaskedIntReg", register_of(head.name),
                 location(address, 4, "RW") + element("LSB", bits.second) +
                     element("MSB", bits.first) + element("Sign", "Unsigned") + big_endian());
  const std::string value = element("pValue", register_of(head.name)) + std::string(body);
  type == "Command" ? add_feature(type, head, value) : add_setting(type, head, value);
}

std::string Description::xml() const {
  std::string root;
  std::string categories;
  for (const auto& [name, listing] : categories_) {
    root += element("pFeature", name);
    categories += node("Category", name, listing);
  }
  return fmt::format(
      R"(<?xml version="1.0" encoding="utf-8"?>
<RegisterDescription ModelName="Emulator" VendorName="cugrab" StandardNameSpace="None"
  SchemaMajorVersion="1" SchemaMinorVersion="1" SchemaSubMinorVersion="0"
  MajorVersion="1" MinorVersion="0" SubMinorVersion="0"
  xmlns="http://www.genicam.org/GenApi/Version_1_1">
{}{}{}{}{}</RegisterDescription>
)",
      node("Category", "Root", root), categories, nodes_,
      node("Integer", "TLParamsLocked", element("Value", 0)), node("Port", "Device", ""));
}

bool Description::accepts(const Registers& registers, Register at) const {
  const auto rule = rules_.find(at);
  return rule != rules_.end() && rule->second && rule->second(registers, at);
}

void Description::add_feature(std::string_view type, const Head& head, std::string_view body) {
  categories_.back().second += element("pFeature", head.name);
  std::string availability;
  if (!head.condition.empty()) {
    const std::string name = fmt::format("{}Available", head.name);
    nodes_ += formula(name, head.condition, register_of(head.selector));
    availability = element("pIsAvailable", name);
  }
  std::string lock;
  if (head.settable == Settable::before_start) lock = element("pIsLocked", "TLParamsLocked");
  if (!head.automatic.empty()) lock = element("pIsLocked", register_of(head.automatic));
  nodes_ += node(type, head.name,
                 element("ToolTip", head.tooltip) + availability + lock + std::string(body));
}

void Description::add_setting(std::string_view type, const Head& head, std::string_view body) {
  add_feature(type, head, element("Streamable", "Yes") + std::string(body));
}

std::string Description::add_register(const Head& head, Register at, const Rule& rule, bool real) {
  for (std::uint32_t i = 0; i < head.selections; ++i) rules_[Registers::selected(at, i)] = rule;
  const std::string index = head.selector.empty()
                                ? ""
                                : fmt::format("<pIndex Offset=\"{}\">{}</pIndex>",
                                              Registers::cell_bytes, register_of(head.selector));
  nodes_ +=
      node(real ? "FloatReg" : "IntReg", register_of(head.name),
           index + location(Registers::address(at), Registers::cell_bytes, "RW") + big_endian());
  return element("pValue", register_of(head.name));
}

}  // namespace cugrab::detail
