#include "filter.hpp"

#include "cugrab/error.hpp"
#include "element.hpp"
#include "mapped_allocator.hpp"

namespace cugrab::plugin {
namespace {

void copy_field(const GstStructure* from, const char* name, GstCaps* to) {
  if (const GValue* value = gst_structure_get_value(from, name)) {
    gst_caps_set_value(to, name, value);
  }
}

/// Keeps an input buffer mapped, and finds its image.
class MappedInput {
 public:
  MappedInput(GstBuffer* buffer, bool on_gpu) : buffer_(buffer) {
    const int flags = GST_MAP_READ | (on_gpu ? CudaMemory::map_flag : 0);
    if (gst_buffer_map(buffer, &map_, static_cast<GstMapFlags>(flags)) == FALSE) {
      throw InputError("an input buffer cannot be mapped for reading.");
    }
  }
  MappedInput(const MappedInput&) = delete;
  MappedInput& operator=(const MappedInput&) = delete;
  ~MappedInput() { gst_buffer_unmap(buffer_, &map_); }

  [[nodiscard]] GstMemory* memory() const noexcept { return map_.memory; }

  [[nodiscard]] ImageView view(const BufferFormat& format, Memory memory) const {
    const auto [size, pixels] = format.spec;
    const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer_);
    const std::size_t offset = meta == nullptr ? 0 : meta->offset[0];
    const std::size_t pitch = meta == nullptr ? format.default_pitch : std::max(meta->stride[0], 0);
    const std::size_t row = row_bytes(size.width, pixels);
    if (pitch < row || offset > map_.size || pitch * (size.height - 1) + row > map_.size - offset) {
      throw InputError("a buffer of " + std::to_string(map_.size) + " bytes, with rows " +
                       std::to_string(pitch) + " bytes apart, cannot hold the " +
                       to_string(format.spec) + " that its caps state.");
    }
    return {map_.data + offset, size, pixels, pitch, memory};
  }

 private:
  GstBuffer* buffer_;
  GstMapInfo map_{};
};

}  // namespace

Filter::Filter(GstElement* element, const std::string& pipeline, const std::string& device)
    : element_(element),
      stages_(pipeline),
      stream_(Device::open(device)),
      cuda_(CudaMemory::find(stream_.device())) {}

/// Returns every format and size, at the rates that the caps allow.
Owned<GstCaps> Filter::at_rates_of(const GstCaps* caps) const {
  if (gst_caps_is_any(caps) != FALSE) return all_caps(cuda_ != nullptr);
  Owned<GstCaps> all(gst_caps_new_empty());
  for (unsigned i = 0; i < gst_caps_get_size(caps); ++i) {
    Owned<GstCaps> some = all_caps(cuda_ != nullptr);
    copy_field(gst_caps_get_structure(caps, i), "framerate", some.get());
    append(all, std::move(some));
  }
  return all;
}

Owned<GstCaps> Filter::results_for(const GstCaps* input) {
  const BufferFormat in = parse_caps(input);
  const std::lock_guard lock(stages_mutex_);
  const ImageSpec result = stages_.result_of(in.spec);
  const GstStructure* fields = gst_caps_get_structure(input, 0);
  Owned<GstCaps> caps(gst_caps_new_empty());
  for (const PixelFormat format : deliverable_as(result.format)) {
    // An image stays in the kind of memory that it came in, unless downstream wants the other.
    for (const bool is_cuda : {in.is_cuda, !in.is_cuda}) {
      if (is_cuda && cuda_ == nullptr) continue;
      Owned<GstCaps> one = caps_of(format, is_cuda);
      if (format == in.spec.format) copy_field(fields, "format", one.get());  // BGRx has no alpha.
      append(caps, std::move(one));
    }
  }
  gst_caps_set_simple(caps.get(), "width", G_TYPE_INT, result.size.width, "height", G_TYPE_INT,
                      result.size.height, "pixel-aspect-ratio", GST_TYPE_FRACTION, 1, 1, nullptr);
  copy_field(fields, "framerate", caps.get());
  if (result.size == in.spec.size) copy_field(fields, "pixel-aspect-ratio", caps.get());
  return caps;
}

Owned<GstCaps> Filter::outputs_for(GstCaps* input) {
  if (gst_caps_is_fixed(input) == FALSE) return at_rates_of(input);
  try {
    return results_for(input);
  } catch (const InputError&) {
    // A query has no way to say why, so these caps go on to `set_caps`, which reports the cause.
    return at_rates_of(input);
  }
}

