#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cugrab::app {

/// The text of `--output`. `%d` and `%04d` stand for the frame's number and `%%` for a percent
/// sign. Everything else is taken as it is: the text never reaches a formatting function.
class OutputName {
 public:
  explicit OutputName(std::string_view text);

  [[nodiscard]] bool is_standard_output() const noexcept { return is_standard_output_; }
  [[nodiscard]] bool is_numbered() const noexcept { return !fields_.empty(); }

  [[nodiscard]] std::string path(std::uint64_t number) const;

 private:
  struct Field {
    std::string before;
    std::size_t digits;
  };

  bool is_standard_output_;
  std::vector<Field> fields_;
  std::string tail_;
};

}  // namespace cugrab::app
