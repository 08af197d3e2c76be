#include "result_digest.hpp"

#include "cugrab/internal/byte_rows.hpp"

namespace cugrab::app::benchmarks {
namespace {

std::size_t hash_of(const void* data, std::size_t bytes) {
  return std::hash<std::string_view>()({static_cast<const char*>(data), bytes});
}

}  // namespace

Digest digest_of(const ImageView& image) {
  const detail::ByteRows rows(image);
  Digest digest(rows.count);
  for (std::size_t y = 0; y < rows.count; ++y) digest[y] = hash_of(rows.row(y), rows.bytes);
  return digest;
}

Digest digest_of(const std::vector<OutputInfo>& outputs, const Results& results) {
  Digest digest;
  const auto add = [&](const void* data, std::size_t bytes) {
    digest.push_back(hash_of(data, bytes));
  };
  for (const OutputInfo& output : outputs) {
    if (output.image) {
      const Digest rows = digest_of(results.image(output.name).host());
      digest.insert(digest.end(), rows.begin(), rows.end());
    } else if (output.tensor) {
      add(results.tensor(output.name).host(), output.tensor->size_bytes());
    } else if (output.kind == OutputKind::stats) {
      const ImageStats stats = results.stats(output.name);
      add(stats.histogram.data(), sizeof stats.histogram);
      add(&stats.mean, sizeof stats.mean);
      add(&stats.sharpness, sizeof stats.sharpness);
    } else {
      for (const ArraySpec& array : output.arrays) {
        add(results.arrays(output.name).host(array.name).data, array.size_bytes());
      }
    }
  }
  return digest;
}

Digest digest_on_cpu(const Graph& graph, const ImageView& in) {
  PipelineOptions options;
  options.depth = 1;
  Pipeline pipeline(Device::open("cpu"), in.spec(), graph, options);
  pipeline.submit(in);
  return digest_of(pipeline.outputs(), pipeline.next());
}

}  // namespace cugrab::app::benchmarks