Owned<GstCaps> Filter::inputs_for(GstCaps* output) const {
  // A pipeline cannot be planned backwards. Many keep the size and the format, so upstream is asked
  // for those first, then for the size alone, and then for anything.
  Owned<GstCaps> any = at_rates_of(output);
  Owned<GstCaps> caps = intersect(any.get(), output);
  for (unsigned i = 0; i < gst_caps_get_size(output); ++i) {
    Owned<GstCaps> sized = all_caps(cuda_ != nullptr);
    for (const char* name : {"width", "height", "framerate"}) {
      copy_field(gst_caps_get_structure(output, i), name, sized.get());
    }
    append(caps, std::move(sized));
  }
  append(caps, std::move(any));
  return caps;
}

void Filter::require_output_for(GstCaps* input, GstPad* source_pad) {
  const Owned<GstCaps> results = outputs_for(input);
  const Owned<GstCaps> wanted(gst_pad_peer_query_caps(source_pad, nullptr));
  if (gst_caps_can_intersect(results.get(), wanted.get()) != FALSE) return;
  throw InputError("the pipeline gives " + describe(results.get()) +
                   ", but downstream takes only " + describe(wanted.get()) + ".");
}

void Filter::propose_allocation(GstQuery* query) const {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(query, &caps, nullptr);
  if (caps == nullptr) return;
  const BufferFormat format = parse_caps(caps);
  const bool is_video = format.video != GST_VIDEO_FORMAT_UNKNOWN;
  if (is_video) gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  if (format.is_cuda) return;  // Upstream allocates in the CUDA context that it was given.

  const Owned<GstAllocator> allocator = make_mapped_allocator(stream_.device());
  const Owned<GstBufferPool> pool(is_video ? gst_video_buffer_pool_new() : gst_buffer_pool_new());
  const auto bytes = static_cast<unsigned>(format.default_bytes());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, bytes, 0, 0);
  gst_buffer_pool_config_set_allocator(config, allocator.get(), nullptr);
  if (gst_buffer_pool_set_config(pool.get(), config) != FALSE) {
    gst_query_add_allocation_pool(query, pool.get(), bytes, 0, 0);
  }
  gst_query_add_allocation_param(query, allocator.get(), nullptr);
}

void Filter::set_caps(const GstCaps* input, const GstCaps* output) {
  input_ = parse_caps(input);
  const BufferFormat format = parse_caps(output);
  if (cuda_ == nullptr && (input_.is_cuda || format.is_cuda)) {
    throw InputError("CUDA memory needs a GPU, and GStreamer 1.24 with its CUDA library.");
  }
  staging_.reset();
  processor_.reset();
  {
    const std::lock_guard lock(stages_mutex_);
    processor_.emplace(stream_.device(), stages_, input_.spec, format.spec,
                       input_.is_cuda ? Memory::device : Memory::mapped);
  }
  for (const std::string& text : processor_->warnings()) post_warning(element_, text);
  wrapper_.set_format(format);
}

Owned<GstBuffer> Filter::process(GstBuffer* input) {
  // Memory from another CUDA context is read through the host.
  const bool on_gpu = input_.is_cuda && gst_buffer_n_memory(input) == 1 &&
                      cuda_->can_read(gst_buffer_peek_memory(input, 0));
  const MappedInput mapped(input, on_gpu);
  const ImageView view = mapped.view(input_, on_gpu ? Memory::device : Memory::host);
  if (!on_gpu) return wrapper_.wrap(run_from_host(view, mapped_buffer_of(mapped.memory())));
  CudaMemory::synchronize(mapped.memory());
  return wrapper_.wrap(processor_->run(view, stream_));
}

ResultLease Filter::run_from_host(const ImageView& view, Buffer* mapped) {
  const Device& device = stream_.device();
  if (mapped != nullptr && mapped->device() == device) {
    GST_LOG_OBJECT(element_, "The input is read in mapped memory");
    const auto offset = view.data() - static_cast<std::uint8_t*>(mapped->host(Access::read));
    auto* pixels = static_cast<std::uint8_t*>(mapped->on(stream_, Access::read)) + offset;
    return processor_->run(
        ImageView(pixels, view.size(), view.format(), view.pitch(), mapped->memory()), stream_);
  }
  if (!device.is_gpu()) return processor_->run(view, stream_);
  if (!staging_) staging_.emplace(device, view.spec(), Memory::mapped);
  copy_rows(view, staging_->host(Access::write));
  return processor_->run(*staging_, stream_);
}

}  // namespace cugrab::plugin
