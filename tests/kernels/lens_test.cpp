// Lens models and stereo rectification, against OpenCV's maps.

#include <opencv2/calib3d.hpp>

#include "cugrab/undistort.hpp"
#include "on_device.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace cugrab::test {
namespace {

/// A random stereo pair, with the rectification that OpenCV gives it.
struct RandomRig {
  RandomRig(int seed, cv::Size image) : size(image), is_fisheye(seed % 3 == 0) {
    cv::RNG random(seed + 1);
    const auto within = [&](double limit) { return random.uniform(-limit, limit); };
    const double focal = size.width * (is_fisheye ? 0.5 + within(0.08) : 1 + within(0.3));
    for (int i = 0; i < 2; ++i) {
      const double fx = focal * (1 + within(0.03));
      // OpenCV 4.6 centres a rectified fisheye wrongly unless its pixels are square.
      const double fy = is_fisheye && seed % 4 != 3 ? fx : fx * (1 + within(0.03));
      k[i] = cv::Mat(cv::Matx33d(fx, 0, size.width * (0.5 + within(0.03)), 0, fy,
                                 size.height * (0.5 + within(0.03)), 0, 0, 1));
      std::vector<double> terms{0.25, 0.05, 0.004, 0.004, 0.02,  0.05, 0.02,
                                0.01, 0.01, 0.005, 0.01,  0.005, 0.05, 0.05};
      terms.resize(std::array{4, 5, 8, 12, 14}.at(seed % 5));
      if (is_fisheye) terms = {0.05, 0.02, 0.005, 0.001};
      for (double& term : terms) term = within(term);
      d[i] = cv::Mat(terms, true);
    }
    cv::Rodrigues(cv::Vec3d(within(0.08), within(0.08), within(0.08)), r);
    cv::Vec3d baseline(within(0.01), within(0.01), within(0.01));
    baseline[!is_fisheye && seed % 4 == 1 ? 1 : 0] = seed % 7 == 2 ? 0.1 : -0.1;
    t = cv::Mat(baseline, true);
    cv::Mat q;
    if (is_fisheye) {
      cv::fisheye::stereoRectify(k[0], d[0], k[1], d[1], size, r, t, turn[0], turn[1], p[0], p[1],
                                 q, cv::CALIB_ZERO_DISPARITY);
    } else {
      cv::stereoRectify(k[0], d[0], k[1], d[1], size, r, t, turn[0], turn[1], p[0], p[1], q);
    }
  }

  void save(const std::filesystem::path& path, bool is_rectified) const {
    cv::FileStorage file(path.string(), cv::FileStorage::WRITE);
    file << "imageSize" << size << "fisheye_model" << static_cast<int>(is_fisheye);
    file << "M1" << k[0] << "D1" << d[0] << "M2" << k[1] << "D2" << d[1];
    if (is_rectified) {
      file << "R1" << turn[0] << "R2" << turn[1] << "P1" << p[0] << "P2" << p[1];
    } else {
      file << "R" << r << "T" << t;
    }
  }

  [[nodiscard]] std::array<cv::Mat, 2> maps(Rectify rectify) const {
    const int i = rectify == Rectify::right ? 1 : 0;
    const cv::Mat rotation = rectify == Rectify::no ? cv::Mat(cv::Matx33d::eye()) : turn[i];
    const cv::Mat view = rectify == Rectify::no ? k[i] : p[i];
    std::array<cv::Mat, 2> map;
    if (is_fisheye) {
      cv::fisheye::initUndistortRectifyMap(k[i], d[i], rotation, view, size, CV_32F, map[0],
                                           map[1]);
    } else {
      cv::initUndistortRectifyMap(k[i], d[i], rotation, view, size, CV_32F, map[0], map[1]);
    }
    return map;
  }

