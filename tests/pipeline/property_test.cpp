#include <cstdlib>
#include <cstring>

#include "cugrab/internal/byte_rows.hpp"
#include "kernels/placed.hpp"
#include "random_pipeline.hpp"
#include "support/targets.hpp"

namespace cugrab::test {
namespace {

void copy_bytes(const ImageView& from, const ImageView& to) {
  const detail::ByteRows source(from);
  for (std::size_t y = 0; y < source.count; ++y) {
    std::memcpy(detail::ByteRows(to).row(y), source.row(y), source.bytes);
  }
}

/// Floats are held to their bits too, which is more than the promised 1e-5.
void expect_same(const OutputInfo& output, const Results& actual, const Results& expected) {
  SCOPED_TRACE(output.name);
  if (output.tensor) {
    ASSERT_EQ(*output.tensor, expected.tensor().spec());
    EXPECT_EQ(std::memcmp(actual.tensor(output.name).host(), expected.tensor().host(),
                          output.tensor->size_bytes()),
              0);
  } else if (output.image) {
    ASSERT_EQ(*output.image, expected.image().spec());
    const detail::ByteRows got(actual.image(output.name).host());
    const detail::ByteRows wanted(expected.image().host());
    for (std::size_t y = 0; y < got.count; ++y) {
      const auto* first = std::mismatch(got.row(y), got.row(y) + got.bytes, wanted.row(y)).first;
      ASSERT_EQ(first - got.row(y), got.bytes) << "is the first wrong byte of row " << y;
    }
  } else {
    EXPECT_EQ(actual.stats(output.name).histogram, expected.stats().histogram);
    EXPECT_EQ(actual.stats(output.name).sharpness, expected.stats().sharpness);
  }
}

/// With frames at three addresses, pitches and alignments, one after another.
void expect_right(const RandomPipeline& random, const Device& device,
                  const PipelineOptions& options) {
  const ImageView pixels = random.frame().host();
  Pipeline pipeline(device, pixels.spec(), random.graph(), options);
  SCOPED_TRACE(pipeline.explain());
  EXPECT_EQ(pipeline.warnings(), std::vector<std::string>());
  const auto check = [&](const Results& results) {
    for (const OutputInfo& output : pipeline.outputs()) {
      expect_same(output, results, random.expected(output.name));
    }
  };
  Image frame(device, pixels.spec(), options.memory);
  copy_bytes(pixels, frame.host());
  pipeline.submit(frame);
  check(pipeline.next());
  if (pixels.rows_share_bytes()) return;

  Stream stream(device);
  for (const std::size_t offset : {4, 1}) {
    SCOPED_TRACE("at offset " + std::to_string(offset));
    Placed placed(device, options.memory, pixels.size(), pixels.format(), offset, offset * 3);
    copy_bytes(pixels, placed.host());
    Results results(device, pipeline.outputs());
    pipeline(placed.on(stream), results, stream);
    check(results);
  }
}

class RandomPipelines : public TargetTest {};

/// CUGRAB_TEST_SEEDS="FIRST COUNT" runs others.
TEST_P(RandomPipelines, AgreeWithTheirStagesOneByOne) {
  unsigned first = 1000 * static_cast<unsigned>(memory());
  unsigned count = 25;
  if (const char* seeds = std::getenv("CUGRAB_TEST_SEEDS"))
    std::istringstream(seeds) >> first >> count;
  for (unsigned seed = first; seed < first + count && !HasFailure(); ++seed) {
    const RandomPipeline random(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + ": " + random.description());
    PipelineOptions options;
    options.memory = memory();
    options.cuda_graph = seed % 3 != 0;
    expect_right(random, device(), options);
    if (!device().is_gpu()) continue;
    options.fuse = false;
    options.cuda_graph = seed % 2 != 0;
    expect_right(random, device(), options);
  }
}

CUGRAB_ON_TARGETS(RandomPipelines, image_targets());

}  // namespace
}  // namespace cugrab::test
