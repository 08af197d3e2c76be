#include <cmath>
#include <opencv2/imgproc.hpp>

#include "on_device.hpp"
#include "placed.hpp"

namespace cugrab::test {
namespace {

/// Returns OpenCV's components, ordered by their first pixels.
std::vector<Blob> blobs_by_opencv(const cv::Mat& pixels, const BlobOptions& options) {
  cv::Mat_<int> labels;
  cv::Mat_<int> boxes;
  cv::Mat_<double> centroids;
  const int count = cv::connectedComponentsWithStats(pixels != 0, labels, boxes, centroids,
                                                     options.connectivity, CV_32S);
  std::vector<bool> seen(count);
  std::vector<Blob> found;
  for (const int label : labels) {
    if (label == 0 || seen[label]) continue;
    seen[label] = true;
    const int area = boxes(label, cv::CC_STAT_AREA);
    if (area < options.min_area || area > options.max_area) continue;
    const cv::Rect box(boxes(label, 0), boxes(label, 1), boxes(label, 2), boxes(label, 3));
    const cv::Moments moments = cv::moments(labels(box) == label, true);
    const double across = moments.mu20 - moments.mu02;
    const bool has_axis = std::hypot(across, moments.mu11) > 1e-7 * (moments.mu20 + moments.mu02);
    const cv::Rect2f edges = box;
    found.push_back(
        {area, static_cast<float>(centroids(label, 0)), static_cast<float>(centroids(label, 1)),
         edges.x, edges.y, edges.br().x, edges.br().y,
         has_axis ? static_cast<float>(std::atan2(2 * moments.mu11, across) * 90 / CV_PI) : 0});
  }
  return found;
}

testing::AssertionResult are_near(const Blob& a, const Blob& b, double tolerance = 1e-3) {
  const auto numbers = [](const Blob& blob) {
    return cv::Vec<double, 7>(blob.area, blob.x, blob.y, blob.x1, blob.y1, blob.x2, blob.y2);
  };
  const double turn = std::abs(std::remainder(a.angle - b.angle, 180));
  if (cv::norm(numbers(a), numbers(b), cv::NORM_INF) <= tolerance && turn <= 10 * tolerance &&
      a.angle > -90 && a.angle <= 90) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << numbers(a) << " at " << a.angle << " is not " << numbers(b) << " at " << b.angle;
}

/// Returns one line that winds inwards, with one pixel between its turns.
cv::Mat spiral(int width, int height) {
  cv::Mat pixels = cv::Mat::zeros(height, width, CV_8U);
  for (int in = 0; 2 * in + 4 < std::min(width, height); in += 2) {
    const int right = width - 1 - in;
    const int bottom = height - 1 - in;
    const std::vector<cv::Point> turn{{in, in},     {right, in},  {right, bottom},
                                      {in, bottom}, {in, in + 2}, {in + 2, in + 2}};
    cv::polylines(pixels, turn, false, 1, 1, cv::LINE_4);
  }
  return pixels;
}

cv::Mat checkerboard(int width, int height) {
  return cv::repeat(cv::Mat::eye(2, 2, CV_8U), height, width)({0, 0, width, height}).clone();
}

cv::Mat speckles(int width, int height, int percent) {
  cv::Mat chance(height, width, CV_8U);
  cv::RNG(percent).fill(chance, cv::RNG::UNIFORM, 0, 100);
  return chance < percent;
}

class FindingBlobs : public OperationTest {
 protected:
  void expect_opencvs(const cv::Mat& pixels, BlobOptions options = {},
                      PixelFormat format = PixelFormat::mono8) {
    for (const int connectivity : {8, 4}) {
      SCOPED_TRACE(testing::Message() << pixels.size() << " at " << connectivity);
      options.connectivity = connectivity;
      const std::vector<Blob> expected = blobs_by_opencv(pixels, options);
      const BlobList actual = blobs(image(pixels, format), options);
      ASSERT_EQ(actual.count, static_cast<int>(expected.size()));
      EXPECT_EQ(actual.overflow, actual.count > options.limit);
      ASSERT_EQ(static_cast<int>(actual.blobs.size()), std::min(actual.count, options.limit));
      for (std::size_t i = 0; i < actual.blobs.size(); ++i) {
        ASSERT_TRUE(are_near(actual.blobs[i], expected[i])) << "blob " << i;
      }
    }
  }

