#include "stages.hpp"

#include <fmt/format.h>

#include <sstream>
#include <string>

#include "cugrab/copy.hpp"
#include "cugrab/error.hpp"
#include "cugrab/gray.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab::app {
namespace {

constexpr std::size_t max_text_bytes = 1024;

SobelOptions parse_sobel_options(std::istream& words) {
  SobelOptions options;
  for (std::string word; words >> word;) {
    if (word != "norm=l1" && word != "norm=l2") {
      throw InputError(fmt::format("sobel has no option '{}'. It takes norm=l1 or norm=l2.", word));
    }
    options.norm = word == "norm=l1" ? Norm::l1 : Norm::l2;
  }
  return options;
}

bool is_colour(PixelFormat format) { return detail::traits(format).family == detail::Family::rgb; }

Image& fitted(std::optional<Image>& image, const Device& device, Size size, PixelFormat format,
              Memory memory) {
  if (image && image->size() == size && image->format() == format) return *image;
  // Made first, so that the last result survives to be saved if there is no room for this one.
  image = Image(device, size, format, memory);
  return *image;
}

}  // namespace

Stages::Stages(std::string_view text) {
  if (text.size() > max_text_bytes) {
    throw InputError(fmt::format("the pipeline is longer than {} characters.", max_text_bytes));
  }
  std::istringstream stages(std::string(text) + "|");
  for (std::string stage; std::getline(stages, stage, '|');) {
    std::istringstream words(stage);
    std::string name;
    std::string extra;
    words >> name;
    if (name == "sobel") {
      sobels_.push_back(parse_sobel_options(words));
    } else if (name != "gray" && name != "none") {
      throw InputError(
          fmt::format("the pipeline has {}. Choose from: sobel, gray, none.",
                      name.empty() ? "an empty stage" : "an unknown stage '" + name + "'"));
    } else if (words >> extra) {
      throw InputError(
          fmt::format("{} takes no options, but has '{}'. Join stages with '|'.", name, extra));
    }
    needs_gray_ |= name != "none";
  }
  intermediates_.resize(sobels_.size());
}

PixelFormat Stages::output_format(PixelFormat input) const {
  if (!needs_gray_ || detail::traits(input).family == detail::Family::mono) return input;
  if (is_colour(input)) return gray_format(input);
  throw InputError(fmt::format(
      "sobel and gray take Mono and RGB frames, not {}. Use --set PixelFormat=Mono8, or -p none to "
      "pass the frames through.",
      to_string(input)));
}

void Stages::run(const ImageView& frame, std::optional<Image>& result, bool keep, Stream& stream) {
  const PixelFormat format = output_format(frame.format());
  // Where the image goes once `sobels_done` of the Sobel stages have run.
  const auto target = [&](std::size_t sobels_done) -> Image& {
    const bool last = sobels_done == sobels_.size();
    return fitted(last ? result : intermediates_[sobels_done], stream.device(), frame.size(),
                  format, last ? Memory::automatic : Memory::device);
  };

  const bool converts = format != frame.format();
  if (converts) gray(frame, target(0), stream);
  if (!converts && sobels_.empty() && keep) copy(frame, target(0), stream);
  for (std::size_t i = 0; i < sobels_.size(); ++i) {
    const InputImage in = i == 0 && !converts ? InputImage(frame) : InputImage(target(i));
    sobel(in, target(i + 1), sobels_[i], stream);
  }
}

}  // namespace cugrab::app
