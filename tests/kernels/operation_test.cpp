// These tests state what holds for every operation.

#include <cmath>

#include "every_operation.hpp"
#include "on_device.hpp"
#include "placed.hpp"

namespace cugrab::test {
namespace {

std::vector<std::uint8_t> bytes_of(const ImageView& view) {
  std::vector<std::uint8_t> bytes;
  for (int y = 0; y < view.height(); ++y)
    bytes.insert(bytes.end(), view.row(y), view.row(y) + view.row_bytes());
  return bytes;
}

void fill_randomly(const ImageView& view) {
  cv::Mat pixels(view.height(), static_cast<int>(view.row_bytes()), CV_8U);
  cv::RNG(7).fill(pixels, cv::RNG::UNIFORM, 0, 256);
  if (view.format() == PixelFormat::mono32f) {
    random_pixels(view.size(), PixelFormat::mono16).convertTo(pixels, CV_32F, 1.2 / 65535, -0.1);
  } else if (bits_per_pixel(view.format()) % 16 == 0 && bit_depth(view.format()) > 8) {
    pixels = random_pixels(view.size(), view.format());
  }
  fill(view, pixels);
}

class Operations : public OperationTest {
 protected:
  void expect_same_as_cpu(const Example& example, const ImageSpec& spec) {
    SCOPED_TRACE(example.name + " of " + to_string(spec));
    const Device cpu = Device::open("cpu");
    const Operation reference = example.prepare(cpu, spec);
    Placed plain(cpu, Memory::host, spec.size, spec.format, 0, 0);
    fill_randomly(plain.host());
    Image expected(cpu, reference.output());
    reference(plain.host(), expected);

    const Operation operation = example.prepare(device(), spec);
    const ImageSpec& result = operation.output();
    Stream stream(device());
    for (std::size_t offset = 0; offset < 4; ++offset) {
      const auto padding = [&](const ImageSpec& of) {
        return offset == 0 ? 256 - row_bytes(of.size.width, of.format) % 256 : 2 * offset - 1;
      };
      Placed in(device(), memory(), spec.size, spec.format, offset, padding(spec));
      Placed out(device(), memory(), result.size, result.format, offset * 3, padding(result));
      fill_randomly(in.host());
      operation(in.on(stream), out.on(stream), stream);
      ASSERT_TRUE(bytes_of(out.host()) == bytes_of(expected.host())) << "at offset " << offset;
      ASSERT_TRUE(out.surroundings_are_intact()) << "at offset " << offset;
    }
  }

