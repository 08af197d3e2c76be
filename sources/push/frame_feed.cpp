#include "cugrab/frame_feed.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cstring>
#include <thread>
#include <utility>

#include "cugrab/internal/byte_rows.hpp"
#include "cugrab/internal/format_table.hpp"
#include "cugrab/internal/limits.hpp"
#include "cugrab/internal/process_mark.hpp"
#include "cugrab/internal/source_models.hpp"
#include "inlet_source.hpp"

namespace cugrab {
namespace detail {
namespace {

Description describe_feed(const ImageSpec& spec) {
  require_valid_size("a feed's frame", spec.size.width, spec.size.height);
  if (traits(spec.format).family == Family::unknown) {
    throw InputError(
        fmt::format("a feed cannot take the unknown pixel format {}.", to_string(spec.format)));
  }
  Description description;
  description.add_device_control(feed_model, "FEED");
  description.begin_category("ImageFormatControl");
  description.add_constant({"Width", "The width of each frame."}, spec.size.width);
  description.add_constant({"Height", "The height of each frame."}, spec.size.height);
  description.add_choice(
      {"PixelFormat", "The format of each frame.", Description::Settable::before_start},
      Register::format, Description::of_formats({spec.format}));
  description.power_on().set(Register::width, spec.size.width);
  description.power_on().set(Register::height, spec.size.height);
  return description;
}

}  // namespace

/// Implements a `FrameFeed`.
class FeedSource final : public InletSource {
 public:
  using Room = FrameInlet::Room;

  FeedSource(const ImageSpec& spec, FeedOptions options)
      : InletSource("feed", describe_feed(spec), options.when_full == WhenFull::lose),
        spec_(spec),
        options_(std::move(options)) {}

  [[nodiscard]] const ProcessMark& mark() const noexcept { return mark_; }
  [[nodiscard]] Timeline timeline() const override { return {Timeline::Origin::pushed}; }

  bool push(const ImageView& image, const FrameInlet::Stamp& stamp) {
    require_pushable(image, *stamp.time);
    pusher_ = std::this_thread::get_id();
    const auto copy_rows = [rows = ByteRows(image)](std::uint8_t* buffer) noexcept {
      for (std::size_t y = 0; y < rows.count; ++y) {
        std::memcpy(buffer + y * rows.bytes, rows.row(y), rows.bytes);
      }
      return true;
    };
    Room room = inlet().put(stamp, from_now(options_.timeout), copy_rows);
    // A wait for the frame's turn ends by itself, so the timeout does not apply to it.
    while (room == Room::busy) {
      room = inlet().put(stamp, from_now(FrameInlet::longest_wait), copy_rows);
    }
    if (room == Room::free || room == Room::ended || is_live()) return room == Room::free;
    throw InputError(fmt::format(
        "camera '{}' has not taken a pushed frame within {:g} s, because {}", options_.name,
        std::chrono::duration<double>(options_.timeout).count(),
        room == Room::idle
            ? "no acquisition is running. Start one before you push."
            : "no buffer is free. Take and release frames between pushes, or on another thread."));
  }

  /// A pause is normal, unless the thread that should end it may itself be waiting for a frame.
  [[nodiscard]] std::string silence_causes() const override {
    const std::thread::id pusher = pusher_;
    if (pusher != std::thread::id() && pusher != consumer_) return {};
    return " Push a frame before you wait for it, and close the feed after the last frame.";
  }

  std::vector<std::string> take_warnings() override {
    if (!inlet().take_restart() || std::exchange(has_warned_of_ids_, true)) return {};
    return {
        fmt::format("the ids pushed to camera '{}' have wrapped or restarted, so frames may "
                    "have been lost there without being counted.",
                    options_.name)};
  }

 protected:
  std::unique_ptr<Receiver> make_receiver(const ReceiverRequest& request) override {
    consumer_ = request.options.on_frame ? std::thread::id() : std::this_thread::get_id();
    has_warned_of_ids_ = false;
    return inlet().open_receiver(request, spec_, nullptr);
  }

 private:
  void require_pushable(const ImageView& image, std::chrono::nanoseconds time) const {
    const auto refuse = [&](const std::string& cause) {
      throw InputError(
          fmt::format("cannot push this frame to camera '{}': {}.", options_.name, cause));
    };
    if (image.spec() != spec_) {
      refuse(fmt::format("it is {}, and the feed takes {}", to_string(image.spec()),
                         to_string(spec_)));
    }
    if (image.memory() == Memory::device) refuse("it is in device memory. Download it first");
    if (dense_pitch(spec_) == 0 && !image.rows_share_bytes()) {
      refuse("its packed rows end inside a byte, and are padded. Unpack it first");
    }
    // A negative time becomes a large number here.
    if (static_cast<std::uint64_t>(time.count()) > camera_time_mask) {
      refuse(fmt::format("its time of {} ns is not between 0 and 2^61", time.count()));
    }
  }

  ProcessMark mark_;
  ImageSpec spec_;
  FeedOptions options_;
  std::atomic<std::thread::id> pusher_{std::thread::id()};
  std::thread::id consumer_;  ///< It is the thread that started the run, unless that has on_frame.
  bool has_warned_of_ids_ = false;
};

}  // namespace detail

namespace {

detail::FeedSource& own_feed(const std::shared_ptr<detail::FeedSource>& source) {
  if (!source) throw InputError("this feed has been moved from.");
  source->mark().require_own("this feed");
  return *source;
}

}  // namespace

FrameFeed::FrameFeed(const ImageSpec& spec, const FeedOptions& options)
    : source_(std::make_shared<detail::FeedSource>(spec, options)),
      camera_(detail::make_camera(options.name, {source_})) {}

FrameFeed::FrameFeed(FrameFeed&& other) noexcept = default;

FrameFeed& FrameFeed::operator=(FrameFeed&& other) noexcept {
  if (this == &other) return *this;
  close();
  source_ = std::move(other.source_);
  camera_ = std::move(other.camera_);
  return *this;
}

FrameFeed::~FrameFeed() { close(); }

Camera FrameFeed::camera() const {
  own_feed(source_);
  return detail::share_camera(camera_);
}

bool FrameFeed::push(const ImageView& image, std::optional<std::uint64_t> id,
                     std::optional<std::chrono::nanoseconds> time) {
  return own_feed(source_).push(image,
                                {id, time.value_or(detail::Clock::now().time_since_epoch())});
}

bool FrameFeed::wait_until_ready(std::chrono::nanoseconds timeout) const {
  using Room = detail::FrameInlet::Room;
  detail::FrameInlet& inlet = own_feed(source_).inlet();
  const Room room = inlet.wait_for_room(detail::from_now(timeout));
  return inlet.is_live() ? room != Room::busy : room == Room::free || room == Room::ended;
}

void FrameFeed::close() noexcept {
  if (source_ && !source_->mark().is_inherited()) source_->inlet().end();
}

bool FrameFeed::is_closed() const { return own_feed(source_).inlet().is_ending(); }

}  // namespace cugrab
