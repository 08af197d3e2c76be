#pragma once

#include <memory>

#include "cugrab/image_view.hpp"
#include "cugrab/internal/image_probe.hpp"
#include "cugrab/internal/immovable.hpp"
#include "cugrab/internal/input_file.hpp"
#include "cugrab/internal/output_file.hpp"

namespace cugrab::detail {

/// A file whose header has been read and checked, and whose pixels have not.
class Decoder : Immovable {
 public:
  virtual ~Decoder() = default;

  [[nodiscard]] virtual ImageHeader header() const = 0;
  /// `image` has the header's size and format. Call this once.
  virtual void decode(const ImageView& image) = 0;
};

[[nodiscard]] std::unique_ptr<Decoder> open_png(InputFile file);
[[nodiscard]] std::unique_ptr<Decoder> open_pnm(InputFile file);

void write_png(OutputFile& file, const ImageView& image);
void write_pgm(OutputFile& file, const ImageView& image);
void write_ppm(OutputFile& file, const ImageView& image);
void write_npy(OutputFile& file, const ImageView& image);
void write_raw(OutputFile& file, const ImageView& image);

}  // namespace cugrab::detail
