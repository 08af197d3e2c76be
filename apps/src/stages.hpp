#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cugrab/image.hpp"
#include "cugrab/sobel.hpp"

namespace cugrab::app {

/// The text of `--pipeline`, as library calls made one after another.
class Stages {
 public:
  /// Throws `InputError` for an unknown stage or option.
  explicit Stages(std::string_view text);

  /// Throws `InputError` if the stages cannot take `input`.
  [[nodiscard]] PixelFormat output_format(PixelFormat input) const;

  /// Enqueues the stages into `result`, which is made anew if it does not fit. Without a stage that
  /// applies, the frame is copied there if `keep` says that anybody will look.
  void run(const ImageView& frame, std::optional<Image>& result, bool keep, Stream& stream);

 private:
  bool needs_gray_ = false;
  std::vector<SobelOptions> sobels_;
  std::vector<std::optional<Image>> intermediates_;
};

}  // namespace cugrab::app
