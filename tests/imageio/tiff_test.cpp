#include <tiffio.h>

#include "cugrab/cugrab.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"
#include "support/images.hpp"

namespace cugrab::test {
namespace {

struct Form {
  const char* mode = "wl";
  int compression = COMPRESSION_NONE;
  bool is_tiled = false;
};

void add_page(TIFF* tiff, const cv::Mat& pixels, const Form& form) {
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, pixels.cols);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, pixels.rows);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * pixels.elemSize1()));
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, pixels.channels());
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
               pixels.channels() == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, form.compression);
  if (form.is_tiled) {
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, 16);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, 16);
    cv::Mat padded;
    cv::copyMakeBorder(pixels, padded, 0, 16, 0, 16, cv::BORDER_CONSTANT);
    for (int y = 0; y < pixels.rows; y += 16) {
      for (int x = 0; x < pixels.cols; x += 16)
        TIFFWriteTile(tiff, padded({x, y, 16, 16}).clone().data, x, y, 0, 0);
    }
  } else {
    TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, 7);
    for (int y = 0; y < pixels.rows; ++y) TIFFWriteScanline(tiff, pixels.row(y).clone().data, y, 0);
  }
  TIFFWriteDirectory(tiff);
}

class TiffFiles : public testing::Test {
 protected:
  void save(const std::vector<cv::Mat>& pages, const Form& form = {}) const {
    TIFF* tiff = TIFFOpen(path_.c_str(), form.mode);
    for (const cv::Mat& page : pages) add_page(tiff, page, form);
    TIFFClose(tiff);
  }

  TempDir folder_;
  std::filesystem::path path_ = folder_ / "a.TIF";
};

TEST_F(TiffFiles, EveryFormReadsAlike) {
  for (const PixelFormat format :
       {PixelFormat::mono8, PixelFormat::mono16, PixelFormat::rgb8, PixelFormat::rgb16}) {
    const cv::Mat pixels = random_pixels({37, 21}, format);
    for (const Form& form : {Form{},
                             {"wb"},
                             {"w8"},
                             {"wb", COMPRESSION_LZW},
                             {"wl", COMPRESSION_PACKBITS},
                             {"wb", COMPRESSION_ADOBE_DEFLATE, true}}) {
      save({pixels}, form);
      const Image image = read_image(path_);
      EXPECT_TRUE(same_pixels(image.host(), pixels)) << form.mode << ' ' << form.compression;
    }
  }
}

TEST_F(TiffFiles, WhatIsWrittenKeepsItsValuesAndDepth) {
  for (const PixelFormat format : {PixelFormat::mono8, PixelFormat::mono12, PixelFormat::rgb16}) {
    const cv::Mat pixels = random_pixels({37, 21}, format);
    const Image written = to_image(pixels, format, Device::open("cpu"));
    write_image(path_, written.host());
    const Image read = read_image(path_);
    EXPECT_EQ(read.format(), format);
    EXPECT_TRUE(same_pixels(read.host(), pixels));
  }
}

TEST_F(TiffFiles, PagesAreFrames) {
  const std::vector<cv::Mat> pages{random_pixels({37, 21}, PixelFormat::mono8, 1),
                                   random_pixels({37, 21}, PixelFormat::mono8, 2),
                                   random_pixels({9, 4}, PixelFormat::mono16)};
  save(pages);
  Camera camera = Camera::open("file:" + path_.string());
  FlowSetPool pool(Device::open("cpu"), camera.flow_set_info(), 4);
  Acquisition acquisition(camera, pool);
  for (const cv::Mat& page : pages) {
    const Frame frame = acquisition.next();
    EXPECT_TRUE(same_pixels(frame.host(), page));
  }
  EXPECT_FALSE(acquisition.next());
}

TEST_F(TiffFiles, OneThatIsCutShortIsNamed) {
  save({random_pixels({37, 21}, PixelFormat::mono8)});
  std::filesystem::resize_file(path_, 500);
  EXPECT_TRUE(refuses([&] { return read_image(path_); }, {"a.TIF", "damaged"}));
}

}  // namespace
}  // namespace cugrab::test
