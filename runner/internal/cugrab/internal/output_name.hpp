#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cugrab::detail {

/// Holds all that a file's name can say about a frame.
struct FrameLabel {
  std::uint64_t number = 0;
  std::uint64_t id = 0;
  std::chrono::system_clock::time_point arrival{};
};

/// Parses a pattern for file names. `%d` and `%04d` stand for the frame's number, `%{id}` and
/// `%04{id}` for the camera's id of the frame, `%{time}` for its arrival in UTC, and `%%` for a
/// percent sign. Everything else is literal: the text never reaches a formatting function.
class OutputName {
 public:
  /// Throws `InputError` for any other word in `%{}`.
  explicit OutputName(std::string_view text);
  /// Takes a path in which "%" has no meaning.
  [[nodiscard]] static OutputName literal(std::string_view path);

  [[nodiscard]] bool is_standard_output() const noexcept { return text_ == "-"; }
  /// Returns whether the name has any field, so that each frame gets a file of its own.
  [[nodiscard]] bool is_numbered() const noexcept { return !fields_.empty(); }
  /// Ids and times can repeat, so the files of such a name are written through `ClaimedPath`.
  [[nodiscard]] bool has_id_or_time() const noexcept;
  [[nodiscard]] const std::string& text() const noexcept { return text_; }

  /// The comparison ignores case.
  [[nodiscard]] bool has_extension(std::string_view extension) const;
  [[nodiscard]] std::string path(const FrameLabel& frame) const;
  /// Returns an example of a path, in which the number serves as the id too.
  [[nodiscard]] std::string path(std::uint64_t number) const { return path({number, number}); }
  /// Returns the existing files whose names the pattern can produce.
  [[nodiscard]] std::vector<std::string> existing_files() const;
  /// Returns the highest value of `%d` among those files.
  [[nodiscard]] std::optional<std::uint64_t> highest_existing_number() const;
  /// Throws `InputError` if numbered files would go into the folder that the named camera plays,
  /// where they could replace images that have not been read yet.
  void require_outside_played_folder(std::string_view camera) const;

 private:
  enum class Kind { number, id, time };

  struct Field {
    std::string before;
    Kind kind;
    std::size_t digits;
  };

  struct ExistingFile {
    std::string path;
    std::optional<std::uint64_t> number;
  };

  [[nodiscard]] std::vector<ExistingFile> find_files() const;
  /// Returns whether the fields from `first` on can produce `rest`, and then sets `number`.
  bool produces(std::string_view rest, std::size_t first,
                std::optional<std::uint64_t>& number) const;

  std::string text_;
  std::vector<Field> fields_;
  std::string tail_;
};

/// Returns every number that some consecutive digits of `text` spell.
[[nodiscard]] std::vector<std::uint64_t> numbers_within(std::string_view text);

}  // namespace cugrab::detail
