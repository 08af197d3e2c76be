#include "frame_layout.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/runner_state.hpp"
#include "cugrab/internal/source_models.hpp"
#include "cugrab/internal/text.hpp"

namespace cugrab::app {
namespace {

/// Sets an integer feature to the highest value that it takes and that is at most `wanted`, or else
/// to its minimum. Above the minimum, the value is a multiple of `group` where the steps allow it.
int set_at_most(Camera& camera, const char* name, std::int64_t wanted, std::int64_t group) {
  const FeatureInfo feature = camera.feature(name);
  const auto integer = [](const FeatureValue& value, std::int64_t usual) {
    return std::holds_alternative<std::int64_t>(value) ? std::get<std::int64_t>(value) : usual;
  };
  const std::int64_t low = std::max<std::int64_t>(integer(feature.minimum, 0), 0);
  const std::int64_t step = std::max<std::int64_t>(integer(feature.step, 1), 1);
  wanted = std::max(low, std::min(wanted, integer(feature.maximum, wanted)));
  std::int64_t value = low + (wanted - low) / step * step;
  for (std::int64_t i = 0; i < group && value - i * step >= low; ++i) {
    if ((value - i * step) % group != 0) continue;
    value -= i * step;
    break;
  }
  camera.set(name, value);
  return static_cast<int>(value);
}

}  // namespace

FrameLayout::FrameLayout(CameraRun& run) : run_(run) {
  const Camera& camera = run.camera();
  // A pipe cannot be stopped between two frames.
  if (camera.info().model == detail::pipe_model) return;
  for (const char* name :
       {"BinningHorizontal", "BinningVertical", "DecimationHorizontal", "DecimationVertical",
        "ReverseX", "ReverseY", "PixelFormat", "Width", "Height", "OffsetX", "OffsetY"}) {
    if (!camera.has_feature(name)) continue;
    const FeatureInfo feature = camera.feature(name);
    if (feature.available && feature.writable) names_.push_back(feature.name);
  }
}

bool FrameLayout::has(const std::string& name) const {
  return std::find(names_.begin(), names_.end(), name) != names_.end();
}

bool FrameLayout::needs_restart(const FeatureInfo& feature) const {
  // Some cameras do not lock their size, although their frames would then outgrow the buffers.
  return has(feature.name) && !(feature.writable && detail::starts_with(feature.name, "Offset"));
}

void FrameLayout::clear_offsets() {
  for (const char* name : {"OffsetX", "OffsetY"}) {
    if (has(name)) set_at_most(run_.camera(), name, 0, 1);
  }
}

void FrameLayout::restart_with(const std::function<void()>& apply) {
  for (const SavedOutput& file : run_.files()) {
    if (file.options.stack) throw InputError("a stack keeps one size and pixel format.");
    if (!file.name.is_standard_output()) continue;
    throw InputError("the reader of '-o -' would not learn of a new size or pixel format.");
  }
  Camera& camera = run_.camera();
  std::vector<std::pair<std::string, std::string>> before;
  before.reserve(names_.size());
  for (const std::string& name : names_) before.emplace_back(name, camera.get(name));
  const auto undo = [&] {
    clear_offsets();
    for (const auto& [name, value] : before) {
      if (camera.get(name) != value) camera.set(name, value);
    }
  };
  detail::Internals::state(run_.runner()).restart_with({apply, undo});
  run_.preview().set_paused(false);
}

void FrameLayout::set(const std::string& name, const std::string& value) {
  restart_with([&] { run_.camera().set(name, value); });
}

Rect FrameLayout::set_region(const Rect& wanted) {
  if (!has("Width") || !has("Height") || (wanted.x > 0 && !has("OffsetX")) ||
      (wanted.y > 0 && !has("OffsetY"))) {
    throw InputError("this camera has no region of interest. Use the pipeline's crop stage.");
  }
  Camera& camera = run_.camera();
  // Whole groups of pixels keep a Bayer pattern as it is, and end packed rows on whole bytes.
  const detail::FormatTraits format = detail::traits(camera.format());
  const bool is_grouped = format.family == detail::Family::bayer ||
                          format.family == detail::Family::yuv ||
                          format.packing != detail::Packing::none;
  const auto set_side = [&](const char* size, const char* offset, int length, int start) {
    const int set = set_at_most(camera, size, length, is_grouped ? 4 : 1);
    return std::pair(set, has(offset) ? set_at_most(camera, offset, start, is_grouped ? 2 : 1) : 0);
  };
  Rect region;
  restart_with([&] {
    clear_offsets();
    std::tie(region.width, region.x) = set_side("Width", "OffsetX", wanted.width, wanted.x);
    std::tie(region.height, region.y) = set_side("Height", "OffsetY", wanted.height, wanted.y);
  });
  return region;
}

}  // namespace cugrab::app