  cv::Size size;
  bool is_fisheye;
  std::array<cv::Mat, 2> k, d, turn, p;
  cv::Mat r, t;
};

class Lenses : public OperationTest {
 protected:
  /// Undistorts ramps, whose values show where each pixel came from, and returns the worst error.
  double worst_error(const Calibration& camera, const std::array<cv::Mat, 2>& maps) {
    const cv::Size size = maps[0].size();
    const int scale = 65535 / size.width;
    cv::Mat_<cv::Vec3w> ramps(size);
    ramps.forEach([&](cv::Vec3w& pixel, const int* at) {
      pixel = cv::Vec3i(at[1] * scale, at[0] * scale, 0);
    });
    std::vector<cv::Mat> seen;
    cv::split(apply<Undistort>(ramps, PixelFormat::rgb16, camera), seen);
    double worst = 0;
    for (int i = 0; i < 2; ++i) {
      seen[i].convertTo(seen[i], CV_32F, 1.0 / scale);
      const cv::Mat inside = cv::min(cv::max(maps[i], 0), (i == 0 ? size.width : size.height) - 1);
      worst = std::max(worst, cv::norm(seen[i], inside, cv::NORM_INF));
    }
    return worst;
  }

  void expect_opencvs_maps(int rigs, cv::Size size) {
    const TempDir folder;
    double worst = 0;
    for (int seed = 0; seed < rigs; ++seed) {
      const RandomRig rig(seed, size);
      const auto path = folder / std::array{"a.yml", "a.xml", "a.json"}.at(seed / 3 % 3);
      rig.save(path, seed % 4 == 3);
      for (const Rectify rectify : {Rectify::no, Rectify::left, Rectify::right}) {
        const Calibration camera = read_calibration(path, {rectify});
        const double error = worst_error(camera, rig.maps(rectify));
        EXPECT_LT(error, 0.05) << "rig " << seed;
        worst = std::max(worst, error);
        if (rectify != Rectify::right) continue;
        const cv::Matx34d projection(projection_matrix(camera).data());
        EXPECT_LT(cv::norm(cv::Mat(projection), rig.p[1], cv::NORM_INF), 0.01) << "rig " << seed;
      }
    }
    std::cout << "The worst error is " << worst << " pixels.\n";
  }
};

TEST_P(Lenses, MatchOpenCvsMaps) { expect_opencvs_maps(15, {161, 120}); }

TEST_P(Lenses, DISABLED_MatchOpenCvsMapsOnManyCameras) { expect_opencvs_maps(120, {1280, 960}); }

TEST_P(Lenses, TheBorderCanBeBlack) {
  const cv::Mat white(48, 64, CV_8U, cv::Scalar(200));
  const Calibration lens{{}, 40, 40, 32, 24, {0.5}};
  const cv::Mat black = apply<Undistort>(white, PixelFormat::mono8, lens, BorderMode::black);
  EXPECT_EQ(black.at<uchar>(0, 0), 0);
  EXPECT_EQ(black.at<uchar>(24, 32), 200);
  EXPECT_EQ(largest_difference(apply<Undistort>(white, PixelFormat::mono8, lens), white), 0);
}

CUGRAB_ON_TARGETS(Lenses, kernel_targets());

TEST(LensValues, WhatDescribesNoRigIsRefused) {
  const Calibration lens{Size{64, 48}, 60, 60, 32, 24};
  const std::array<double, 9> still{1, 0, 0, 0, 1, 0, 0, 0, 1};
  EXPECT_DOUBLE_EQ(projection_matrix(stereo_rectify(lens, lens, still, {-2, 0, 0})[1])[3], -120);
  EXPECT_TRUE(refuses([&] { return stereo_rectify(lens, lens, still, {}); }, {"T", "zero"}));
  EXPECT_TRUE(refuses([&] { return stereo_rectify(lens, lens, {}, {1}); }, {"rotation"}));
  const Calibration part = cropped(lens, {4, 2, 30, 20});
  EXPECT_EQ((std::array{part.cx, part.cy}), (std::array{28.0, 22.0}));
  EXPECT_TRUE(refuses([&] { return stereo_rectify(lens, part, still, {1}); }, {"same size"}));
  EXPECT_TRUE(refuses([&] { return cropped(lens, {60, 0, 8, 8}); }, {"inside"}));
}

}  // namespace
}  // namespace cugrab::test
