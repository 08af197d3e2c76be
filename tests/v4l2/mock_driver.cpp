#include "mock_driver.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "v4l2_source.hpp"
#include "video_controls.hpp"

namespace cugrab::test {
namespace {

constexpr std::array<std::uint32_t, 4> mock_rates_hz{500, 250, 100, 30};
constexpr std::uint32_t offset_step = 1U << 20U;

template <class Array>
void put_text(Array& to, std::string_view text) {
  text.copy(reinterpret_cast<char*>(to), sizeof to - 1);
}

std::shared_ptr<void> map_file(int file, std::size_t bytes, int protection) {
  return {mmap(nullptr, bytes, protection, MAP_SHARED, file, 0),
          [bytes](void* data) { munmap(data, bytes); }};
}

}  // namespace

class MockDriver::Node final : public detail::VideoNode {
 public:
  explicit Node(std::shared_ptr<MockDriver> driver)
      : driver_(std::move(driver)), connection_(driver_->connection_) {}

  int call(unsigned long request, void* argument) noexcept override {
    const std::lock_guard lock(driver_->mutex_);
    return is_gone() ? ENODEV : driver_->call(request, argument);
  }

  std::shared_ptr<void> map(std::size_t /*bytes*/, std::uint32_t offset) override {
    const std::lock_guard lock(driver_->mutex_);
    return driver_->slots_.at(offset / offset_step).mapped;
  }

  void wait(bool for_frame) noexcept override {
    std::unique_lock lock(driver_->mutex_);
    driver_->changed_.wait(lock, [&] {
      return is_woken_ ||
             (for_frame && (is_gone() || driver_->oldest(Slot::State::done) != nullptr));
    });
    is_woken_ = false;
  }

  void wake() noexcept override {
    const std::lock_guard lock(driver_->mutex_);
    is_woken_ = true;
    driver_->changed_.notify_all();
  }

 private:
  [[nodiscard]] bool is_gone() const { return connection_ != driver_->connection_; }

  std::shared_ptr<MockDriver> driver_;
  int connection_;
  bool is_woken_ = false;
};

MockDriver::MockDriver(MockModel model) : model_(std::move(model)) {
  power_on();
  if (!model_.runs_freely) return;
  thread_ = std::thread([this] {
    const Shot plain;
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, std::chrono::microseconds(1'000'000 / rate_hz_),
                              [&] { return is_closing_; })) {
      if (is_streaming_) expose(plain);
    }
  });
}

MockDriver::~MockDriver() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

void MockDriver::power_on() {
  constexpr auto number = V4L2_CTRL_TYPE_INTEGER;
  constexpr auto wide = V4L2_CTRL_TYPE_INTEGER64;
  if (model_.tegra_chip.empty()) {
    controls_ = {{V4L2_CID_BRIGHTNESS, {number, "Brightness", -64, 64, 0}},
                 {V4L2_CID_GAIN, {number, "Gain", 0, 100, 0}},
                 {V4L2_CID_EXPOSURE_AUTO, {V4L2_CTRL_TYPE_MENU, "Auto Exposure", 0, 3, 3}},
                 {V4L2_CID_EXPOSURE_ABSOLUTE, {number, "Exposure Time, Absolute", 1, 5000, 10}},
                 {V4L2_CID_USER_BASE + 0x1000, {number, "Width", 0, 9, 1}},
                 {V4L2_CID_USER_BASE + 0x1001, {number, "3D <noise> & \xFF", 0, 9, 2}}};
  } else {
    controls_ = {
        {detail::tegra_gain, {wide, "Gain", 16, 170, 16}},
        {detail::tegra_exposure, {wide, "Exposure", 13, 683709, 1000}},
        {detail::tegra_frame_rate, {wide, "Frame Rate", 2'000'000, 500'000'000, 500'000'000}},
        {detail::tegra_bypass_mode, {number, "Bypass Mode", 0, 1, 1}},
        {detail::tegra_preferred_stride, {number, "Preferred Stride", 0, 65535, 0}}};
  }
  format_ = &model_.formats.front();
  size_ = format_->sizes.front();
  pitch_ = size_.width * format_->bits / 8;
  rate_hz_ = mock_rates_hz.front();
  slots_.clear();
  is_streaming_ = false;
}

Camera MockDriver::camera() {
  return detail::make_camera("/dev/video0", detail::open_v4l2("/dev/video0", shared_from_this()));
}

