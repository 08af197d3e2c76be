#pragma once

#include <limits>
#include <vector>

#include "cugrab/arrays.hpp"
#include "cugrab/detail/internals.hpp"
#include "cugrab/operation.hpp"

namespace cugrab {

/// A connected component of non-zero pixels. In a pipeline, the positions and the angle are traced
/// back to the camera's frame.
struct Blob {
  int area = 0;  ///< This counts the pixels of the image that was searched.
  // This is the centroid. Pixel centres are whole numbers.
  float x = 0;
  float y = 0;
  // The bounding box includes x1 and y1, and excludes x2 and y2.
  float x1 = 0;
  float y1 = 0;
  float x2 = 0;
  float y2 = 0;
  /// This is the direction of the major axis, in degrees clockwise from the x axis. It is above -90
  /// and at most 90, and it is 0 for a shape that has no major axis, such as a square.
  float angle = 0;
};

struct BlobOptions {
  // Blobs with fewer or more pixels than these are left out.
  int min_area = 1;
  int max_area = std::numeric_limits<int>::max();
  /// At 8, pixels that touch at a corner are connected. At 4, they must share a side.
  int connectivity = 8;
  int limit = 1000;  ///< The list holds at most this many blobs.
};

struct BlobList {
  /// The blobs are ordered by their first pixel in reading order.
  std::vector<Blob> blobs;
  /// This counts all the blobs of a suitable area, even those beyond the limit.
  int count = 0;
  /// This is set if `count` exceeds the limit. The list then holds the first blobs.
  bool overflow = false;
};

/// Labels and measures connected components. It follows an `Operation`'s rules for streams, threads
/// and errors.
///
/// - Input: Mono
/// - Output: `NamedArrays`. "count" and "overflow" are single elements, as in `BlobList`. Each
///   member of `Blob` is an array of `limit` elements, which are zero after the last blob.
/// - Limits: `limit` is from 1 to 1,000,000. A run takes 6 bytes of scratch memory for each pixel.
class Blobs {
 public:
  Blobs(const Device& device, const ImageSpec& in, const BlobOptions& options = {});

  /// Describes the arrays of a result. Each run in flight needs its own `NamedArrays`.
  [[nodiscard]] const std::vector<ArraySpec>& outputs() const noexcept { return outputs_; }

  void operator()(const InputImage& in, NamedArrays& result, OptionalStream stream = {}) const;

 private:
  friend struct detail::Internals;
  [[nodiscard]] const detail::Launcher& launcher() const noexcept { return launcher_; }

  detail::Launcher launcher_;
  std::vector<ArraySpec> outputs_;
};

/// Returns whether arrays of this description are a result of `Blobs`.
[[nodiscard]] bool holds_blobs(const std::vector<ArraySpec>& arrays);

/// Waits for a result of `Blobs`, and returns it as a list. Throws `InputError` for other arrays.
[[nodiscard]] BlobList read_blobs(const NamedArrays& result);
/// Does the same, but reuses the memory of `list`.
void read_blobs(const NamedArrays& result, BlobList& list);

[[nodiscard]] BlobList blobs(const InputImage& in, const BlobOptions& options = {});

}  // namespace cugrab
