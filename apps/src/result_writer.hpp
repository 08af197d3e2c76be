#pragma once

#include <cstdint>
#include <fstream>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <variant>
#include <vector>

#include "cugrab/results.hpp"
#include "output_name.hpp"

namespace cugrab::app {

/// A detector's boxes, and the picture if they are to be drawn on it.
struct Found {
  std::vector<Box> boxes{};
  std::optional<Image> picture{};
};

using Result = std::variant<Image, Tensor, Prediction, Found>;

/// Opens the file on the first call, and leaves nothing in its buffer. Throws `FileError`.
void append_to(std::ofstream& file, const std::filesystem::path& path, const std::string& text);

/// Roughly, and at least 1.
[[nodiscard]] std::size_t size_bytes(const Result& result);
[[nodiscard]] nlohmann::ordered_json as_json(const std::vector<Box>& boxes);

/// Puts one output's results into the form that its file's name asks for.
class ResultWriter {
 public:
  ResultWriter(OutputName name, OutputKind kind);

  [[nodiscard]] const OutputName& name() const noexcept { return name_; }
  /// Whether it writes lines of JSON.
  [[nodiscard]] bool is_text() const noexcept { return is_text_; }
  /// Whether all results go to one place, in order. Otherwise several threads may write at once.
  [[nodiscard]] bool appends() const {
    return name_.is_standard_output() || (is_text_ && !name_.is_numbered());
  }

  /// Throws `InputError` if the file cannot hold such results.
  void require_writable(const OutputInfo& output) const;
  /// False if it writes to a pipe whose reader has gone.
  [[nodiscard]] bool write(std::uint64_t number, Result& result);

 private:
  [[nodiscard]] bool write_line(std::uint64_t number, const std::string& line);

  OutputName name_;
  bool is_text_;
  std::ofstream lines_;
};

}  // namespace cugrab::app
