#include "stream_source.hpp"

#include <fmt/format.h>

#include <utility>

namespace cugrab::detail {
namespace {

Description describe_stream(StreamSource::Kind kind, const VideoImage& image) {
  Description description;
  const bool is_network = kind == StreamSource::Kind::network;
  description.add_device_control(is_network ? "RTSP stream" : "GStreamer pipeline", "VIDEO");
  image.describe(description);
  return description;
}

}  // namespace

StreamSource::StreamSource(Kind kind, const std::string& name, std::unique_ptr<VideoReader> reader)
    : InletSource(kind == Kind::network ? "rtsp" : "gstreamer",
                  describe_stream(kind, {name, reader->frame().spec}), reader->is_live()),
      kind_(kind),
      name_(name),
      reader_(std::move(reader)),
      image_(name, reader_->frame().spec),
      thread_([this] { run(); }) {}

StreamSource::~StreamSource() {
  is_closing_ = true;
  thread_.join();
}

std::unique_ptr<Receiver> StreamSource::make_receiver(const ReceiverRequest& request) {
  if (inlet().has_saved_frames() && format() != format_) {
    throw InputError(
        fmt::format("the next frame from {} has already been read as {}. Set that format again.",
                    name_, to_string(format_.load())));
  }
  format_ = format();
  return inlet().open_receiver(request, image_.in_format(format_), nullptr);
}

std::string StreamSource::silence_causes() const {
  return kind_ == Kind::network ? " Its server is connected, but sends no frame that is whole."
                                : " Its pipeline is running, but gives no frame that is whole.";
}

std::vector<std::string> StreamSource::take_warnings() {
  if (!inlet().take_restart() || Clock::now() < next_warning_) return {};
  next_warning_ = from_now(std::chrono::minutes(1));
  return {
      fmt::format("data from {} was lost or damaged, so frames may have gone uncounted. Check "
                  "the link, and that this machine can decode the video at its rate.",
                  name_)};
}

void StreamSource::run() noexcept {
  std::exception_ptr failure;
  try {
    offer_frame();
    while (await_frame()) offer_frame();
  } catch (const Error& error) {
    failure =
        is_live() ? std::make_exception_ptr(CameraError(error.what())) : std::current_exception();
  } catch (...) {
    failure = std::current_exception();
  }
  kind_ == Kind::network ? mark_lost() : inlet().end(std::move(failure));
}

void StreamSource::offer_frame() {
  using Room = FrameInlet::Room;
  const DecodedFrame& frame = reader_->frame();
  image_.require_match(frame, last_id_);
  last_id_ += frame.lost_before;
  has_untold_gap_ = has_untold_gap_ || frame.follows_gap;

  std::exception_ptr failure;
  const auto write = [&](std::uint8_t* buffer) noexcept {
    try {
      image_.write(*reader_, format_, buffer);
    } catch (...) {
      failure = std::current_exception();
    }
    return !failure;
  };
  const FrameInlet::Stamp stamp{last_id_ + 1, frame.time, has_untold_gap_};
  const auto wait = is_live() ? std::chrono::milliseconds(0) : FrameInlet::longest_wait;
  Room room = inlet().put(stamp, from_now(wait), write);
  while (room != Room::free && !is_live() && !is_closing_) {
    room = inlet().put(stamp, from_now(wait), write);
  }
  if (failure) std::rethrow_exception(failure);
  // A live frame that comes sooner than AcquisitionFrameRate allows is not wanted, and so not lost.
  if (room != Room::busy) ++last_id_;
  if (room == Room::free || room == Room::idle) has_untold_gap_ = false;
}

bool StreamSource::await_frame() {
  // A server that has lost its power does not close the connection.
  const Clock::time_point give_up = from_now(std::chrono::seconds(10));
  while (!is_closing_ && (kind_ != Kind::network || Clock::now() < give_up)) {
    const VideoReader::Found found = reader_->next(from_now(FrameInlet::longest_wait));
    if (found != VideoReader::Found::nothing_yet) return found == VideoReader::Found::frame;
  }
  return false;
}

}  // namespace cugrab::detail
