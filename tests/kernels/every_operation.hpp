#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "cugrab/cugrab.hpp"
#include "cugrab/internal/planned_operation.hpp"
#include "cugrab/internal/stage_list.hpp"
#include "support/images.hpp"

namespace cugrab::test {

/// One way to prepare an operation, and the formats that reach each of its kernels.
struct Example {
  std::string name;
  std::vector<PixelFormat> formats;
  std::function<Operation(const Device&, const ImageSpec&)> prepare;
};

template <class Class, class... Options>
auto with(Options... options) {
  return [=](const Device& device, const ImageSpec& in) -> Operation {
    return Class(device, in, options...);
  };
}

inline auto resizing(double across, double down, Filter filter, Fit fit = Fit::stretch) {
  return [=](const Device& device, const ImageSpec& in) -> Operation {
    const Size size{static_cast<int>(in.size.width * across) + 1,
                    static_cast<int>(in.size.height * down) + 1};
    return Resize(device, in, {size, filter, fit, 114});
  };
}

inline auto undistorting(double k4, BorderMode border = BorderMode::replicate) {
  return [=](const Device& device, const ImageSpec& in) -> Operation {
    const double width = in.size.width;
    return Undistort(
        device, in,
        {{}, width, width, width / 2, in.size.height / 2.0, {0.3, 0.1, 0.01, -0.02, 0, k4}},
        border);
  };
}

inline Operation random_flatfield(const Device& device, const ImageSpec& in) {
  const Device cpu = Device::open("cpu");
  const Image dark = to_image(random_pixels(in.size, in.format, 2) / 16, in.format, cpu);
  const Image flat = to_image(random_pixels(in.size, in.format, 3), in.format, cpu);
  return Flatfield(device, in, dark.host(), flat.host());
}

inline Operation random_defects(const Device& device, const ImageSpec& in) {
  const cv::Mat marks = random_pixels(in.size, PixelFormat::mono8, 4) > 200;
  const Image map = to_image(marks, PixelFormat::mono8, Device::open("cpu"));
  return Defects(device, in, map.host());
}

inline auto from_reference(int rows, bool is_flat) {
  return [=](const Device& device, const ImageSpec& in) -> Operation {
    const cv::Mat pixels =
        random_pixels({in.size.width, rows > 0 ? rows : in.size.height}, in.format, 3);
    const Image reference = to_image(pixels, in.format, Device::open("cpu"));
    if (is_flat) return Flatfield(device, in, reference.host());
    return Difference(device, in, reference.host());
  };
}

inline Operation random_remap(const Device& device, const ImageSpec& in) {
  cv::Mat positions(in.size.height + 1, in.size.width / 2, CV_32FC2);
  cv::RNG(5).fill(positions, cv::RNG::UNIFORM, cv::Scalar(-2, -2),
                  cv::Scalar(in.size.width + 2, in.size.height + 2));
  return Remap(device, in, positions.ptr<float>(), {positions.cols, positions.rows},
               BorderMode::black);
}

/// Bins by `size`, or by less if the image is too small for that.
inline auto binning(int size) {
  return [=](const Device& device, const ImageSpec& in) -> Operation {
    const int room = std::min(in.size.width, in.size.height) / (channels(in.format) == 1 ? 2 : 1);
    return Bin(device, in, std::min(size, room));
  };
}

inline Operation inner_crop(const Device& device, const ImageSpec& in) {
  return Crop(device, in, {1, 1, in.size.width - 1, in.size.height - 1});
}

/// These examples choose options and formats that reach particular kernels.
inline std::vector<Example> chosen_examples() {
  using F = PixelFormat;
  const std::vector<F> pictures{F::mono8, F::mono12, F::rgb8, F::rgb16};
  const std::vector<F> plain{F::mono8, F::bayer_gb12, F::rgb8, F::rgb16};
  const std::vector<F> mosaics{F::bayer_rg8, F::bayer_gb8,  F::bayer_gr8,
                               F::bayer_bg8, F::bayer_bg12, F::bayer_gr16};
  const std::vector<F> colours{F::rgb8,        F::rgb12,       F::bgr8,  F::rgba8, F::bgra8,
                               F::yuv422_uyvy, F::yuv422_yuyv, F::mono8, F::mono12};
  const std::vector<F> numbers{F::mono8, F::mono12, F::rgb16, F::mono32f};
  const auto method = [](DemosaicMethod chosen) { return with<Demosaic>(DemosaicOptions{chosen}); };
  return {
      {"unpack",
       {F::mono10p, F::mono12p, F::mono10_packed, F::bayer_rg12_packed, big_endian(F::mono16),
        F::mono8},
       with<Unpack>()},
      {"malvar", mosaics, method(DemosaicMethod::malvar)},
      {"bilinear", mosaics, method(DemosaicMethod::bilinear)},
      {"best", mosaics, method(DemosaicMethod::best)},
      {"gray", colours, with<Gray>()},
      {"rgb", colours, with<Rgb>()},
      {"convert to 8", numbers, with<Convert>(SampleType::u8)},
      {"convert to 16", numbers, with<Convert>(SampleType::u16)},
      {"convert to f32", numbers, with<Convert>(SampleType::f32)},
      {"crop", plain, inner_crop},
      {"flip x", plain, with<Flip>(Axis::x)},
      {"flip y", plain, with<Flip>(Axis::y)},
      {"bilinear down", pictures, resizing(0.47, 0.36, Filter::bilinear)},
      {"bilinear up", pictures, resizing(1.3, 2, Filter::bilinear, Fit::letterbox)},
      {"area", pictures, resizing(0.47, 0.36, Filter::area)},
      {"area, far down", pictures, resizing(0.07, 0.2, Filter::area, Fit::corner)},
      {"nearest", pictures, resizing(0.7, 1.5, Filter::nearest)},
      {"Gaussian 5", pictures, with<Blur>(BlurOptions{5})},
      {"box 5", pictures, with<Blur>(BlurOptions{5, BlurKind::box})},
      {"Gaussian 31", pictures, with<Blur>(BlurOptions{31})},
      {"Gaussian 3", pictures, with<Blur>(BlurOptions{3})},
      {"box 3", pictures, with<Blur>(BlurOptions{3, BlurKind::box})},
      {"box 13", pictures, with<Blur>(BlurOptions{13, BlurKind::box})},
      {"dilate 9", pictures, with<Morphology>(MorphologyOptions{MorphologyKind::dilate, 9})},
      {"Otsu", {F::mono8, F::mono12, F::mono16}, with<Threshold>(OtsuThreshold{true})},
      {"adaptive", {F::mono8, F::mono12}, with<Threshold>(AdaptiveThreshold{51, 3})},
      {"one-row flat", plain, from_reference(1, true)},
      {"difference", plain, from_reference(0, false)},
      {"difference from a row", plain, from_reference(1, false)},
      {"remap", pictures, random_remap},
      {"perspective", pictures,
       with<Warp>(WarpOptions{{0.9, 0.1, -3, -0.1, 1.1, 2, 0.001, -0.02, 1}})},
      {"bin 2", plain, binning(2)},
      {"bin 7", plain, binning(7)},
      {"gray world", {F::rgb8, F::rgb12}, with<Balance>(AutoBalance::grayworld)},
      {"sRGB", pictures, with<Gamma>(GammaCurve::srgb)},
      {"threshold", {F::mono8, F::mono12}, with<Threshold>(130)},
      {"flatfield", plain, random_flatfield},
      {"defects", plain, random_defects},
      {"balance", {F::rgb8, F::rgb12}, with<Balance>(Gains{1.8, 1, 0.4})},
      {"matrix",
       {F::rgb8, F::rgb16},
       with<Matrix>(ColourMatrix{1.6, -0.4, -0.2, -0.3, 1.5, -0.2, -0.1, -0.5, 1.6})},
      {"gamma", pictures, with<Gamma>(2.2)},
      {"map", plain, with<Map>("(x + y + c) % 2 ? sqrt(v * max) : pow(v, 0.9)")},
      {"undistort", pictures, undistorting(0)},
      {"undistort, rational", pictures, undistorting(0.2)},
      {"undistort, black", pictures, undistorting(0, BorderMode::black)},
  };
}

/// Makes an example of a stage, with `word` as one option and typical values for the other options.
/// It gets every format of a short list that the stage accepts.
inline Example example_of(const detail::StageDef& stage, const std::string& word) {
  detail::StageText text(stage.name, 1);
  if (!word.empty()) text.add_option(word);
  for (const detail::OptionDef& option : stage.options) {
    if (!option.is_required || text.has(option.name)) continue;
    if (option.choices.empty() && option.example.empty()) {
      throw Error(stage.name + " needs such_as() on '" + option.name + "', or a chosen example.");
    }
    text.add_option(option.name + "=" +
                    (option.choices.empty() ? option.example : option.choices[0]));
  }
  const auto plan = std::get<detail::Planner>(stage.bind({stage.options, text, {}}).action);
  Example example{text.label(), {}, [plan](const Device& device, const ImageSpec& in) -> Operation {
                    return detail::PlannedOperation(device, in, plan(device, in));
                  }};
  using F = PixelFormat;
  for (const F format :
       {F::mono8, F::mono12, F::bayer_rg8, F::bayer_gb12, F::rgb8, F::rgb16, F::mono32f}) {
    try {
      example.prepare(Device::open("cpu"), {{64, 8}, format});
      example.formats.push_back(format);
    } catch (const InputError&) {
      continue;
    }
  }
  if (example.formats.empty()) throw Error(example.name + " accepts none of the usual formats.");
  return example;
}

/// Returns the chosen examples, and an example for each choice of every other stage in the table
/// that gives an image.
inline std::vector<Example> every_operation() {
  std::vector<Example> examples = chosen_examples();
  std::set<std::string> covered;
  for (const Example& example : examples) {
    const Operation operation = example.prepare(Device::open("cpu"), {{64, 8}, example.formats[0]});
    covered.insert(detail::Internals::launcher(operation).name());
  }
  for (const detail::StageDef& stage : detail::operation_stages()) {
    if (stage.gives != detail::Gives::image || covered.count(stage.name) > 0) continue;
    const std::size_t before = examples.size();
    for (const detail::OptionDef& option : stage.options) {
      for (const std::string& choice : option.choices) {
        examples.push_back(example_of(stage, option.name + "=" + choice));
      }
    }
    if (examples.size() == before) examples.push_back(example_of(stage, ""));
  }
  return examples;
}

}  // namespace cugrab::test
