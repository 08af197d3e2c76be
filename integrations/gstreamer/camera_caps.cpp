#include "camera_caps.hpp"

#include <algorithm>

namespace cugrab::plugin {
namespace {

struct Fraction {
  int numerator = 0;
  int denominator = 1;
};

Fraction as_fraction(double value) {
  Fraction fraction;
  gst_util_double_to_fraction(value, &fraction.numerator, &fraction.denominator);
  return fraction;
}

/// A file's format and size are facts, even where a feature can declare them.
bool is_adjustable(const Camera& camera, const char* feature) {
  return camera.is_live() && camera.has_feature(feature) && camera.feature(feature).writable;
}

/// Returns null if the camera has no rate that can be set.
const char* rate_feature(const Camera& camera) {
  if (camera.is_triggered()) return nullptr;
  for (const char* name : {"AcquisitionFrameRate", "AcquisitionFrameRateAbs"}) {
    if (camera.has_feature(name)) return name;
  }
  return nullptr;
}

/// Returns the camera's formats, with the shallowest first.
std::vector<PixelFormat> selectable_formats(const Camera& camera) {
  std::vector<PixelFormat> formats;
  if (!is_adjustable(camera, "PixelFormat")) return formats;
  const std::vector<std::string> choices = camera.feature("PixelFormat").choices;
  for (const PixelFormat format : pixel_formats()) {
    if (std::count(choices.begin(), choices.end(), to_string(format)) > 0) {
      formats.push_back(format);
    }
  }
  std::sort(formats.begin(), formats.end(), [](PixelFormat a, PixelFormat b) {
    return std::pair(bit_depth(a), a) < std::pair(bit_depth(b), b);
  });
  return formats;
}

bool can_deliver(PixelFormat format, PixelFormat wanted) {
  const auto formats = deliverable_as(format);
  return std::count(formats.begin(), formats.end(), wanted) > 0;
}

/// Keeps the present format if that serves, and otherwise prefers a format that needs no
/// conversion.
void select_format(Camera& camera, PixelFormat wanted) {
  if (can_deliver(camera.format(), wanted)) return;
  const auto formats = selectable_formats(camera);
  auto found = std::find(formats.begin(), formats.end(), wanted);
  if (found == formats.end()) {
    found = std::find_if(formats.begin(), formats.end(),
                         [&](PixelFormat format) { return can_deliver(format, wanted); });
  }
  if (found != formats.end()) camera.set("PixelFormat", to_string(*found));
}

/// Widens a side of the caps to the range of a feature.
void offer_range(GstCaps* caps, const char* field, const Camera& camera, const char* name) {
  if (!is_adjustable(camera, name)) return;
  const FeatureInfo feature = camera.feature(name);
  const auto number = [](const FeatureValue& value, std::int64_t otherwise) {
    const auto* given = std::get_if<std::int64_t>(&value);
    return static_cast<int>(std::clamp<std::int64_t>(given ? *given : otherwise, 1, 65535));
  };
  const int low = number(feature.minimum, 1);
  const int high = number(feature.maximum, 65535);
  // A range in caps holds only multiples of its step.
  const int step = low % number(feature.step, 1) == 0 ? number(feature.step, 1) : 1;
  if (high - low < step) return;
  GValue range = G_VALUE_INIT;
  gst_value_set_int_range_step(g_value_init(&range, GST_TYPE_INT_RANGE), low, high - (high % step),
                               step);
  gst_caps_set_value(caps, field, &range);
  g_value_unset(&range);
}

void settle_rate(GstStructure* fields, Camera& camera, bool may_set) {
  const Fraction present = as_fraction(frame_rate_hz(camera));
  gst_structure_fixate_field_nearest_fraction(fields, "framerate", present.numerator,
                                              present.denominator);
  Fraction rate;
  gst_structure_get_fraction(fields, "framerate", &rate.numerator, &rate.denominator);
  const bool is_new = gst_util_fraction_compare(rate.numerator, rate.denominator, present.numerator,
                                                present.denominator) != 0;
  if (may_set && is_new && rate.numerator > 0 && rate_feature(camera) != nullptr) {
    camera.set(rate_feature(camera), static_cast<double>(rate.numerator) / rate.denominator);
  }
}

}  // namespace

void set_features(Camera& camera, const std::string& words) {
  if (words.find_first_not_of(" \t\n") == std::string::npos) return;
  char** split = nullptr;
  if (g_shell_parse_argv(words.c_str(), nullptr, &split, nullptr) == FALSE) {
    throw InputError("the features '" + words + "' are not words of the form NAME=VALUE.");
  }
  const Owned<char*> owned(split);
  for (char** word = split; *word != nullptr; ++word) {
    const std::string_view text = *word;
    const std::size_t equals = text.find('=');
    if (equals == std::string_view::npos) {
      camera.execute(text);
    } else {
      camera.set(text.substr(0, equals), text.substr(equals + 1));
    }
  }
}

double frame_rate_hz(const Camera& camera) {
  if (camera.is_triggered()) return 0;
  for (const char* name : {"ResultingFrameRate", "AcquisitionResultingFrameRate",
                           "AcquisitionFrameRate", "AcquisitionFrameRateAbs"}) {
    if (!camera.has_feature(name)) continue;
    const FeatureValue value = camera.feature(name).value;
    const auto* rate = std::get_if<double>(&value);
    if (rate != nullptr && *rate > 0) return std::min(*rate, 1e9);
  }
  constexpr double usual_rate_hz = 30;
  const bool has_own_times = camera.info().transport != "file" || camera.has_feature("ReplaySpeed");
  return has_own_times ? 0 : usual_rate_hz;
}

Owned<GstCaps> offered_caps(const Camera& camera, Stages& stages, bool with_cuda,
                            const std::optional<ImageSpec>& frame) {
  const ImageSpec input = frame ? *frame : camera.spec();
  const ImageSpec result = stages.result_of(input);
  std::vector<PixelFormat> formats;
  if (!frame && stages.is_empty()) formats = selectable_formats(camera);
  formats.insert(formats.begin(), result.format);

  Owned<GstCaps> caps(gst_caps_new_empty());
  for (const PixelFormat format : formats) {
    for (const PixelFormat delivered : deliverable_as(format)) {
      append(caps, caps_of(delivered, false));
      if (with_cuda) append(caps, caps_of(delivered, true));
    }
  }
  if (gst_caps_is_empty(caps.get()) != FALSE) {
    throw InputError("GStreamer has no caps for the pixel format " + to_string(result.format) +
                     ".");
  }
  gst_caps_set_simple(caps.get(), "width", G_TYPE_INT, result.size.width, "height", G_TYPE_INT,
                      result.size.height, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, nullptr);
  if (!frame && result.size == input.size) {
    offer_range(caps.get(), "width", camera, "Width");
    offer_range(caps.get(), "height", camera, "Height");
  }
  // Otherwise any rate is offered, because its limits depend on the size and the format.
  if (camera.is_live() && rate_feature(camera) == nullptr) {
    const Fraction rate = as_fraction(frame_rate_hz(camera));
    gst_caps_set_simple(caps.get(), "framerate", GST_TYPE_FRACTION, rate.numerator,
                        rate.denominator, nullptr);
  }
  return caps;
}

Owned<GstCaps> settle_caps(Owned<GstCaps> allowed, Camera& camera, Stages& stages,
                           const std::optional<ImageSpec>& frame) {
  const Size present = stages.result_of(frame ? *frame : camera.spec()).size;
  Owned<GstCaps> caps(gst_caps_make_writable(gst_caps_truncate(allowed.release())));
  GstStructure* fields = gst_caps_get_structure(caps.get(), 0);
  gst_structure_fixate_field_nearest_int(fields, "width", present.width);
  gst_structure_fixate_field_nearest_int(fields, "height", present.height);
  if (!frame) {
    const ImageSpec wanted = parse_caps(caps.get()).spec;
    if (stages.is_empty()) select_format(camera, wanted.format);
    if (wanted.size.width != present.width) camera.set("Width", wanted.size.width);
    if (wanted.size.height != present.height) camera.set("Height", wanted.size.height);
  }
  // A file is not paced. The rate only gives its frames their times.
  settle_rate(fields, camera, !frame && camera.is_live());
  return Owned<GstCaps>(gst_caps_fixate(caps.release()));
}

}  // namespace cugrab::plugin
