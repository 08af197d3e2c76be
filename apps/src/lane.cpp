#include "lane.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <filesystem>
#include <utility>

#include "arguments.hpp"
#include "camera_setup.hpp"
#include "console.hpp"
#include "cugrab/internal/format_table.hpp"

namespace cugrab::app {
namespace {

using Seconds = std::chrono::duration<double>;

/// Numbered results in the folder that is being played would replace images not yet read.
void require_input_safe(std::string_view camera, const OutputName& output) {
  namespace fs = std::filesystem;
  constexpr std::string_view prefix = "file:";
  if (camera.substr(0, prefix.size()) != prefix || !output.is_numbered()) return;
  const fs::path input = camera.substr(prefix.size());
  std::error_code ignored;
  if (!fs::equivalent(fs::absolute(output.path(0)).parent_path(), input, ignored)) return;
  throw InputError(
      fmt::format("the output would go into '{}', which is being played. Write to another folder.",
                  input.string()));
}

}  // namespace

Lane::Lane(const GrabOptions& options, std::size_t index, std::optional<OutputName> output)
    : options_(options),
      stages_(options.pipeline),
      memory_(parse_memory(options.memory)),
      output_(std::move(output)),
      camera_(open_camera(options.cameras, index)) {
  report_.id = camera_.info().id;
  report_.size = camera_.size();
  report_.format = camera_.format();
  const auto own = [&](const auto& values) {
    return values_for(values, index, camera_count(options.cameras));
  };
  for (const std::string& name : own(options.labels)) label_ = parse_pixel_format(name);
  for (const std::string& order : own(options.byte_orders)) {
    is_big_endian_ = parse_choice<bool>("--byte-order", order, {"little", "big"});
  }
  if (!output_) return;
  report_.output = output_->text();
  require_input_safe(report_.id, *output_);
}

PixelFormat Lane::real_format(PixelFormat named) const {
  const PixelFormat label = label_.value_or(named);
  detail::require_same_bits(named, label);
  return is_big_endian_ ? big_endian(label) : label;
}

void Lane::plan(const ImageSpec& frame) {
  if (bit_depth(frame.format) == 0 && !stages_.empty()) {
    throw InputError(
        fmt::format("no stage takes the pixel format {} ({}). Set another, or save it with -p none "
                    "-o NAME.raw.",
                    to_string(camera_.get("PixelFormat")), to_string(frame.format)));
  }
  Chain chain(stream_->device(), frame);
  stages_.add_to(chain);
  if (output_ && !output_->is_standard_output()) {
    const std::filesystem::path path = output_->path(0);
    // Only a raw file keeps the camera's own packing and order of colours.
    if (!chain.tensor() && strcasecmp(path.extension().c_str(), ".raw") != 0) chain.make_plain();
    chain.tensor() ? require_writable(path, *chain.tensor())
                   : require_writable(path, chain.output().format);
  }
  chain.allocate();
  chain_ = std::move(chain);
}

void Lane::allocate(const Device& device) {
  stream_.emplace(device);
  plan({report_.size, real_format(report_.format)});
  pool_.emplace(device, camera_.flow_set_info(), options_.buffers, memory_);
  result_ = chain_->make_result();
  if (output_ && (output_->is_numbered() || output_->is_standard_output())) {
    queue_.emplace(*output_, *chain_);
  }
  report_.device = device.info();
  report_.memory = pool_->memory();
  report_.buffers = pool_->size();
}

Acquisition& Lane::start(const Until& until, const AcquisitionOptions& options) {
  Acquisition acquisition(camera_, *pool_, until, options);
  const std::lock_guard lock(mutex_);
  report_.start = Clock::now();
  return acquisition_.emplace(std::move(acquisition));
}

void Lane::finish() {
  const std::lock_guard lock(mutex_);
  if (acquisition_) acquisition_->finish();
}

void Lane::close() {
  const std::lock_guard lock(mutex_);
  if (!acquisition_) return;
  acquisition_->stop();
  report_.frames = acquisition_->statistics();
  acquisition_.reset();
}

void Lane::enqueue(const Frame& frame) {
  const ImageSpec spec{frame.size(), real_format(frame.format())};
  if (spec != chain_->input()) plan(spec);
  // Made first, so that the last result survives to be saved if there is no room for this one.
  if (!chain_->fits(*result_)) result_ = chain_->make_result();
  chain_->run(frame.on(*stream_).as(spec.format), *result_, output_.has_value(), *stream_);
}

void Lane::complete(Frame frame) {
  const Clock::time_point arrival = frame.info().arrival;
  frame.release();
  const Clock::time_point done = Clock::now();
  if (results_ == 0) first_result_ = done;
  {
    const std::lock_guard lock(mutex_);
    report_.latency.add(done - arrival);
    report_.fps = results_ == 0
                      ? 1 / Seconds(done - *report_.start).count()
                      : static_cast<double>(results_) / Seconds(done - first_result_).count();
  }
  if (queue_) queue_->submit(*result_, results_, !camera_.is_live());
  ++results_;
}

void Lane::set_unmatched(std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  report_.unmatched = count;
}

void Lane::save() {
  if (results_ > 0) report_.stats = chain_->stats();
  if (queue_) return queue_->finish();
  if (!output_ || results_ == 0) return;
  report_.unsaved = 1;
  static_cast<void>(save_result(*output_, 0, *result_));
  std::swap(report_.saved, report_.unsaved);
}

CameraReport Lane::report() {
  const std::lock_guard lock(mutex_);
  if (acquisition_) report_.frames = acquisition_->statistics();
  if (queue_) {
    report_.saved = queue_->saved();
    report_.unsaved = queue_->unsaved();
  }
  return report_;
}

}  // namespace cugrab::app
