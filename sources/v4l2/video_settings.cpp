#include "video_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <limits>
#include <utility>

#include "cugrab/internal/camera_feature.hpp"
#include "cugrab/internal/limits.hpp"

namespace cugrab::detail {
namespace {

/// Asks for one entry of a list after another, until the driver has no more.
template <class Entry>
std::vector<Entry> enumerate(VideoNode& node, unsigned long request, const Entry& question) {
  constexpr std::uint32_t most = 1024;
  std::vector<Entry> entries;
  for (std::uint32_t index = 0; index < most; ++index) {
    Entry entry = question;
    entry.index = index;
    if (node.call(request, &entry) != 0) break;
    entries.push_back(entry);
  }
  return entries;
}

double hertz_of(const v4l2_fract& interval) {
  return interval.numerator == 0 ? 0
                                 : static_cast<double>(interval.denominator) / interval.numerator;
}

/// 29.97 Hz passes for 30.
bool is_same_rate(double a, double b) { return std::abs(a - b) <= 0.01 * b; }

}  // namespace

VideoSettings::VideoSettings(VideoNode& node, VideoQueue& queue, std::uint32_t buffer_type,
                             std::string board)
    : node_(node),
      queue_(queue),
      type_(buffer_type),
      board_(std::move(board)),
      bypass_(VideoControl::find(node, tegra_bypass_mode)) {
  if (is_tegra()) {
    stride_ = VideoControl::find(node, tegra_preferred_stride);
    rate_control_ = VideoControl::find(node, tegra_frame_rate);
    row_alignment_ = 64;
  }
  list_formats();
  const auto usable = std::find_if(fourccs_.begin(), fourccs_.end(), find_video_format);
  const std::uint32_t fourcc = current().fourcc;
  if (find_video_format(fourcc) != nullptr) {
    if (!is_tegra() && !current().is_limited_yuv) return;
    // A camera that another program is using can still be looked at.
    unless_refused([&] {
      const std::optional<double> hz = rate_hz();
      apply(fourcc);
      if (hz && hz != rate_hz()) write_rate(*hz);
    });
  } else if (usable != fourccs_.end()) {
    apply(*usable);
  } else {
    std::vector<std::string> names(fourccs_.size());
    std::transform(fourccs_.begin(), fourccs_.end(), names.begin(), fourcc_text);
    throw InputError(
        fmt::format("cugrab can take none of the camera's formats: {}.", fmt::join(names, ", ")));
  }
}

DriverFormat VideoSettings::current() const {
  v4l2_format format{};
  format.type = type_;
  check_driver(node_.call(VIDIOC_G_FMT, &format), "report its format");
  return DriverFormat(format);
}

VideoLayout VideoSettings::layout() const {
  const DriverFormat now = current();
  const FourccFormat* video = find_video_format(now.fourcc);
  const VideoLayout result(now, video != nullptr ? shift_for(video->format) : 0);
  if (side(width) == now.width && side(height) == now.height) return result;
  throw InputError(fmt::format("the camera has no size {}x{} in {}: {}.", side(width), side(height),
                               result.video->name(), size_advice(now.fourcc)));
}

std::vector<std::string> VideoSettings::prepare_run() {
  std::vector<std::string> warnings;
  if (bypass_) bypass_->set(0);  // Argus leaves it on, and then no frame reaches V4L2.
  if (layout().pitch_bytes % row_alignment_ != 0 && !layout().video->is_jpeg()) {
    warnings.push_back(fmt::format(
        "its rows are {} bytes apart, which is no multiple of its RowAlignment of {}. If the "
        "picture is sheared, choose another Width.",
        layout().pitch_bytes, row_alignment_));
  }
  if (current().is_limited_yuv) {
    warnings.emplace_back(
        "its driver says that its YUV goes from 16 to 235, and cugrab reads YUV as going from 0 to "
        "255. For full contrast, choose MJPEG or an RGB or Bayer format if it has one.");
  }
  const double hz = rate_hz().value_or(0);
  if (wished_hz_ && !is_same_rate(hz, *wished_hz_)) {
    warnings.push_back(fmt::format(
        "it runs at {:g} Hz, because it does not have {:g} Hz with this size and format.", hz,
        *wished_hz_));
  }
  wished_ = {};
  return warnings;
}

/// Most Jetsons put a sample above the low bits of its word, and repeat its high bits below.
int VideoSettings::shift_for(PixelFormat format) const {
  if (sample_shift >= 0) return sample_shift;
  const auto is_board = [&](const char* chip) { return board_.find(chip) != std::string::npos; };
  if (!is_tegra() || is_board("nvidia,tegra210")) return 0;
  return std::max(0, (is_board("nvidia,tegra186") ? 14 : 16) - bit_depth(format));
}

void VideoSettings::list_formats() {
  v4l2_fmtdesc question{};
  question.type = type_;
  fourccs_.clear();
  for (const v4l2_fmtdesc& entry : enumerate(node_, VIDIOC_ENUM_FMT, question)) {
    fourccs_.push_back(entry.pixelformat);
  }
}

std::uint32_t VideoSettings::offered(const std::string& name) const {
  for (const FourccFormat& format : video_formats()) {
    const bool is_listed = std::count(fourccs_.begin(), fourccs_.end(), format.fourcc) > 0;
    if (is_listed && format.name() == name) return format.fourcc;
  }
  return 0;
}

void VideoSettings::set_format(std::uint32_t fourcc) {
  const std::uint32_t before = current().fourcc;
  apply(fourcc);
  const std::uint32_t given = current().fourcc;
  if (given == fourcc) return;
  apply(before);
  throw InputError(fmt::format("the driver gives '{}' in its place", fourcc_text(given)));
}

std::vector<v4l2_frmsizeenum> VideoSettings::sizes_of(std::uint32_t fourcc) const {
  v4l2_frmsizeenum question{};
  question.pixel_format = fourcc;
  return enumerate(node_, VIDIOC_ENUM_FRAMESIZES, question);
}

std::vector<VideoSettings::Sides> VideoSettings::listed_sizes(std::uint32_t fourcc) const {
  std::vector<Sides> sizes;
  for (const v4l2_frmsizeenum& entry : sizes_of(fourcc)) {
    if (entry.type != V4L2_FRMSIZE_TYPE_DISCRETE) continue;
    const Sides size{entry.discrete.width, entry.discrete.height};
    if (std::count(sizes.begin(), sizes.end(), size) == 0) sizes.push_back(size);
  }
  return sizes;
}

std::string VideoSettings::size_advice(std::uint32_t fourcc) const {
  std::vector<std::string> names;
  for (const Sides& size : listed_sizes(fourcc)) {
    names.push_back(fmt::format("{}x{}", size[width], size[height]));
  }
  if (!names.empty()) return fmt::format("its sizes are {}", fmt::join(names, ", "));
  const DriverFormat now = current();
  return fmt::format("the nearest size is {}x{}", now.width, now.height);
}

std::int64_t VideoSettings::side(Side which) const {
  if (wished_[which] != 0) return wished_[which];
  return which == width ? current().width : current().height;
}

/// The range covers every format's sizes, so that the size may be set before the format.
SettingRange<std::int64_t> VideoSettings::side_range(Side which) const {
  SettingRange<std::int64_t> range{max_image_side, 0};
  for (const std::uint32_t fourcc : fourccs_) {
    for (const v4l2_frmsizeenum& entry : sizes_of(fourcc)) {
      const v4l2_frmsize_stepwise& steps = entry.stepwise;
      Sides ends = which == width ? Sides{steps.min_width, steps.max_width}
                                  : Sides{steps.min_height, steps.max_height};
      if (entry.type == V4L2_FRMSIZE_TYPE_DISCRETE) {
        ends.fill(which == width ? entry.discrete.width : entry.discrete.height);
      }
      range.low = std::min<std::int64_t>(range.low, ends[0]);
      range.high = std::max<std::int64_t>(range.high, ends[1]);
    }
  }
  return range.high == 0 ? SettingRange<std::int64_t>{1, max_image_side} : range;
}

void VideoSettings::set_side(Side which, std::int64_t pixels) {
  const DriverFormat before = current();
  const auto has_side = [&](std::uint32_t fourcc) {
    const std::vector<Sides> sizes = listed_sizes(fourcc);
    return std::any_of(sizes.begin(), sizes.end(),
                       [&](Sides size) { return size[which] == pixels; });
  };
  const bool is_listed = std::any_of(fourccs_.begin(), fourccs_.end(), has_side);
  const Sides wished_before = wished_;
  wished_[which] = static_cast<std::uint32_t>(pixels);
  try {
    apply(before.fourcc);
    if (is_listed || (which == width ? current().width : current().height) == pixels) return;
    throw InputError(size_advice(before.fourcc));
  } catch (const InputError&) {
    wished_ = {before.width, before.height};
    unless_refused([&] { apply(before.fourcc); });
    wished_ = wished_before;
    throw;
  }
}

void VideoSettings::set_row_alignment(std::int64_t bytes) {
  row_alignment_ = static_cast<std::uint32_t>(bytes);
  apply(current().fourcc);
}

void VideoSettings::apply(std::uint32_t fourcc) {
  DriverFormat wanted = current();
  Sides size{static_cast<std::uint32_t>(side(width)), static_cast<std::uint32_t>(side(height))};
  // A side that was not set follows the other side to the nearest size that the driver lists.
  const auto distance = [&](const Sides& listed) {
    std::pair<int, std::int64_t> misses;
    for (const Side which : {width, height}) {
      misses.first += wished_[which] != 0 && wished_[which] != listed[which] ? 1 : 0;
      misses.second += std::abs(std::int64_t{listed[which]} - size[which]);
    }
    return misses;
  };
  const std::vector<Sides> sizes = listed_sizes(fourcc);
  if (!sizes.empty()) {
    size = *std::min_element(sizes.begin(), sizes.end(), [&](const Sides& a, const Sides& b) {
      return distance(a) < distance(b);
    });
  }
  wanted.fourcc = fourcc;
  wanted.width = size[width];
  wanted.height = size[height];

  check_driver(queue_.release(), "free its buffers, which a pool still holds");
  const auto write = [&](std::uint32_t pitch_bytes) {
    wanted.planes[0].pitch_bytes = pitch_bytes;
    v4l2_format request = wanted.as_request(type_);
    check_driver(node_.call(VIDIOC_S_FMT, &request), "change its format");
    return DriverFormat(request).planes[0].pitch_bytes;
  };
  // The stride is left alone until the driver has shown that this program may change the format.
  std::uint32_t pitch = write(0);
  if (stride_ && stride_->get() != 0) {
    stride_->set(0);
    pitch = write(0);
  }
  if (pitch % row_alignment_ != 0) {
    pitch += row_alignment_ - pitch % row_alignment_;
    if (stride_) stride_->set(pitch);
    write(pitch);
  }
  // A change of format resets the rate.
  if (wished_hz_) unless_refused([&] { write_rate(*wished_hz_); });
}

std::vector<v4l2_frmivalenum> VideoSettings::intervals() const {
  const DriverFormat now = current();
  v4l2_frmivalenum question{};
  question.pixel_format = now.fourcc;
  question.width = now.width;
  question.height = now.height;
  return enumerate(node_, VIDIOC_ENUM_FRAMEINTERVALS, question);
}

std::optional<double> VideoSettings::rate_hz() const {
  if (rate_control_) return static_cast<double>(rate_control_->get()) / 1e6;
  v4l2_streamparm stream{};
  stream.type = type_;
  const int error = node_.call(VIDIOC_G_PARM, &stream);
  if (error == ENODEV) check_driver(error, "report its rate");
  const double hz = hertz_of(stream.parm.capture.timeperframe);
  return error == 0 && hz > 0 ? std::optional(hz) : std::nullopt;
}

SettingRange<double> VideoSettings::rate_range() const {
  if (rate_control_) {
    const v4l2_query_ext_ctrl control = rate_control_->query();
    return {static_cast<double>(control.minimum) / 1e6, static_cast<double>(control.maximum) / 1e6};
  }
  SettingRange<double> range{std::numeric_limits<double>::max(), 0};
  for (const v4l2_frmivalenum& entry : intervals()) {
    const bool is_listed = entry.type == V4L2_FRMIVAL_TYPE_DISCRETE;
    range.low = std::min(range.low, hertz_of(is_listed ? entry.discrete : entry.stepwise.max));
    range.high = std::max(range.high, hertz_of(is_listed ? entry.discrete : entry.stepwise.min));
  }
  return range.high == 0 ? SettingRange<double>{0.001, 100'000} : range;
}

void VideoSettings::set_rate(double hz) {
  const double before = rate_hz().value_or(hz);
  write_rate(hz);
  const double given = rate_hz().value_or(0);
  if (is_same_rate(given, hz)) {
    wished_hz_ = hz;
    return;
  }
  write_rate(before);
  std::vector<double> rates;
  for (const v4l2_frmivalenum& entry : intervals()) {
    if (entry.type == V4L2_FRMIVAL_TYPE_DISCRETE) rates.push_back(hertz_of(entry.discrete));
  }
  throw InputError(rates.empty() ? fmt::format("the nearest rate is {:g} Hz", given)
                                 : fmt::format("with this size and format its rates are {:g} Hz",
                                               fmt::join(rates, ", ")));
}

void VideoSettings::write_rate(double hz) {
  if (rate_control_) return rate_control_->set(std::llround(hz * 1e6));
  v4l2_streamparm stream{};
  stream.type = type_;
  stream.parm.capture.timeperframe = {1000, static_cast<std::uint32_t>(std::llround(hz * 1000))};
  check_driver(node_.call(VIDIOC_S_PARM, &stream), "change its rate");
}

}  // namespace cugrab::detail