void MockDriver::send(const Shot& shot) {
  std::unique_lock lock(mutex_);
  const auto has_buffer = [&] { return is_streaming_ && oldest(Slot::State::queued) != nullptr; };
  if (!changed_.wait_for(lock, std::chrono::seconds(30), has_buffer)) {
    throw std::runtime_error("the mock driver was given no buffer.");
  }
  expose(shot);
}

void MockDriver::lose(std::uint32_t frames) {
  const std::lock_guard lock(mutex_);
  skip(frames);
}

void MockDriver::skip(std::uint32_t frames) {
  time_ += frames * std::chrono::microseconds(1'000'000 / rate_hz_);
  if (model_.tegra_chip.empty()) sequence_ += frames;
}

void MockDriver::expose(const Shot& shot) {
  Slot* slot = oldest(Slot::State::queued);
  const bool is_bypassed =
      !model_.tegra_chip.empty() && controls_.at(detail::tegra_bypass_mode).value != 0;
  if (slot == nullptr || is_bypassed) return skip(1);
  const std::size_t bytes = shot.bytes.empty() ? frame_bytes() : shot.bytes.size();
  if (bytes > frame_bytes()) throw std::runtime_error("the frame does not fit the mock's buffer.");
  std::memset(slot->data, static_cast<int>(sequence_ % 256), bytes);
  std::copy(shot.bytes.begin(), shot.bytes.end(), slot->data);
  time_ += std::chrono::microseconds(1'000'000 / rate_hz_);
  slot->result.bytesused = static_cast<std::uint32_t>(bytes) - shot.missing_bytes;
  slot->result.flags = shot.has_error ? V4L2_BUF_FLAG_ERROR : 0;
  slot->result.sequence = sequence_++;
  slot->result.timestamp = {time_.count() / 1'000'000, time_.count() % 1'000'000};
  slot->state = Slot::State::done;
  changed_.notify_all();
}

void MockDriver::set_sequence(std::uint32_t next) {
  const std::lock_guard lock(mutex_);
  sequence_ = next;
}

void MockDriver::unplug() {
  const std::lock_guard lock(mutex_);
  path_.clear();
  ++connection_;
  power_on();
  changed_.notify_all();
}

void MockDriver::plug_in(std::string path) {
  const std::lock_guard lock(mutex_);
  path_ = std::move(path);
}

void MockDriver::occupy() {
  const std::lock_guard lock(mutex_);
  is_occupied_ = true;
}

void MockDriver::deny() {
  const std::lock_guard lock(mutex_);
  is_denied_ = true;
}

std::int64_t MockDriver::control(std::uint32_t id) {
  const std::lock_guard lock(mutex_);
  return controls_.at(id).value;
}

std::vector<std::string> MockDriver::paths() const {
  const std::lock_guard lock(mutex_);
  return path_.empty() ? std::vector<std::string>() : std::vector{path_};
}

MockDriver::Opened MockDriver::open(const std::string& path) {
  const std::lock_guard lock(mutex_);
  if (path != path_) return {nullptr, ENOENT};
  if (is_denied_) return {nullptr, EACCES};
  return {std::make_unique<Node>(shared_from_this())};
}

std::string MockDriver::read(const std::string& file) const {
  if (file.find("offset_ns") != std::string::npos) return "29000000000";
  return std::string("nvidia,p3768\0nvidia,", 20) + model_.tegra_chip;
}

std::string MockDriver::attribute(const std::string& /*path*/, std::string_view name) const {
  return name == "name" ? model_.card : "";
}

MockDriver::Slot* MockDriver::oldest(Slot::State state) {
  Slot* found = nullptr;
  for (Slot& slot : slots_) {
    if (slot.state == state && (found == nullptr || slot.order < found->order)) found = &slot;
  }
  return found;
}

std::uint32_t MockDriver::frame_bytes() const {
  return format_->bits == 0 ? 4096 + 3 * size_.width * size_.height : pitch_ * size_.height;
}

void MockDriver::get_format(v4l2_format& format) const {
  const auto fill = [&](auto& image, auto& plane) {
    image.pixelformat = format_->fourcc;
    image.width = size_.width;
    image.height = size_.height;
    plane.bytesperline = pitch_;
    plane.sizeimage = frame_bytes();
  };
  if (!model_.is_multi_planar) return fill(format.fmt.pix, format.fmt.pix);
  fill(format.fmt.pix_mp, format.fmt.pix_mp.plane_fmt[0]);
  format.fmt.pix_mp.num_planes = 1;
}