  [[nodiscard]] BlobList through(const Graph& graph, const cv::Mat& pixels) const {
    Pipeline pipeline(device(), {{pixels.cols, pixels.rows}, PixelFormat::mono8}, graph);
    EXPECT_TRUE(pipeline.warnings().empty());
    const Image frame = image(pixels, PixelFormat::mono8);
    pipeline.submit(frame);
    return pipeline.next().blobs("blobs");
  }
};

TEST_P(FindingBlobs, InNoiseOfAnyDensityAndSize) {
  for (const int percent : {0, 10, 42, 60, 95}) {
    for (const Size size : {Size{1, 1}, {1, 40}, {33, 1}, {512, 9}, {2051, 13}}) {
      expect_opencvs(speckles(size.width, size.height, percent), {1, 1 << 30, 8, 5000});
    }
  }
}

TEST_P(FindingBlobs, InASpiralACheckerboardAndAFullFrame) {
  expect_opencvs(spiral(331, 120));
  expect_opencvs(checkerboard(257, 50));
  expect_opencvs(cv::Mat(90, 2048, CV_8U, 128));
}

TEST_P(FindingBlobs, InLargeFramesOfTheHardestKinds) {
  expect_opencvs(spiral(2448, 2048));
  expect_opencvs(speckles(2448, 2048, 50), {30, 1 << 30, 8, 100});
  expect_opencvs(cv::Mat(3, 65535, CV_8U, 1));
  expect_opencvs(cv::Mat(65535, 3, CV_8U, 1));
  const BlobList squares =
      blobs(image(checkerboard(4096, 3000), PixelFormat::mono8), {1, 1, 4, 10});
  EXPECT_EQ(squares.count, 4096 * 1500);
  EXPECT_EQ(squares.blobs.at(9).x, 18);
}

TEST_P(FindingBlobs, AnyBitOfADeepSampleCounts) {
  for (const int level : {1, 256, 32768}) {
    cv::Mat pixels;
    speckles(301, 7, 40).convertTo(pixels, CV_16U, level / 255.0);
    expect_opencvs(pixels, {}, PixelFormat::mono16);
  }
}

TEST_P(FindingBlobs, TheLimitCountsOnlyBlobsOfASuitableArea) {
  const cv::Mat pixels = speckles(200, 60, 30);
  const int count = static_cast<int>(blobs_by_opencv(pixels, {5, 9}).size());
  for (const int limit : {1, count - 1, count}) expect_opencvs(pixels, {5, 9, 8, limit});
}

TEST_P(FindingBlobs, EveryDeviceGivesTheSameBytesAtAnyOffset) {
  const Device cpu = Device::open("cpu");
  const ImageSpec spec{{531, 40}, PixelFormat::mono8};
  const Blobs search(device(), spec);
  NamedArrays actual(device(), search.outputs());
  NamedArrays expected(cpu, search.outputs());
  Stream stream(device());
  // The last frame has the fewest blobs, so the list's end must have been cleared.
  for (const int percent : {20, 45, 80}) {
    const cv::Mat pixels = speckles(531, 40, percent);
    Placed in(device(), memory(), spec.size, spec.format, percent % 7, 3);
    fill(in.host(), pixels);
    search(in.on(stream), actual, stream);
    Blobs(cpu, spec)(to_image(pixels, spec.format, cpu), expected);
    for (const ArraySpec& array : search.outputs()) {
      EXPECT_EQ(std::memcmp(actual.host(array.name).data, expected.host(array.name).data,
                            array.size_bytes()),
                0)
          << array.name;
    }
  }
  EXPECT_EQ(actual.host("area")[read_blobs(actual).count], 0);
}

TEST_P(FindingBlobs, PositionsAreTracedBackToTheFrame) {
  cv::Mat pixels = cv::Mat::zeros(120, 160, CV_8U);
  pixels({40, 20, 40, 20}) = 255;
  pixels({60, 40, 40, 12}) = 255;
  const Blob in_frame = blobs_by_opencv(pixels, {}).at(0);
  for (const auto& [before, area_ratio] : std::vector<std::pair<std::string, double>>{
           {"none", 1},
           {"crop x=7 y=3 width=120 height=80 | flip axis=x", 1},
           {"rotate angle=90 | bin size=2", 0.25},
           {"resize width=40 height=60 filter=area", 0.125},
           {"warp matrix=0,-1,130,1,0,-9 height=160", 1}}) {
    Blob expected = in_frame;
    expected.area = static_cast<int>(expected.area * area_ratio);
    EXPECT_TRUE(are_near(through(Graph(before + " | blobs"), pixels).blobs.at(0), expected,
                         area_ratio == 0.125 ? 0.03 : 1e-3))
        << before;
  }
  Blob tilted =
      through(Graph("warp matrix=1,0,5,0,1,9,0.0005,0.0003,1 | threshold value=127 | blobs"),
              pixels)
          .blobs.at(0);
  tilted.area = in_frame.area;
  EXPECT_TRUE(are_near(tilted, in_frame, 1.5));

  UserKernel mirror{"mirror"};
  mirror.compute = [](const ImageView& in, const ImageView& out) { flip(in, out, Axis::x); };
  mirror.launch = [](const ImageView& in, const ImageView& out, Stream& stream) {
    flip(in, out, Axis::x, stream);
  };
  mirror.replayable = false;
  mirror.box_on_input = [](const Box& box) {
    return Box{160 - box.x2, box.y1, 160 - box.x1, box.y2};
  };
  Graph graph;
  graph.input().then(mirror).blobs().output("blobs");
  EXPECT_TRUE(are_near(through(graph, pixels).blobs.at(0), in_frame));
}

TEST_P(FindingBlobs, AChangedAreaKeepsTheTrace) {
  cv::Mat pixels = cv::Mat::zeros(20, 40, CV_8U);
  pixels({2, 2, 2, 2}) = 255;
  pixels({20, 9, 5, 3}) = 255;
  const Image frame = image(pixels, PixelFormat::mono8);
  Pipeline pipeline(device(), frame.spec(), "flip axis=x | blobs");
  for (const int least : {1, 5}) {
    pipeline.set("blobs", "min_area=" + std::to_string(least));
    pipeline.submit(frame);
    const BlobList list = pipeline.next().blobs();
    EXPECT_EQ(list.count, least == 1 ? 2 : 1);
    EXPECT_EQ(list.blobs.back().x, 22);
  }
}

CUGRAB_ON_TARGETS(FindingBlobs, kernel_targets());

TEST(BlobsStage, RefusesBadOptionsAndOtherArrays) {
  EXPECT_TRUE(refuses([] { return Graph("blobs limit=0"); }, {"limit", "1000000"}));
  EXPECT_TRUE(refuses([] { return Graph("blobs min_area=9 max_area=8"); }, {"max_area", "9"}));
  EXPECT_TRUE(refuses([] { return Graph("blobs connectivity=6"); }, {"4"}));
  const Image in(Device::open("cpu"), {8, 8}, PixelFormat::mono8);
  NamedArrays other(in.device(), {{"count", {}, ElementType::i32}});
  EXPECT_TRUE(refuses([&] { Blobs(in.device(), in.spec())(in, other); }, {"outputs()"}));
  EXPECT_TRUE(refuses([&] { return read_blobs(other); }, {"not a result of blobs"}));
}

}  // namespace
}  // namespace cugrab::test
