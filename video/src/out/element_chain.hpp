#pragma once

#include <chrono>
#include <initializer_list>
#include <string>
#include <utility>

#include "cugrab/error.hpp"
#include "cugrab/internal/immovable.hpp"
#include "gstreamer.hpp"

namespace cugrab::detail {

/// Carries GStreamer's own words for a failure, to which the caller adds what has failed.
class ChainError : public Error {
 public:
  using Error::Error;
};

/// A row of GStreamer elements that the caller's thread pushes buffers through. It has no queue, so
/// a slow element holds the caller up. Failures throw `ChainError`.
class ElementChain : Immovable {
 public:
  using Properties = std::initializer_list<std::pair<const char*, std::string>>;

  ElementChain();
  ~ElementChain();

  /// Adds an element at the end, and returns it. The chain owns it. A property that this version of
  /// the element lacks is left out.
  GstElement* append(const char* factory, Properties properties = {});
  void start(GstCaps* caps);

  void push(GstMiniOwner<GstBuffer> buffer);
  /// Makes the encoder turn the next buffer into a key frame.
  void request_key_frame();
  /// Ends the stream, and waits until the last element has had all of it.
  void finish(std::chrono::nanoseconds patience);

 private:
  /// Reads the bus, and returns whether the stream has ended within that time.
  bool has_ended_after(std::chrono::nanoseconds patience);
  [[noreturn]] void fail(const char* fallback);

  GstOwner<GstElement> pipeline_;
  GstOwner<GstBus> bus_;
  GstOwner<GstPad> inlet_;
  GstElement* last_ = nullptr;
};

}  // namespace cugrab::detail
