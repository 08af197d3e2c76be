#include "frame_average.hpp"

#include <fmt/format.h>

#include <cstring>

#include "cugrab/error.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/rgb.hpp"
#include "cugrab/unpack.hpp"

namespace cugrab::detail {

FrameAverage::FrameAverage(const ImageSpec& frames, bool counts_changes)
    : plain_{frames.size, plain_format(frames.format)},
      row_samples_(static_cast<std::size_t>(plain_.size.width) * channels(plain_.format)),
      sums_(row_samples_ * plain_.size.height),
      previous_(counts_changes ? sums_.size() : 0),
      changes_(previous_.size()) {
  if (plain_ == frames) return;
  const Device cpu = Device::open("cpu");
  if (traits(frames.format).packing == Packing::none) {
    to_plain_.emplace(Rgb(cpu, frames));
  } else {
    to_plain_.emplace(Unpack(cpu, frames));
  }
  converted_.emplace(cpu, plain_);
}

void FrameAverage::add(const ImageView& frame) {
  // The CPU can read the view, whichever device its memory belongs to.
  ImageView plain(frame.data(), frame.size(), frame.format(), frame.pitch());
  if (to_plain_) {
    (*to_plain_)(plain, *converted_);
    plain = converted_->host(Access::read);
  }
  sample_bytes(plain_.format) > 1 ? add_samples<std::uint16_t>(plain)
                                  : add_samples<std::uint8_t>(plain);
  ++frame_count_;
}

template <class Sample>
void FrameAverage::add_samples(const ImageView& frame) {
  const int maximum = max_sample(plain_.format);
  // Many sensors saturate a little below the format's maximum.
  const int nearly_full = maximum - maximum / 50;
  const std::size_t apart =
      traits(plain_.format).family == Family::bayer ? 2 : channels(plain_.format);
  std::size_t place = 0;
  for (int y = 0; y < frame.height(); ++y) {
    const auto sample_at = [row = frame.row(y)](std::size_t at) -> int {
      Sample sample = 0;  // A padded row may start at an odd address.
      std::memcpy(&sample, row + at * sizeof sample, sizeof sample);
      return sample;
    };
    for (std::size_t at = 0; at < row_samples_; ++at, ++place) {
      const int sample = sample_at(at);
      sums_[place] += sample;
      if (!changes_.empty()) {
        if (frame_count_ > 0 && sample != previous_[place]) ++changes_[place];
        previous_[place] = static_cast<std::uint16_t>(sample);
      }
      if (sample < nearly_full) continue;
      if (sample > maximum) {
        throw InputError(fmt::format(
            "a frame has a sample of {}, and {} ends at {}. Check the format and the byte order.",
            sample, to_string(plain_.format), maximum));
      }
      if (at >= apart && sample_at(at - apart) >= nearly_full) ++saturated_;
    }
  }
}

Image FrameAverage::image(bool one_row) const {
  const int height = one_row ? 1 : plain_.size.height;
  const std::size_t rows_averaged = plain_.size.height / height;
  const std::uint64_t count = frame_count_ * rows_averaged;
  const bool wide = sample_bytes(plain_.format) > 1;
  Image result(Device::open("cpu"), {plain_.size.width, height}, plain_.format);
  const ImageView out = result.host(Access::write);
  for (int y = 0; y < height; ++y) {
    for (std::size_t at = 0; at < row_samples_; ++at) {
      std::uint64_t sum = count / 2;
      for (std::size_t i = 0; i < rows_averaged; ++i) sum += sums_[(y + i) * row_samples_ + at];
      if (wide) {
        out.row<std::uint16_t>(y)[at] = static_cast<std::uint16_t>(sum / count);
      } else {
        out.row(y)[at] = static_cast<std::uint8_t>(sum / count);
      }
    }
  }
  return result;
}

std::vector<ColourPlane> FrameAverage::planes() const {
  const auto [width, height] = plain_.size;
  const int step = traits(plain_.format).family == Family::bayer ? 2 : 1;
  const int count = channels(plain_.format);
  const double full = static_cast<double>(frame_count_) * max_sample(plain_.format);
  const auto plane_at = [this, step, count, full](int left, int top, int channel) {
    const Size size{(plain_.size.width - left + step - 1) / step,
                    (plain_.size.height - top + step - 1) / step};
    ColourPlane plane{left, top, step, size};
    plane.levels.reserve(plane.place(0, size.height));
    for (int y = top; y < plain_.size.height; y += step) {
      for (int x = left; x < plain_.size.width; x += step) {
        const std::size_t place = y * row_samples_ + (x * count + channel);
        if (!changes_.empty()) plane.changes.push_back(changes_[place]);
        const double level = sums_[place] / full;
        plane.levels.push_back(static_cast<float>(level));
        plane.mean += level;
      }
    }
    plane.mean /= static_cast<double>(plane.levels.size());
    return plane;
  };
  std::vector<ColourPlane> result;
  for (int top = 0; top < std::min(step, height); ++top) {
    for (int left = 0; left < std::min(step, width); ++left) {
      for (int channel = 0; channel < count; ++channel) {
        result.push_back(plane_at(left, top, channel));
      }
    }
  }
  return result;
}

double FrameAverage::saturated_share() const {
  return static_cast<double>(saturated_) / static_cast<double>(frame_count_ * sums_.size());
}

}  // namespace cugrab::detail
