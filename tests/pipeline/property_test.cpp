#include <cstdlib>
#include <cstring>

#include "cugrab/internal/byte_rows.hpp"
#include "cugrab/internal/early_start.hpp"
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

/// Lets a frame arrive in random bands, over wrong pixels. Each row starts on a page of its own, so
/// that the strict device catches any read of a row that has not arrived.
const Results& run_in_bands(Pipeline& pipeline, const ImageView& pixels, Memory memory,
                            unsigned seed) {
  const detail::ByteRows rows(pixels);
  const std::size_t pitch = (rows.bytes / 4096 + 1) * 4096;
  Buffer buffer(pipeline.device(), pitch * rows.count, memory);
  detail::BufferState& state = detail::Internals::state(buffer);
  state.expect_refills();
  auto* bytes = static_cast<std::uint8_t*>(buffer.host(Access::write));
  std::memset(bytes, 1, buffer.size_bytes());
  ImportedImage image(std::move(buffer), pixels.spec(), pitch);
  const Lease lease = image.lend();
  std::minstd_rand random(seed + 1);
  for (int y = 0; y < pixels.height(); ++y) {
    std::memcpy(bytes + y * pitch, rows.row(y), rows.bytes);
    if (random() % 4 != 0 || !state.can_be_read_while_filling()) continue;
    detail::start_on_band(pipeline, {state, detail::Internals::layout(lease), y + 1});
    state.settle();
  }
  pipeline.submit(lease);
  return pipeline.next();
}

/// With frames at three addresses, pitches and alignments, one after another.
void expect_right(const RandomPipeline& random, const Device& device,
                  const PipelineOptions& options) {
  const ImageView pixels = random.frame().host();
  Pipeline pipeline(device, pixels.spec(), random.graph(), options);
  SCOPED_TRACE(pipeline.explain());
  // A random graph may well flip an image before it undistorts it.
  for (const std::string& warning : pipeline.warnings()) {
    EXPECT_TRUE(warning.rfind("undistort follows", 0) == 0 || warning.rfind("polar reads", 0) == 0)
        << warning;
  }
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

  if (options.memory != Memory::device) {
    SCOPED_TRACE("in bands");
    check(run_in_bands(pipeline, pixels, options.memory, static_cast<unsigned>(pixels.width())));
  }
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
