#include "detect/detection.hpp"

#include <algorithm>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/prediction_state.hpp"

namespace cugrab::detail {
namespace {

using Line = WayBack::Line;

/// The result's pixels from `start` on show `length` of them from a side of `whole`.
Line stretched(int whole, int start, int length) {
  const double scale = static_cast<double>(whole) / length;
  return {scale, -start * scale};
}

WayBack one_step_back(const Flow& flow, std::size_t value) {
  const Size in = flow.input_of(value).size;
  const Size out = flow.values[value].image().size;
  const Rect& part = flow.values[value].kernel.fusion.part;
  const auto real = [](int whole) { return static_cast<double>(whole); };
  switch (flow.values[value].role()) {
    case Role::crop: return {{1, real(part.x)}, {1, real(part.y)}, in};
    case Role::flip_x: return {{-1, real(in.width)}, {}, in};
    case Role::flip_y: return {{}, {-1, real(in.height)}, in};
    case Role::resample:
      return {stretched(in.width, part.x, part.width), stretched(in.height, part.y, part.height),
              in};
    default: return {stretched(in.width, 0, out.width), stretched(in.height, 0, out.height), in};
  }
}

/// What lies outside is cut off, or left out.
std::vector<Box> taken_back(const std::vector<Box>& boxes, const WayBack& way) {
  const auto follow = [](const Line& line, int bound, float& low, float& high) {
    const auto place = [&](float at) {
      return static_cast<float>(std::clamp<double>(line.scale * at + line.shift, 0, bound));
    };
    low = place(low);
    high = place(high);
    if (low > high) std::swap(low, high);
    return low < high;
  };
  std::vector<Box> inside;
  for (Box box : boxes) {
    if (follow(way.across, way.bounds.width, box.x1, box.x2) &&
        follow(way.down, way.bounds.height, box.y1, box.y2)) {
      inside.push_back(box);
    }
  }
  return inside;
}

}  // namespace

WayBack way_back(const Flow& flow, std::size_t from, std::size_t to) {
  const auto then = [](const Line& first, const Line& second) {
    return Line{second.scale * first.scale, second.scale * first.shift + second.shift};
  };
  WayBack way{{}, {}, flow.values[to].image().size};
  for (std::size_t value = from; value > to; value = flow.values[value].source) {
    const WayBack step = one_step_back(flow, value);
    way.across = then(way.across, step.across);
    way.down = then(way.down, step.down);
  }
  return way;
}

Preparation preparation(const TensorSpec& input, const std::optional<DetectOptions>& detect,
                        PixelFormat picture) {
  Preparation steps{{input.size}, {input.layout, input.type}};
  if (!detect) return steps;
  const Decoder decoder = detect->decoder;
  const int maximum = max_sample(picture);
  const bool takes_bytes = decoder == Decoder::yunet || decoder == Decoder::yolox;
  steps.resize.fit = takes_bytes ? Fit::corner : Fit::letterbox;
  steps.resize.enlarge = decoder != Decoder::yunet;
  steps.resize.fill = decoder == Decoder::yunet ? 0 : (114 * maximum + 127) / 255;
  if (takes_bytes) {
    steps.tensor.order = input.channels == 3 ? ChannelOrder::bgr : ChannelOrder::rgb;
    steps.tensor.scale = 255.0 / maximum;
  }
  return steps;
}

std::vector<Box> boxes_in_picture(const Prediction& prediction) {
  const auto& detection = prediction.state().detection;
  if (!detection) throw InputError("no detect stage has run into those results.");
  return taken_back(decode_boxes(prediction, detection->input, detection->options),
                    detection->to_picture);
}

std::vector<Box> boxes_in_frame(const Prediction& prediction) {
  const std::vector<Box> boxes = boxes_in_picture(prediction);
  return taken_back(boxes, prediction.state().detection->to_frame);
}

}  // namespace cugrab::detail
