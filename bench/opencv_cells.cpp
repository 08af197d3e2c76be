#include <array>
#include <opencv2/core.hpp>
#include <opencv2/imgproc.hpp>

#include "cell_call.hpp"

namespace cugrab::app::benchmarks {
namespace {

cv::Mat as_matrix(const CellImage& image, std::uint8_t* data) {
  const int whole = image.sample_bytes == 1 ? CV_8U : CV_16U;
  const int depth = image.sample_bytes == sizeof(float) ? CV_32F : whole;
  return {image.size.height, image.size.width, CV_MAKETYPE(depth, image.channels), data};
}

/// These matrices are kept between calls, so that the benchmark does not measure allocation.
using Intermediates = std::array<cv::Mat, 3>;

class OpenCvCell {
 public:
  OpenCvCell(const CellCall& call, Intermediates& kept) : call_(call), kept_(kept) {}

  /// Returns whether OpenCV has a call for the work.
  bool run() {
    switch (call_.work) {
      case Work::gaussian: cv::GaussianBlur(in_, out_, window_, 0, 0, cv::BORDER_REPLICATE); break;
      case Work::box: cv::blur(in_, out_, window_, {-1, -1}, cv::BORDER_REPLICATE); break;
      case Work::median: cv::medianBlur(in_, out_, call_.option); break;
      case Work::sobel: sobel(); break;
      case Work::erode: morphology(cv::MORPH_ERODE); break;
      case Work::dilate: morphology(cv::MORPH_DILATE); break;
      case Work::open: morphology(cv::MORPH_OPEN); break;
      case Work::close: morphology(cv::MORPH_CLOSE); break;
      case Work::threshold: cv::threshold(in_, out_, 100, maximum_, cv::THRESH_BINARY); break;
      case Work::otsu: cv::threshold(in_, out_, 0, maximum_, cv::THRESH_OTSU); break;
      case Work::adaptive_threshold:
        if (!has_bytes_) return false;
        cv::adaptiveThreshold(in_, out_, maximum_, cv::ADAPTIVE_THRESH_MEAN_C, cv::THRESH_BINARY,
                              call_.option, 5);
        break;
      case Work::difference: cv::absdiff(in_, reference_, out_); break;
      case Work::blobs:
        cv::connectedComponentsWithStats(in_, kept_[0], kept_[1], kept_[2], call_.option);
        break;
      case Work::stats: histogram(); break;
      case Work::crop: in_({{}, out_.size()}).copyTo(out_); break;
      case Work::flip_x: cv::flip(in_, out_, 1); break;
      case Work::flip_y: cv::flip(in_, out_, 0); break;
      case Work::rotate: cv::rotate(in_, out_, call_.option / 90 - 1); break;
      case Work::bilinear_resize: resize(cv::INTER_LINEAR); break;
      case Work::area_resize: resize(cv::INTER_AREA); break;
      case Work::nearest_resize: resize(cv::INTER_NEAREST); break;
      case Work::affine_warp:
        cv::warpAffine(in_, out_, cv::Matx23d(cell_affine.data()), out_.size());
        break;
      case Work::perspective_warp:
        cv::warpPerspective(in_, out_, cv::Matx33d(cell_perspective.data()), out_.size());
        break;
      case Work::remap: remap(); break;
      case Work::bilinear_demosaic: cv::cvtColor(in_, out_, cv::COLOR_BayerBG2RGB); break;
      case Work::malvar_demosaic: cv::cvtColor(in_, out_, cv::COLOR_BayerBG2RGB_EA); break;
      case Work::best_demosaic:
        if (!has_bytes_) return false;
        cv::cvtColor(in_, out_, cv::COLOR_BayerBG2RGB_VNG);
        break;
      case Work::gray:
        cv::cvtColor(in_, out_, in_.channels() == 4 ? cv::COLOR_BGRA2GRAY : cv::COLOR_RGB2GRAY);
        break;
      case Work::rgb: rgb(); break;
      case Work::convert: convert(out_); break;
      case Work::tensor: tensor(); break;
      case Work::flatfield: flatfield(); break;
      case Work::balance: balance({1.8, 1, 1.4}); break;
      case Work::gray_world: gray_world(); break;
      case Work::matrix: cv::transform(in_, out_, cv::Matx33d(cell_colour_matrix.data())); break;
      case Work::linear_map: in_.convertTo(out_, -1, 1.2, -64 * 1.2); break;
      case Work::gamma:
        if (!has_bytes_) return false;
        cv::LUT(in_, cv::Mat(1, 256, CV_8U, call_.reference), out_);
        break;
      case Work::other: return false;
    }
    return true;
  }