/// Both interfaces' structures start with the size and the fourcc.
int MockDriver::set_format(v4l2_format& format) {
  if (is_occupied_ || !slots_.empty()) return EBUSY;
  const v4l2_pix_format& wanted = format.fmt.pix;
  for (const MockModel::Format& known : model_.formats) {
    if (known.fourcc == wanted.pixelformat) format_ = &known;
  }
  const Size size{static_cast<int>(wanted.width), static_cast<int>(wanted.height)};
  const bool is_listed = std::count(format_->sizes.begin(), format_->sizes.end(), size) > 0;
  size_ = is_listed ? size : format_->sizes.front();
  // NVIDIA's driver takes a stride only from its control, and does not round it.
  const auto stride = controls_.find(detail::tegra_preferred_stride);
  pitch_ = std::max<std::uint32_t>(
      size_.width * format_->bits / 8,
      stride != controls_.end() ? static_cast<std::uint32_t>(stride->second.value) : 0);
  rate_hz_ = mock_rates_hz.front();
  get_format(format);
  return 0;
}

int MockDriver::call(unsigned long request, void* argument) {
  switch (request) {
    case VIDIOC_QUERYCAP: {
      auto& can = *static_cast<v4l2_capability*>(argument);
      put_text(can.driver, "mock");
      put_text(can.card, model_.card);
      can.capabilities =
          V4L2_CAP_STREAMING |
          (model_.is_multi_planar ? V4L2_CAP_VIDEO_CAPTURE_MPLANE : V4L2_CAP_VIDEO_CAPTURE);
      return 0;
    }
    case VIDIOC_ENUM_FMT: {
      auto& entry = *static_cast<v4l2_fmtdesc*>(argument);
      if (entry.index >= model_.formats.size()) return EINVAL;
      entry.pixelformat = model_.formats[entry.index].fourcc;
      return 0;
    }
    case VIDIOC_ENUM_FRAMESIZES: {
      auto& entry = *static_cast<v4l2_frmsizeenum*>(argument);
      for (const MockModel::Format& format : model_.formats) {
        if (format.fourcc != entry.pixel_format || entry.index >= format.sizes.size()) continue;
        entry.type = V4L2_FRMSIZE_TYPE_DISCRETE;
        entry.discrete.width = format.sizes[entry.index].width;
        entry.discrete.height = format.sizes[entry.index].height;
        return 0;
      }
      return EINVAL;
    }
    case VIDIOC_ENUM_FRAMEINTERVALS: {
      auto& entry = *static_cast<v4l2_frmivalenum*>(argument);
      if (entry.index >= mock_rates_hz.size()) return EINVAL;
      entry.type = V4L2_FRMIVAL_TYPE_DISCRETE;
      entry.discrete = {1, mock_rates_hz.at(entry.index)};
      return 0;
    }
    case VIDIOC_S_PARM:
    case VIDIOC_G_PARM: {
      if (!model_.tegra_chip.empty()) return ENOTTY;
      v4l2_fract& interval = static_cast<v4l2_streamparm*>(argument)->parm.capture.timeperframe;
      for (const std::uint32_t hz : mock_rates_hz) {
        if (request == VIDIOC_S_PARM && hz >= interval.denominator / interval.numerator)
          rate_hz_ = hz;
      }
      rate_hz_ = std::min(rate_hz_, format_->top_rate_hz);
      interval = {1, rate_hz_};
      return 0;
    }
    case VIDIOC_G_FMT: get_format(*static_cast<v4l2_format*>(argument)); return 0;
    case VIDIOC_S_FMT: return set_format(*static_cast<v4l2_format*>(argument));
    default: return call_for_controls(request, argument);
  }
}

int MockDriver::call_for_controls(unsigned long request, void* argument) {
  if (request == VIDIOC_QUERY_EXT_CTRL) {
    auto& query = *static_cast<v4l2_query_ext_ctrl*>(argument);
    const std::uint32_t id = query.id & ~V4L2_CTRL_FLAG_NEXT_CTRL;
    const auto found = id == query.id ? controls_.find(id) : controls_.upper_bound(id);
    if (found == controls_.end()) return EINVAL;
    query.id = found->first;
    query.type = found->second.type;
    put_text(query.name, found->second.name);
    query.minimum = found->second.low;
    query.maximum = found->second.high;
    query.step = 1;
    if (query.id == V4L2_CID_EXPOSURE_ABSOLUTE &&
        controls_.at(V4L2_CID_EXPOSURE_AUTO).value != V4L2_EXPOSURE_MANUAL) {
      query.flags = V4L2_CTRL_FLAG_INACTIVE;
    }
    return 0;
  }
  if (request == VIDIOC_QUERYMENU) {
    auto& item = *static_cast<v4l2_querymenu*>(argument);
    const std::string_view text = item.index == 1 ? "Manual Mode" : "Aperture Priority Mode";
    std::memcpy(item.name, text.data(), text.size());
    return item.index % 2 == 1 ? 0 : EINVAL;
  }
  if (request != VIDIOC_G_EXT_CTRLS && request != VIDIOC_S_EXT_CTRLS) {
    return call_for_buffers(request, argument);
  }
  v4l2_ext_control& given = *static_cast<v4l2_ext_controls*>(argument)->controls;
  Control& own = controls_.at(std::uint32_t{given.id});
  const bool is_wide = own.type == V4L2_CTRL_TYPE_INTEGER64;
  if (request == VIDIOC_S_EXT_CTRLS) own.value = is_wide ? given.value64 : given.value;
  given.value64 = own.value;
  return 0;
}

