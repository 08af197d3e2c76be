#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cugrab::app {

/// One stage of `--pipeline` as it was typed. Its calls throw `InputError`, with the stage's name,
/// for an option that is missing or has the wrong form.
class StageText {
 public:
  /// Stages are joined by `|`, and a value may stand in quotes.
  [[nodiscard]] static std::vector<StageText> parse(std::string_view pipeline);

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] bool has(const std::string& option) const { return options_.count(option) > 0; }
  /// `usage` lists the options as "a= b=x|y", and is quoted in the error.
  void require_only(std::string_view usage) const;

  [[nodiscard]] const std::string& text(const std::string& option) const;
  [[nodiscard]] int integer(const std::string& option, std::optional<int> usual = {}) const;
  [[nodiscard]] double real(const std::string& option, std::optional<double> usual = {}) const;
  /// Separated by commas.
  [[nodiscard]] std::vector<double> reals(const std::string& option,
                                          const std::vector<std::size_t>& counts) const;

  /// `names` are in the order of the enumeration. The first is the default unless it is `required`.
  template <class Enumeration>
  [[nodiscard]] Enumeration choice(const std::string& option, const std::vector<std::string>& names,
                                   bool required = false) const {
    return static_cast<Enumeration>(required || has(option) ? index_in(option, names) : 0);
  }

 private:
  void add_word(const std::string& word);
  [[nodiscard]] std::size_t index_in(const std::string& option,
                                     const std::vector<std::string>& names) const;
  [[noreturn]] void refuse(const std::string& option, std::string_view wanted) const;

  std::string name_;
  std::map<std::string, std::string> options_;
};

}  // namespace cugrab::app