 private:
  void sobel() {
    auto& [gx, gy, sum] = kept_;
    if (has_bytes_ && call_.option == 1) {
      cv::spatialGradient(in_, gx, gy, 3, cv::BORDER_REPLICATE);
      cv::convertScaleAbs(gx, out_);
      cv::convertScaleAbs(gy, sum);
      return cv::add(out_, sum, out_);
    }
    cv::Sobel(in_, gx, CV_32F, 1, 0, 3, 1, 0, cv::BORDER_REPLICATE);
    cv::Sobel(in_, gy, CV_32F, 0, 1, 3, 1, 0, cv::BORDER_REPLICATE);
    if (call_.option == 2) {
      cv::magnitude(gx, gy, gx);
    } else {
      cv::absdiff(gx, 0, gx);
      cv::absdiff(gy, 0, gy);
      cv::add(gx, gy, gx);
    }
    gx.convertTo(out_, out_.type());
  }

  void morphology(int operation) {
    const int shape = call_.is_ellipse ? cv::MORPH_ELLIPSE : cv::MORPH_RECT;
    cv::morphologyEx(in_, out_, operation, cv::getStructuringElement(shape, window_));
  }

  void histogram() {
    const std::vector<float> range{0, static_cast<float>(maximum_ + 1)};
    cv::calcHist(std::vector<cv::Mat>{in_.reshape(1)}, {0}, cv::noArray(), kept_[0], {256}, range);
  }

  void resize(int filter) { cv::resize(in_, out_, out_.size(), 0, 0, filter); }

  void remap() {
    const cv::Mat map(2 * in_.rows, in_.cols, CV_32F, call_.map);
    cv::remap(in_, out_, map.rowRange(0, in_.rows), map.rowRange(in_.rows, map.rows),
              cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  }

  void rgb() {
    constexpr std::array<int, 4> by_channels{cv::COLOR_GRAY2RGB, cv::COLOR_YUV2RGB_YUYV,
                                             cv::COLOR_BGR2RGB, cv::COLOR_BGRA2RGB};
    cv::cvtColor(in_, out_, by_channels.at(in_.channels() - 1));
  }

  void convert(cv::Mat& to) {
    const double top = out_.depth() == CV_32F ? 1 : (1 << 8 * call_.out.sample_bytes) - 1;
    in_.convertTo(to, out_.depth(), top / maximum_);
  }

  void tensor() {
    if (in_.channels() == 1) return convert(out_);
    convert(kept_[0]);
    const cv::Mat all(3 * in_.rows, in_.cols, CV_32F, out_.data);
    const auto plane = [&](int c) { return all.rowRange(c * in_.rows, (c + 1) * in_.rows); };
    std::array<cv::Mat, 3> planes{plane(0), plane(1), plane(2)};
    cv::split(kept_[0], planes.data());
  }

  /// The dark frame is subtracted, and the rest is multiplied by an image of gains in fixed point.
  void flatfield() {
    const cv::Mat gains = as_matrix(call_.in, call_.reference + in_.total() * in_.elemSize());
    cv::subtract(in_, reference_, out_);
    cv::multiply(out_, gains, out_, 1.0 / 128);
  }

  /// OpenCV's code for a diagonal matrix is many times slower than its code for any other matrix.
  void balance(const cv::Vec3d& gains) {
    cv::transform(in_, out_, cv::Matx33d::diag(gains) + cv::Matx33d::all(1e-6));
  }

  void gray_world() {
    const cv::Scalar means = cv::mean(in_);
    balance({means[1] / means[0], 1, means[1] / means[2]});
  }

  CellCall call_;
  Intermediates& kept_;
  cv::Mat in_ = as_matrix(call_.in, call_.in.data);
  cv::Mat out_ = as_matrix(call_.out, call_.out.data);
  cv::Mat reference_ = as_matrix(call_.in, call_.reference);
  cv::Size window_{call_.option, call_.option};
  bool has_bytes_ = call_.in.sample_bytes == 1;
  double maximum_ = (1 << call_.depth) - 1;
};

}  // namespace
}  // namespace cugrab::app::benchmarks

int cugrab_opencv_cell(const cugrab::app::benchmarks::CellCall& call) {
  using namespace cugrab::app::benchmarks;
  static Intermediates kept;
  if (cv::getNumThreads() != 1) cv::setNumThreads(1);
  return call.work != Work::other && OpenCvCell(call, kept).run() ? 0 : no_nearest_call;
}
