// A libFuzzer target: any text gives entries with plain names and then a camera that can be mapped,
// or an `InputError`. scripts/fuzz runs it.

#include <cstdint>
#include <cstdlib>

#include "calibration_entries.hpp"
#include "cugrab/error.hpp"
#include "lens_geometry.hpp"

namespace {

using namespace cugrab;
using namespace cugrab::detail;

void map_camera(const CalibrationEntries& entries, Rectify rectify) try {
  constexpr Size size{8, 6};
  const Calibration camera = interpret_calibration(entries, {rectify}).settled(size);
  if (camera.rectification.has_value() != (rectify != Rectify::no)) std::abort();
  require_valid_lens(camera);
  static_cast<void>(undistortion_map(camera, size));
} catch (const InputError&) {
  return;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto entries = parse_calibration({reinterpret_cast<const char*>(data), size});
    for (const auto& [name, text] : entries) {
      if (name != plain_entry_name(name)) std::abort();
    }
    for (const Rectify rectify : {Rectify::no, Rectify::yes, Rectify::left, Rectify::right}) {
      map_camera(entries, rectify);
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