int MockDriver::call_for_buffers(unsigned long request, void* argument) {
  changed_.notify_all();
  switch (request) {
    case VIDIOC_REQBUFS: return request_buffers(*static_cast<v4l2_requestbuffers*>(argument));
    case VIDIOC_QUERYBUF:
    case VIDIOC_QBUF:
    case VIDIOC_DQBUF: return exchange_buffer(request, *static_cast<v4l2_buffer*>(argument));
    case VIDIOC_STREAMON:
      is_streaming_ = true;
      sequence_ = 0;
      return slots_.empty() ? EINVAL : 0;
    case VIDIOC_STREAMOFF:
      is_streaming_ = false;
      for (Slot& slot : slots_) slot.state = Slot::State::dequeued;
      return 0;
    default: return ENOTTY;
  }
}

int MockDriver::request_buffers(v4l2_requestbuffers& request) {
  if (request.memory == V4L2_MEMORY_USERPTR &&
      model_.user_pointers == MockModel::UserPointers::not_offered) {
    return EINVAL;
  }
  if (is_occupied_ || is_streaming_) return EBUSY;
  if (request.count > 0)
    request.count =
        std::clamp<std::uint32_t>(request.count, model_.fewest_buffers, VIDEO_MAX_FRAME);
  memory_ = request.memory;
  slots_.assign(request.count, {});
  for (std::size_t i = 0; memory_ == V4L2_MEMORY_MMAP && i < slots_.size(); ++i) {
    const int file = memfd_create("mock", MFD_CLOEXEC);
    if (ftruncate(file, frame_bytes()) != 0) return ENOMEM;
    slots_[i].own = map_file(file, frame_bytes(), PROT_READ | PROT_WRITE);
    slots_[i].mapped =
        model_.maps_read_only ? map_file(file, frame_bytes(), PROT_READ) : slots_[i].own;
    slots_[i].data = static_cast<std::uint8_t*>(slots_[i].own.get());
    close(file);
  }
  return 0;
}

int MockDriver::exchange_buffer(unsigned long request, v4l2_buffer& buffer) {
  v4l2_plane* plane = model_.is_multi_planar ? buffer.m.planes : nullptr;
  if (buffer.memory != memory_ || buffer.index >= slots_.size()) return EINVAL;
  std::uint32_t& length = plane != nullptr ? plane->length : buffer.length;
  if (request == VIDIOC_QUERYBUF) {
    length = frame_bytes();
    (plane != nullptr ? plane->m.mem_offset : buffer.m.offset) = buffer.index * offset_step;
    return 0;
  }
  if (request == VIDIOC_QBUF) {
    Slot& slot = slots_[buffer.index];
    if (slot.state != Slot::State::dequeued) return EINVAL;
    if (memory_ == V4L2_MEMORY_USERPTR) {
      if (model_.user_pointers != MockModel::UserPointers::taken || length < frame_bytes())
        return EFAULT;
      slot.data =
          reinterpret_cast<std::uint8_t*>(plane != nullptr ? plane->m.userptr : buffer.m.userptr);
    }
    slot.state = Slot::State::queued;
    slot.order = ++order_;
    return 0;
  }
  Slot* slot = oldest(Slot::State::done);
  if (slot == nullptr) return is_streaming_ ? EAGAIN : EINVAL;
  slot->state = Slot::State::dequeued;
  buffer.index = static_cast<std::uint32_t>(slot - slots_.data());
  buffer.flags = slot->result.flags;
  buffer.sequence = slot->result.sequence;
  buffer.timestamp = slot->result.timestamp;
  (plane != nullptr ? plane->bytesused : buffer.bytesused) = slot->result.bytesused;
  return 0;
}

}  // namespace cugrab::test
