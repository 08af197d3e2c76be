#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "cugrab/error.hpp"

namespace cugrab {

/// What `Camera::load` does when some of a file's lines cannot be applied.
enum class Loading {
  strict,   ///< Changes nothing, and throws `SettingsError`.
  lenient,  ///< Applies the rest, and returns the problems.
};

/// How `Camera::save` writes a feature's selectors. `Camera::load` reads both.
enum class SelectorForm {
  lines,   ///< As lines of their own: file version 3.1, which old and new tools read.
  braces,  ///< In braces on the feature's line: file version 3.5.
};

struct SettingProblem {
  std::size_t line = 0;  ///< From 1.
  std::string feature;
  std::string reason;
};

/// `what()` lists every problem, one a line, under a first line that names the file.
class SettingsError : public InputError {
 public:
  SettingsError(const std::string& summary, std::vector<SettingProblem> problems);

  [[nodiscard]] const std::vector<SettingProblem>& problems() const noexcept { return *problems_; }

 private:
  std::shared_ptr<const std::vector<SettingProblem>> problems_;  // Copying must not throw.
};

}  // namespace cugrab
