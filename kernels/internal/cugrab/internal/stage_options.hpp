#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cugrab/image.hpp"
#include "cugrab/internal/stage_text.hpp"

namespace cugrab::detail {

enum class OptionType {
  integer,
  real,
  reals,   ///< The value is several numbers between commas.
  choice,  ///< The value is one of `OptionDef::choices`.
  yes_no,
  text,
  file,   ///< The value is the path of a file that the stage reads itself.
  image,  ///< The value is the path of an image file, which the pipeline reads for the stage.
  /// The value is the path of a .npy file of x and y positions. The pipeline reads it as a Mono32f
  /// image, with two columns for each position.
  positions,
};

/// Describes one option of a stage. Make it with the functions below. An option is required until
/// `by_default` or `optional` says otherwise.
struct OptionDef {
  std::string name;
  OptionType type;
  std::string help;
  std::vector<std::string> choices{};
  std::vector<std::size_t> counts{};  ///< A list of numbers may have any of these lengths.
  bool is_required = true;
  std::string default_text{};
  std::string example{};
  std::string word{};  ///< A number may be this word instead.

  [[nodiscard]] bool names_file() const { return type >= OptionType::file; }

  [[nodiscard]] OptionDef by_default(const char* text) const;
  /// The option may be left out, and then has no value.
  [[nodiscard]] OptionDef optional() const;
  [[nodiscard]] OptionDef or_word(const char* text) const;
  /// Gives a required option a typical value, which the help shows and the tests run.
  [[nodiscard]] OptionDef such_as(const char* text) const;
};

[[nodiscard]] OptionDef integer_option(const char* name, const char* help);
[[nodiscard]] OptionDef real_option(const char* name, const char* help);
[[nodiscard]] OptionDef reals_option(const char* name, std::vector<std::size_t> counts,
                                     const char* help);
/// List the choices in the order of the enumeration that they stand for.
[[nodiscard]] OptionDef choice_option(const char* name, std::initializer_list<const char*> choices,
                                      const char* help);
[[nodiscard]] OptionDef yes_no_option(const char* name, const char* help);
[[nodiscard]] OptionDef text_option(const char* name, const char* help);
[[nodiscard]] OptionDef file_option(const char* name, const char* help);
[[nodiscard]] OptionDef image_option(const char* name, const char* help);
[[nodiscard]] OptionDef positions_option(const char* name, const char* help);

/// Keeps an image from a file alive, and passes as its view to an operation's constructor.
class ImageOption {
 public:
  explicit ImageOption(Image image) : image_(std::make_shared<Image>(std::move(image))) {}

  operator ImageView() const { return image_->host(); }

 private:
  std::shared_ptr<const Image> image_;
};

/// The checked options of one stage, with their defaults filled in.
class OptionValues {
 public:
  using ImageReader = std::function<Image(const std::string& path)>;

  /// Reads the image files. Throws `InputError` for an option that is unknown, missing or
  /// malformed. The definitions must outlive this object.
  OptionValues(const std::vector<OptionDef>& options, StageText given, const ImageReader& read,
               const ImageReader& read_positions = {});

  /// Returns whether the option was given or has a default.
  [[nodiscard]] bool has(std::string_view name) const { return text_.has(name); }
  /// Returns whether the option has its `OptionDef::word` in place of a number.
  [[nodiscard]] bool is_word(std::string_view name) const;

  // These throw `InputError` for an option that has no value.
  [[nodiscard]] int integer(std::string_view name) const { return text_.integer(name); }
  [[nodiscard]] double real(std::string_view name) const { return text_.real(name); }
  [[nodiscard]] std::vector<double> reals(std::string_view name) const;
  [[nodiscard]] bool is_yes(std::string_view name) const { return choice<int>(name) == 0; }
  [[nodiscard]] const std::string& text(std::string_view name) const { return text_.text(name); }
  [[nodiscard]] const ImageOption& image(std::string_view name) const;
  template <class Enumeration>
  [[nodiscard]] Enumeration choice(std::string_view name) const {
    return text_.choice<Enumeration>(name, definition(name).choices, true);
  }

  /// Returns the paths that the options name.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  [[nodiscard]] const OptionDef& definition(std::string_view name) const;
  void check(const OptionDef& option) const;

  const std::vector<OptionDef>& options_;
  StageText text_;
  std::map<std::string, ImageOption> images_;
};

}  // namespace cugrab::detail
