#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "buffer_wrapper.hpp"
#include "processing.hpp"

namespace cugrab::plugin {

/// The work of a `cugrabfilter` that has started. `set_caps` and `process` belong to the streaming
/// thread, and any thread may make the other calls.
class Filter {
 public:
  Filter(GstElement* element, const std::string& pipeline, const std::string& device);

  /// Returns the caps that can come out for these input caps.
  [[nodiscard]] Owned<GstCaps> outputs_for(GstCaps* input);
  /// Returns the caps that may go in for these output caps.
  [[nodiscard]] Owned<GstCaps> inputs_for(GstCaps* output) const;

  /// Throws `InputError`, which says why, if downstream takes no result for this fixed input.
  void require_output_for(GstCaps* input, GstPad* source_pad);

  /// Offers mapped memory to upstream, in the answer to its allocation query.
  void propose_allocation(GstQuery* query) const;
  void allow_video_meta(bool is_allowed) { wrapper_.allow_video_meta(is_allowed); }

  /// Plans the pipeline. Throws `InputError` if it cannot take the input.
  void set_caps(const GstCaps* input, const GstCaps* output);
  [[nodiscard]] Owned<GstBuffer> process(GstBuffer* input);

 private:
  [[nodiscard]] Owned<GstCaps> at_rates_of(const GstCaps* caps) const;
  [[nodiscard]] Owned<GstCaps> results_for(const GstCaps* input);
  [[nodiscard]] ResultLease run_from_host(const ImageView& view, Buffer* mapped);

  GstElement* element_;
  std::mutex stages_mutex_;
  Stages stages_;
  Stream stream_;
  const CudaMemory* cuda_;
  BufferWrapper wrapper_{stream_};
  BufferFormat input_;
  std::optional<Image> staging_;  ///< Input that the GPU cannot reach is copied here.
  std::optional<Processor> processor_;
};

}  // namespace cugrab::plugin
