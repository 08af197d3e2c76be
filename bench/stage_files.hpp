#pragma once

#include <filesystem>
#include <string>

#include "cugrab/image_view.hpp"
#include "cugrab/internal/immovable.hpp"

namespace cugrab::app::benchmarks {

/// Makes the files that stages read, in a temporary folder that goes with this object.
class StageFiles : detail::Immovable {
 public:
  StageFiles();
  ~StageFiles();

  /// Replaces the placeholders $dark, $flat, $defects, $map and $lens in a pipeline's text with
  /// the paths of files that suit the input. Each file is written once.
  [[nodiscard]] std::string fill_in(std::string text, const ImageSpec& in) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace cugrab::app::benchmarks