  void expect_all_same_as_cpu(Size size) {
    for (const Example& example : every_operation()) {
      for (const PixelFormat format : example.formats) {
        const int width = channels(format) == 2 ? size.width / 2 * 2 : size.width;
        expect_same_as_cpu(example, {{width, size.height}, format});
      }
    }
  }
};

TEST_P(Operations, TinyImagesAtAnyOffsetAndPitch) { expect_all_same_as_cpu({2, 2}); }
TEST_P(Operations, SquareImagesAtAnyOffsetAndPitch) { expect_all_same_as_cpu({100, 100}); }
TEST_P(Operations, OddImagesAtAnyOffsetAndPitch) { expect_all_same_as_cpu({1081, 7}); }
TEST_P(Operations, LargeRowsOfWholeBlocks) { expect_all_same_as_cpu({4096, 3}); }
TEST_P(Operations, LargeRowsThatJustEnterABlock) { expect_all_same_as_cpu({4097, 2}); }

TEST_P(Operations, TwoStreamsWithOtherParametersDoNotMix) {
  const cv::Mat pixels = random_pixels({640, 48}, PixelFormat::mono8);
  const Image in = image(pixels, PixelFormat::mono8);
  const std::array<double, 2> values{0.5, 2.2};
  std::array<Stream, 2> streams{Stream(device()), Stream(device())};
  std::vector<Image> results;
  results.reserve(20);
  while (results.size() < 20) results.emplace_back(device(), in.spec(), memory());
  for (Stream& stream : streams) delay(stream, std::chrono::milliseconds(5));
  for (std::size_t i = 0; i < results.size(); ++i)
    gamma(in, results[i], values[i % 2], streams[i % 2]);
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_TRUE(same_pixels(results[i].host(), apply<Gamma>(pixels, in.format(), values[i % 2])));
  }
}

TEST_P(Operations, AMismatchNamesBothSidesAndWritesNothing) {
  const Image in = image(cv::Mat(6, 8, CV_8U, 200), PixelFormat::mono8);
  Image narrow(device(), {7, 6}, PixelFormat::mono8, memory());
  Image deep(device(), {8, 6}, PixelFormat::mono16, memory());
  const Threshold operation(device(), in.spec(), 1);
  EXPECT_TRUE(refuses([&] { operation(in, narrow); }, {"8x6", "7x6"}));
  EXPECT_TRUE(refuses([&] { operation(in, deep); }, {"Mono8", "Mono16"}));
  EXPECT_TRUE(refuses([&] { operation(deep, narrow); }, {"Mono8", "Mono16"}));
  EXPECT_TRUE(refuses([&] { threshold(deep, deep, 1); }, {"in place"}));
  if (device().is_gpu()) {
    Stream elsewhere(Device::open("cpu"));
    Image out(device(), in.spec(), memory());
    EXPECT_TRUE(refuses([&] { operation(in, out, elsewhere); }, {"cuda:0", "cpu"}));
  }
  EXPECT_TRUE(is_uniform(narrow.host(), 0));
  EXPECT_TRUE(is_uniform(deep.host(), 0));
}

CUGRAB_ON_TARGETS(Operations, kernel_targets());

TEST(Preparing, EveryImageStageOfTheTableIsTestedAndStatesItsGeometry) {
  std::set<std::string> tested;
  for (const Example& example : every_operation()) {
    for (const PixelFormat format : example.formats) {
      const Operation operation = example.prepare(Device::open("cpu"), {{10, 6}, format});
      const detail::StagePlan plan = detail::plan_of(operation);
      tested.insert(plan.name);
      // No matrix describes a lens's distortion, a table of positions, or four pictures in one.
      const bool has_no_matrix = plan.kernel.lens || example.name == "remap" ||
                                 example.name.find("output=angles") != std::string::npos;
      EXPECT_NE(plan.kernel.to_input.has_value(), has_no_matrix) << example.name;
    }
  }
  for (const detail::StageDef& stage : detail::operation_stages()) {
    EXPECT_EQ(tested.count(stage.name) == 1, stage.gives == detail::Gives::image) << stage.name;
  }
}

TEST(Preparing, RefusesFormatsAndOptionsByName) {
  const Device cpu = Device::open("cpu");
  const ImageSpec mono{{8, 8}, PixelFormat::mono8};
  for (const Example& example : every_operation()) {
    // These make their references in the input's format, or take any format.
    const std::set<std::string> exempt{"crop", "flatfield", "one-row flat", "difference",
                                       "difference from a row"};
    if (exempt.count(example.name) > 0) continue;
    EXPECT_TRUE(refuses(
        [&] {
          return example.prepare(cpu, {{8, 8}, PixelFormat{0x020C001E}});
        },
        {"0x020C001E"}))
        << example.name;
  }
  EXPECT_TRUE(refuses(
      [&] {
        return Blur(cpu, {{8, 8}, PixelFormat::mono12p}, {});
      },
      {"Mono12p", "Unpack"}));
  EXPECT_TRUE(refuses([&] { return Blur(cpu, mono, {4}); }, {"odd", "4"}));
  EXPECT_TRUE(refuses([&] { return Demosaic(cpu, mono); }, {"Bayer", "Mono8"}));
  EXPECT_TRUE(refuses([&] { return Gamma(cpu, mono, std::nan("")); }, {"gamma", "nan"}));
  EXPECT_TRUE(refuses([&] { return Crop(cpu, mono, {5, 0, 4, 4}); }, {"8x8"}));
  EXPECT_TRUE(refuses([&] { return Resize(cpu, mono, {{0, 4}}); }, {"0x4"}));
}

}  // namespace
}  // namespace cugrab::test
