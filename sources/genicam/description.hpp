#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cugrab/feature.hpp"
#include "cugrab/pixel_format.hpp"
#include "registers.hpp"

namespace cugrab::detail {

/// Builds an emulated camera's features: their GenICam XML, their values at power-on, and the rules
/// for the values that the camera accepts.
class Description {
 public:
  using Choices = std::vector<std::pair<std::string, std::uint32_t>>;

  enum class Settable { always, before_start };

  struct Head {
    std::string_view name;
    std::string_view tooltip;
    Settable settable = Settable::always;
    std::string_view selector{};  ///< It names the feature's selector, if it has one.
    std::uint32_t selections = 1;
    /// It is a formula over the selector A that says when the feature is available.
    std::string_view condition{};
    std::string_view automatic{};  ///< It names the automatic mode that locks the feature.
  };

  template <class Number>
  struct Range {
    Number initial;
    Number low;
    Number high;
    std::string_view unit{};
    std::string_view less{};  ///< It names a feature whose value is subtracted from `high`.
  };

  /// Describes a feature whose value, limits and lock a driver decides while the camera is open.
  /// The port serves them in consecutive registers of eight bytes, in the order of `Field`. A
  /// register for each choice follows, which says whether that choice is available.
  struct Live {
    enum class Field { value, minimum, maximum, step, is_locked, first_choice };

    FeatureType type = FeatureType::integer;  ///< It is neither `text` nor `bytes`.
    std::uint64_t address = 0;
    bool can_read = true;
    bool can_write = true;
    std::string_view unit{};
    Choices choices{};
  };

  /// Returns text from elsewhere in a form that can be a tooltip or a constant's value.
  [[nodiscard]] static std::string escaped(std::string_view text);

  /// Numbers the names from 0, in the order of an enumeration.
  [[nodiscard]] static Choices numbered(const std::vector<std::string>& names);
  [[nodiscard]] static Choices of_formats(const std::vector<PixelFormat>& formats);

  /// The features that follow go into this category.
  void begin_category(std::string_view name);

  /// Adds the category that names the device.
  void add_device_control(std::string_view model, std::string_view serial);
  /// Adds the categories with the commands to start and stop, and with the payload's size.
  void add_acquisition_control();

  void add_integer(const Head& head, Register at, const Range<std::int64_t>& range);
  void add_real(const Head& head, Register at, const Range<double>& range);
  void add_switch(const Head& head, Register at, bool initial = false);
  /// The first choice is the initial value. A selector names the features that it `selects`.
  void add_choice(const Head& head, Register at, const Choices& choices,
                  const std::vector<std::string>& selects = {});
  /// Under each value of its selector, the feature offers only the choice that `fixed` has there.
  void add_fixed_choice(const Head& head, Register at, const Choices& choices,
                        const std::vector<std::uint32_t>& fixed);
  /// `condition` is a formula over the features A and B that says when it is available.
  void add_command(const Head& head, Register at, std::string_view condition = {},
                   std::string_view a = {}, std::string_view b = {});
  void add_text(const Head& head);
  /// The nodes that this adds beside the feature have an underscore in their names.
  void add_live(const Head& head, const Live& live);

  // These add read-only features.
  void add_reading(const Head& head, Register at, std::string_view unit);
  void add_switch_reading(const Head& head, Register at);
  void add_choice_reading(const Head& head, Register at, const Choices& choices);
  void add_constant(const Head& head, std::uint64_t value);
  void add_constant(const Head& head, std::string_view text);
  void add_chunk(const Head& head, Chunk chunk, bool real, std::string_view unit = {});

  /// Adds a feature over some of the bits of one of GigE Vision's own registers. Bits count from
  /// the highest. `body` holds the XML elements that follow the feature's value.
  void add_bootstrap(const Head& head, std::string_view type, std::uint32_t address,
                     std::pair<int, int> bits, std::string_view body);

  [[nodiscard]] std::string xml() const;
  /// A register that no feature shows may be given a value here too.
  [[nodiscard]] Registers& power_on() noexcept { return power_on_; }
  /// Tells whether the camera would take the value that `at` has in `registers`.
  [[nodiscard]] bool accepts(const Registers& registers, Register at) const;

 private:
  using Rule = std::function<bool(const Registers&, Register)>;

  void add_feature(std::string_view type, const Head& head, std::string_view body);
  void add_setting(std::string_view type, const Head& head, std::string_view body);
  /// Returns the element that points a feature at the new register.
  std::string add_register(const Head& head, Register at, const Rule& rule, bool real = false);

  std::vector<std::pair<std::string, std::string>> categories_;
  std::string nodes_;
  Registers power_on_;
  std::map<Register, Rule> rules_;
};

}  // namespace cugrab::detail
