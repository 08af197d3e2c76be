#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "chain.hpp"

namespace cugrab::app {

/// The text of `--pipeline`, checked as far as it can be without a frame, and with its files read.
class Stages {
 public:
  /// Throws `InputError` for an unknown stage, a wrong option or a bad file.
  explicit Stages(std::string_view text);

  [[nodiscard]] bool empty() const noexcept { return stages_.empty(); }

  /// Adds the stages, and the conversions that they need. Throws `InputError` if one cannot take
  /// what it gets.
  void add_to(Chain& chain) const;

 private:
  std::vector<std::function<void(Chain&)>> stages_;
};

}  // namespace cugrab::app
