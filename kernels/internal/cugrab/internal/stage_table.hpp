#pragma once

// This table lists every operation that is a stage, in the order of the help and the manual. The
// row STAGE(name) stands for the function `name_stage`, which the operation's source defines. The
// table is explicit because static linking would drop an object that registers itself.
// clang-format off
#define CUGRAB_OPERATION_STAGES(STAGE) \
  STAGE(unpack) \
  STAGE(demosaic) \
  STAGE(gray) \
  STAGE(rgb) \
  STAGE(convert) \
  STAGE(crop) \
  STAGE(flip) \
  STAGE(rotate) \
  STAGE(warp) \
  STAGE(remap) \
  STAGE(resize) \
  STAGE(bin) \
  STAGE(blur) \
  STAGE(median) \
  STAGE(sobel) \
  STAGE(threshold) \
  STAGE(erode) \
  STAGE(dilate) \
  STAGE(open) \
  STAGE(close) \
  STAGE(difference) \
  STAGE(flatfield) \
  STAGE(defects) \
  STAGE(balance) \
  STAGE(matrix) \
  STAGE(gamma) \
  STAGE(undistort) \
  STAGE(map) \
  STAGE(polar) \
  STAGE(stats) \
  STAGE(blobs) \
  STAGE(tensor)
// clang-format on

namespace cugrab::detail {

struct StageDef;

#define CUGRAB_DECLARE_STAGE(name) [[nodiscard]] StageDef name##_stage();
CUGRAB_OPERATION_STAGES(CUGRAB_DECLARE_STAGE)
#undef CUGRAB_DECLARE_STAGE

}  // namespace cugrab::detail
