#include "emulator.hpp"

namespace cugrab::detail {

Description Emulator::describe() const {
  Description description;
  content_->describe(description);
  return description;
}

void Emulator::power_on(ArvFakeCamera* camera) {
  camera_ = camera;
  registers().set_text(Register::vendor, "cugrab");
  content_->power_on(registers());
  const auto callback = [](ArvBuffer* buffer, void* self, guint32, guint32, ArvPixelFormat) {
    static_cast<Emulator*>(self)->fill(buffer);
  };
  arv_fake_camera_set_fill_pattern(camera, callback, this);
}

void Emulator::start_content() {
  const std::scoped_lock lock(content_mutex_, failure_mutex_);
  failure_ = nullptr;
  content_->start(registers());
}

void Emulator::draw(ArvBuffer* buffer) noexcept {
  const std::uint64_t id = arv_buffer_get_frame_id(buffer);
  try {
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): Aravis has no getter for writers.
    const ImageView frame(const_cast<void*>(arv_buffer_get_data(buffer, nullptr)),
                          {arv_buffer_get_image_width(buffer), arv_buffer_get_image_height(buffer)},
                          static_cast<PixelFormat>(arv_buffer_get_image_pixel_format(buffer)));
    const std::lock_guard lock(content_mutex_);
    content_->draw(registers(), id, frame);
  } catch (...) {
    const std::lock_guard lock(failure_mutex_);
    if (failure_) return;
    failure_ = std::current_exception();
    failed_id_ = id;
  }
}

void Emulator::throw_if_failed(std::uint64_t id) {
  const std::lock_guard lock(failure_mutex_);
  if (failure_ && id >= failed_id_) std::rethrow_exception(failure_);
}

}  // namespace cugrab::detail
