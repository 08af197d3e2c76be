#include "io_lines.hpp"

namespace cugrab::detail {
namespace {

constexpr std::uint32_t user_output_count = 3;

/// UserOutputValue and UserOutputValueAll show the same bits, and either may be written.
void match_user_outputs(Registers& registers, Register written) {
  std::uint64_t all = 0;
  for (std::uint32_t i = 0; i < user_output_count; ++i) {
    const Register output = Registers::selected(Register::user_output, i);
    if (written == Register::user_output_all) {
      registers.set(output, registers.get(written) >> i & 1U);
    }
    all |= registers.get(output) << i;
  }
  registers.set(Register::user_output_all, all);
}

bool level_of(const Registers& registers, std::uint32_t line) {
  const std::uint64_t source = registers.get(Registers::selected(Register::line_source, line));
  const bool is_driven = line == 0 ? registers.get<bool>(Register::line_input)
                                   : source > 0 && registers.get<bool>(Registers::selected(
                                                       Register::user_output, source - 1));
  return is_driven != registers.get<bool>(Registers::selected(Register::line_inverter, line));
}

}  // namespace

void IoLines::describe(Description& description) {
  Description& d = description;
  const auto of_line = [](std::string_view name, std::string_view tooltip,
                          std::string_view condition = {}) {
    return Description::Head{name,           tooltip, Description::Settable::always,
                             "LineSelector", count,   condition};
  };
  d.begin_category("DigitalIOControl");
  d.add_choice({"LineSelector", "Which line."}, Register::line_selector,
               Description::numbered({"Line0", "Line1", "Line2"}),
               {"LineMode", "LineSource", "LineInverter", "LineStatus", "SimLineRisingEdges"});
  d.add_fixed_choice(of_line("LineMode", "Line0 is an input, and the others are outputs."),
                     Register::line_mode, Description::numbered({"Input", "Output"}), {0, 1, 1});
  d.add_choice(of_line("LineSource", "What drives the output.", "A > 0"), Register::line_source,
               Description::numbered({"Off", "UserOutput0", "UserOutput1", "UserOutput2"}));
  for (std::uint32_t line = 1; line < count; ++line) {
    d.power_on().set(Registers::selected(Register::line_source, line), 1 + line);
  }
  d.add_switch(of_line("LineInverter", "Swaps high and low."), Register::line_inverter);
  d.add_switch_reading(of_line("LineStatus", "Whether the line is high, after the inverter."),
                       Register::line_status);
  d.add_reading({"LineStatusAll", "Bit N is the status of line N."}, Register::line_status_all, {});

  d.add_choice({"UserOutputSelector", "Which user output."}, Register::user_output_selector,
               Description::numbered({"UserOutput0", "UserOutput1", "UserOutput2"}),
               {"UserOutputValue"});
  d.add_switch({"UserOutputValue", "Drives the lines that have it as their source.",
                Description::Settable::always, "UserOutputSelector", user_output_count},
               Register::user_output);
  d.add_integer({"UserOutputValueAll", "Bit N is the value of user output N."},
                Register::user_output_all, {0, 0, (1 << user_output_count) - 1});

  d.add_switch({"SimLineInput", "The level that is applied to Line0."}, Register::line_input);
  d.add_reading(of_line("SimLineRisingEdges", "How often the line's status has gone high."),
                Register::line_edges, {});
}

bool IoLines::follow(Registers& registers, Register written) {
  match_user_outputs(registers, written);
  const std::uint64_t before = registers.get(Register::line_status_all);
  std::uint64_t all = 0;
  for (std::uint32_t line = 0; line < count; ++line) {
    const std::uint64_t level = level_of(registers, line) ? 1 : 0;
    if (level > (before >> line & 1U)) ++rising_edges_[line];
    all |= level << line;
    registers.set(Registers::selected(Register::line_status, line), level);
    registers.set(Registers::selected(Register::line_edges, line), rising_edges_[line]);
  }
  registers.set(Register::line_status_all, all);
  return (all & ~before & 1U) != 0;
}

}  // namespace cugrab::detail
