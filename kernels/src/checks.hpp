#pragma once

#include "cugrab/image_view.hpp"

// These checks serve several operations, and throw `InputError`.
namespace cugrab::detail {

void require_odd_size(const char* operation, const char* option, int size, int low, int high);

/// Checks an image whose samples are compared with the input's, such as a dark frame. It has the
/// input's size, or one row of the input's width, and samples that fit the input's depth.
void require_comparable(const char* operation, const char* role, const ImageView& reference,
                        const ImageSpec& in);

/// Returns a sample of such an image. An image of one row serves every row.
[[nodiscard]] int reference_sample(const ImageView& reference, int index, int y);

}  // namespace cugrab::detail
