#include <cuda_runtime_api.h>
#include <nppi.h>

#include <cmath>
#include <initializer_list>
#include <tuple>
#include <vector>

#include "cell_call.hpp"
#include "npp_context.hpp"

// These choose among the forms of an NPP function by `Sample` and `channels`.
#define CUGRAB_NPP_FORM(name, form) pick_by_depth<Sample>(name##_8u_##form, name##_16u_##form)
#define CUGRAB_NPP(name) \
  pick<channels == 1>(CUGRAB_NPP_FORM(name, C1R_Ctx), CUGRAB_NPP_FORM(name, C3R_Ctx))

// NOLINTBEGIN(modernize-avoid-c-arrays): NPP takes C arrays.
namespace cugrab::app::benchmarks {
namespace {

template <bool takes_first, class First, class Second>
auto pick(First first, Second second) {
  return std::get < takes_first ? 0 : 1 > (std::tuple(first, second));
}

template <class Sample, class Narrow, class Wide>
auto pick_by_depth(Narrow narrow, Wide wide) {
  return pick<sizeof(Sample) == 1>(narrow, wide);
}

int first_failure(std::initializer_list<int> statuses) {
  for (const int status : statuses) {
    if (status != NPP_SUCCESS) return status;
  }
  return NPP_SUCCESS;
}

/// Holds NPP's scratch memory, and its constants for one cell at a time, until the program ends.
class NppMemory {
 public:
  static constexpr std::size_t scratch_bytes = std::size_t{256} << 20U;

  NppMemory() {
    if (cudaMalloc(&data_, constant_bytes + scratch_bytes) != cudaSuccess) data_ = nullptr;
  }

  [[nodiscard]] bool is_allocated() const { return data_ != nullptr; }
  [[nodiscard]] Npp8u* scratch() const { return static_cast<Npp8u*>(data_) + constant_bytes; }

  /// Returns the values `value(i)` on the GPU, and uploads them only if the cell has changed.
  template <class Value, class Make>
  const Value* constants(const CellCall& call, int count, const Make& value) {
    const Key key{call.work, call.option, call.is_ellipse, call.depth};
    if (key != key_) {
      std::vector<Value> values(static_cast<std::size_t>(count));
      for (int i = 0; i < count; ++i) values[i] = static_cast<Value>(value(i));
      cudaDeviceSynchronize();
      cudaMemcpy(data_, values.data(), values.size() * sizeof(Value), cudaMemcpyHostToDevice);
      cudaDeviceSynchronize();
      key_ = key;
    }
    return static_cast<const Value*>(data_);
  }

 private:
  using Key = std::tuple<Work, int, bool, int>;
  static constexpr std::size_t constant_bytes = 65536 * sizeof(Npp16u);

  void* data_ = nullptr;
  Key key_{};
};

/// Makes the calls for a cell whose input has this sample type and this many channels. Work that
/// treats all samples alike sees an RGB image as a Mono image of three times the width.
template <class Sample, int channels>
class NppCell {
 public:
  NppCell(const CellCall& call, NppMemory& memory) : call_(call), memory_(memory) {}

  int run() {
    switch (call_.work) {
      case Work::gaussian: return gaussian();
      case Work::box:
        return CUGRAB_NPP(nppiFilterBoxBorder)(in_, step_, size_, {}, out_, step_, size_, window_,
                                               anchor_, NPP_BORDER_REPLICATE, context_);
      case Work::median: return median();
      case Work::sobel: return sobel();
      case Work::erode: return morphology(true, in_, out_);
      case Work::dilate: return morphology(false, in_, out_);
      case Work::open:
      case Work::close:
        return first_failure({morphology(call_.work == Work::open, in_, scratch_),
                              morphology(call_.work != Work::open, scratch_, out_)});
      case Work::threshold: return threshold();
      case Work::otsu: return first_failure({histogram(), threshold()});
      case Work::adaptive_threshold: return adaptive_threshold();
      case Work::difference:
        return CUGRAB_NPP_FORM(nppiAbsDiff, C1R_Ctx)(in_, step_, reference_, step_, out_, step_,
                                                     samples_, context_);
      case Work::blobs: return label();
      case Work::stats: return histogram();
      case Work::crop:
        return CUGRAB_NPP(nppiCopy)(in_, step_, out_, out_step_, out_size_, context_);
      case Work::flip_x: return mirror(NPP_VERTICAL_AXIS);
      case Work::flip_y: return mirror(NPP_HORIZONTAL_AXIS);
      case Work::rotate: return rotate();
      case Work::bilinear_resize: return resize(NPPI_INTER_LINEAR);
      case Work::area_resize: return resize(NPPI_INTER_SUPER);
      case Work::nearest_resize: return resize(NPPI_INTER_NN);
      case Work::affine_warp: return warp<2>(CUGRAB_NPP(nppiWarpAffine), cell_affine.data());
      case Work::perspective_warp:
        return warp<3>(CUGRAB_NPP(nppiWarpPerspective), cell_perspective.data());
      case Work::remap:
        return CUGRAB_NPP(nppiRemap)(in_, size_, step_, all_, call_.map, 4 * size_.width,
                                     call_.map + std::ptrdiff_t{size_.width} * size_.height,
                                     4 * size_.width, out_, step_, size_, NPPI_INTER_LINEAR,
                                     context_);
      case Work::bilinear_demosaic:
      case Work::malvar_demosaic:
        return CUGRAB_NPP_FORM(nppiCFAToRGB, C1C3R_Ctx)(in_, step_, size_, all_, out_, out_step_,
                                                        NPPI_BAYER_RGGB, NPPI_INTER_UNDEFINED,
                                                        context_);
      case Work::gray: return gray();
      case Work::rgb: return rgb();
      case Work::convert: return convert(call_.out.data);
      case Work::tensor: return tensor();
      case Work::flatfield: return flatfield();
      case Work::balance: return balance();
      case Work::gray_world: return first_failure({means(), balance()});
      case Work::matrix:
      case Work::linear_map: return twist();
      case Work::gamma: return gamma();
      case Work::best_demosaic:
      case Work::other: break;
    }
    return no_nearest_call;
  }

 private:
  static constexpr bool has_bytes = sizeof(Sample) == 1;

  /// NPP has fixed filters up to a size of 15.
  int gaussian() {
    const int size = call_.option;
    for (const auto& [fixed, mask] :
         {std::pair(3, NPP_MASK_SIZE_3_X_3), std::pair(5, NPP_MASK_SIZE_5_X_5),
          std::pair(7, NPP_MASK_SIZE_7_X_7), std::pair(15, NPP_MASK_SIZE_15_X_15)}) {
      if (size != fixed) continue;
      return CUGRAB_NPP(nppiFilterGaussBorder)(in_, step_, size_, {}, out_, step_, size_, mask,
                                               NPP_BORDER_REPLICATE, context_);
    }
    const auto* taps = memory_.constants<float>(call_, size, [&](int i) {
      const auto bell = [&](int at) {
        return std::exp(-18 * std::pow(at - anchor_.x, 2) / size / size);
      };
      double sum = 0;
      for (int at = 0; at < size; ++at) sum += bell(at);
      return bell(i) / sum;
    });
    return CUGRAB_NPP(nppiFilterGaussAdvancedBorder)(in_, step_, size_, {}, out_, step_, size_,
                                                     size, taps, NPP_BORDER_REPLICATE, context_);
  }

  /// Older versions of NPP have no median with a border, so this reads beyond the image instead.
  int median() {
    Npp32u bytes = 0;
    const int status = CUGRAB_NPP(nppiFilterMedianGetBufferSize)(size_, window_, &bytes, context_);
    if (status != NPP_SUCCESS) return status;
    if (bytes > NppMemory::scratch_bytes) return NPP_MEMORY_ALLOCATION_ERR;
    return CUGRAB_NPP(nppiFilterMedian)(in_, step_, out_, step_, size_, window_, anchor_,
                                        memory_.scratch(), context_);
  }

  int sobel() {
    using Wide = std::conditional_t<has_bytes, Npp16s, Npp32f>;
    return pick<has_bytes>(nppiGradientVectorSobelBorder_8u16s_C1R_Ctx,
                           nppiGradientVectorSobelBorder_16u32f_C1R_Ctx)(
        in_, step_, size_, {}, nullptr, 0, nullptr, 0, reinterpret_cast<Wide*>(out_), 2 * step_,
        nullptr, 0, size_, NPP_MASK_SIZE_3_X_3, call_.option == 1 ? nppiNormL1 : nppiNormL2,
        NPP_BORDER_REPLICATE, context_);
  }

  int morphology(bool erodes, const Sample* from, Sample* to) {
    const int size = call_.option;
    if (size == 3 && !call_.is_ellipse) {
      return (erodes ? CUGRAB_NPP(nppiErode3x3Border) : CUGRAB_NPP(nppiDilate3x3Border))(
          from, step_, size_, {}, to, step_, size_, NPP_BORDER_REPLICATE, context_);
    }
    const auto* mask = memory_.constants<Npp8u>(call_, size * size, [&](int i) {
      const int radius = size / 2;
      const int dy = i / size - radius;
      const long reach = std::lround(std::sqrt(radius * radius - dy * dy));
      return !call_.is_ellipse || std::abs(i % size - radius) <= reach;
    });
    return (erodes ? CUGRAB_NPP(nppiErodeBorder) : CUGRAB_NPP(nppiDilateBorder))(
        from, step_, size_, {}, to, step_, size_, mask, window_, anchor_, NPP_BORDER_REPLICATE,
        context_);
  }

  /// A comparison gives 8 bits, so wider samples need another call to keep their depth.
  int threshold() {
    if constexpr (has_bytes) {
      return nppiCompareC_8u_C1R_Ctx(in_, step_, 100, out_, step_, samples_, NPP_CMP_GREATER,
                                     context_);
    } else {
      return nppiThreshold_LTValGTVal_16u_C1R_Ctx(in_, step_, out_, step_, samples_, 100, 0, 100,
                                                  65535, context_);
    }
  }

  int adaptive_threshold() {
    if constexpr (has_bytes) {
      return nppiFilterThresholdAdaptiveBoxBorder_8u_C1R_Ctx(in_, step_, size_, {}, out_, step_,
                                                             size_, window_, 5, 255, 0,
                                                             NPP_BORDER_REPLICATE, context_);
    }
    return no_nearest_call;
  }

  int histogram() {
    return CUGRAB_NPP_FORM(nppiHistogramEven, C1R_Ctx)(
        in_, step_, samples_, reinterpret_cast<Npp32s*>(scratch_), 257, 0, 1 << call_.depth,
        memory_.scratch() + 4096, context_);
  }

  int label() {
    int bytes = 0;
    const int status = nppiLabelMarkersUFGetBufferSize_32u_C1R(size_, &bytes);
    if (status != NPP_SUCCESS) return status;
    if (static_cast<std::size_t>(bytes) > NppMemory::scratch_bytes)
      return NPP_MEMORY_ALLOCATION_ERR;
    return pick<has_bytes>(nppiLabelMarkersUF_8u32u_C1R_Ctx, nppiLabelMarkersUF_16u32u_C1R_Ctx)(
        in_, step_, reinterpret_cast<Npp32u*>(out_), 4 * size_.width, size_,
        call_.option == 4 ? nppiNormL1 : nppiNormInf, memory_.scratch(), context_);
  }

  int mirror(NppiAxis axis) {
    return CUGRAB_NPP(nppiMirror)(in_, step_, out_, step_, size_, axis, context_);
  }

  /// NPP turns an image counterclockwise about its first pixel, and then shifts it.
  int rotate() {
    if (call_.option == 180) return mirror(NPP_BOTH_AXIS);
    const bool is_clockwise = call_.option == 90;
    return CUGRAB_NPP(nppiRotate)(in_, size_, step_, all_, out_, out_step_, all_out_,
                                  is_clockwise ? 270 : 90, is_clockwise ? size_.height - 1 : 0,
                                  is_clockwise ? 0 : size_.width - 1, NPPI_INTER_NN, context_);
  }

  int resize(int filter) {
    return CUGRAB_NPP(nppiResize)(in_, step_, size_, all_, out_, out_step_, out_size_, all_out_,
                                  filter, context_);
  }

  template <int rows, class Function>
  int warp(Function function, const double* values) {
    double matrix[rows][3];
    for (int i = 0; i < 3 * rows; ++i) matrix[i / 3][i % 3] = values[i];
    return function(in_, size_, step_, all_, out_, step_, all_, matrix, NPPI_INTER_LINEAR,
                    context_);
  }

  int gray() {
    return (call_.in.channels == 4 ? CUGRAB_NPP_FORM(nppiRGBToGray, AC4C1R_Ctx)
                                   : CUGRAB_NPP_FORM(nppiRGBToGray, C3C1R_Ctx))(
        in_, step_, out_, out_step_, size_, context_);
  }

  int rgb() {
    const int order[3] = {2, 1, 0};
    switch (call_.in.channels) {
      case 1:
        return CUGRAB_NPP_FORM(nppiDup, C1C3R_Ctx)(in_, step_, out_, out_step_, size_, context_);
      case 2:
        return nppiYUV422ToRGB_8u_C2C3R_Ctx(call_.in.data, step_, call_.out.data, out_step_, size_,
                                            context_);
      case 3:
        return CUGRAB_NPP_FORM(nppiSwapChannels, C3R_Ctx)(in_, step_, out_, out_step_, size_, order,
                                                          context_);
      default:
        return CUGRAB_NPP_FORM(nppiSwapChannels, C4C3R_Ctx)(in_, step_, out_, out_step_, size_,
                                                            order, context_);
    }
  }

  int convert(Npp8u* to) {
    if (call_.out.sample_bytes == sizeof(float)) {
      return pick<has_bytes>(nppiConvert_8u32f_C1R_Ctx, nppiConvert_16u32f_C1R_Ctx)(
          in_, step_, reinterpret_cast<Npp32f*>(to), out_step_, samples_, context_);
    }
    if constexpr (has_bytes) {
      return nppiScale_8u16u_C1R_Ctx(in_, step_, reinterpret_cast<Npp16u*>(to), out_step_, samples_,
                                     context_);
    } else {
      return nppiScale_16u8u_C1R_Ctx(in_, step_, to, out_step_, samples_, NPP_ALG_HINT_NONE,
                                     context_);
    }
  }

  int tensor() {
    if (channels == 1) return convert(call_.out.data);
    auto* first = reinterpret_cast<Npp32f*>(out_);
    const std::ptrdiff_t plane = std::ptrdiff_t{size_.width} * size_.height;
    Npp32f* const planes[3] = {first, first + plane, first + 2 * plane};
    return first_failure({convert(memory_.scratch()),
                          nppiCopy_32f_C3P3R_Ctx(reinterpret_cast<Npp32f*>(scratch_), out_step_,
                                                 planes, out_step_ / 3, size_, context_)});
  }

  /// The dark frame is subtracted, and the rest is multiplied by an image of gains in fixed point.
  int flatfield() {
    const Sample* gains = reference_ + std::ptrdiff_t{samples_.width} * samples_.height;
    return first_failure(
        {CUGRAB_NPP_FORM(nppiSub, C1RSfs_Ctx)(reference_, step_, in_, step_, scratch_, step_,
                                              samples_, 0, context_),
         CUGRAB_NPP_FORM(nppiMul, C1RSfs_Ctx)(scratch_, step_, gains, step_, out_, step_, samples_,
                                              7, context_)});
  }

  int means() {
    return CUGRAB_NPP_FORM(nppiMean, C3R_Ctx)(in_, step_, size_, memory_.scratch() + 4096,
                                              reinterpret_cast<Npp64f*>(scratch_), context_);
  }

  int balance() {
    const Sample gains[3] = {230, 128, 179};
    return CUGRAB_NPP_FORM(nppiMulC, C3RSfs_Ctx)(in_, step_, gains, out_, step_, size_, 7,
                                                 context_);
  }

  int twist() {
    float matrix[3][4] = {};
    for (int i = 0; i < 9; ++i) matrix[i / 3][i % 3] = static_cast<float>(cell_colour_matrix[i]);
    return CUGRAB_NPP(nppiColorTwist32f)(in_, step_, out_, step_, size_, matrix, context_);
  }

  /// NPP's gamma takes only RGB8. Other formats are looked up in a table.
  int gamma() {
    if constexpr (has_bytes && channels == 3) {
      return nppiGammaFwd_8u_C3R_Ctx(in_, step_, out_, step_, size_, context_);
    }
    const double maximum = (1 << call_.depth) - 1;
    const auto* table = memory_.constants<Sample>(
        call_, 1 << call_.depth, [&](int i) { return maximum * std::pow(i / maximum, 1 / 2.2); });
    return CUGRAB_NPP_FORM(nppiLUTPalette, C1R_Ctx)(in_, step_, out_, step_, samples_, table,
                                                    call_.depth, context_);
  }

  CellCall call_;
  NppMemory& memory_;
  NppStreamContext context_ = context_for(call_.stream);
  Sample* in_ = reinterpret_cast<Sample*>(call_.in.data);
  Sample* out_ = reinterpret_cast<Sample*>(call_.out.data);
  Sample* reference_ = reinterpret_cast<Sample*>(call_.reference);
  Sample* scratch_ = reinterpret_cast<Sample*>(memory_.scratch());
  int step_ = call_.in.pitch();
  int out_step_ = call_.out.pitch();
  NppiSize size_{call_.in.size.width, call_.in.size.height};
  NppiSize samples_{size_.width * channels, size_.height};
  NppiSize out_size_{call_.out.size.width, call_.out.size.height};
  NppiRect all_{0, 0, size_.width, size_.height};
  NppiRect all_out_{0, 0, out_size_.width, out_size_.height};
  NppiSize window_{call_.option, call_.option};
  NppiPoint anchor_{call_.option / 2, call_.option / 2};
};

template <class Sample>
int run_npp_cell(const CellCall& call, NppMemory& memory) {
  return call.in.channels == 3 ? NppCell<Sample, 3>(call, memory).run()
                               : NppCell<Sample, 1>(call, memory).run();
}

}  // namespace
}  // namespace cugrab::app::benchmarks
// NOLINTEND(modernize-avoid-c-arrays)

int cugrab_npp_cell(const cugrab::app::benchmarks::CellCall& call) {
  using namespace cugrab::app::benchmarks;
  static NppMemory memory;
  if (!memory.is_allocated()) return NPP_MEMORY_ALLOCATION_ERR;
  return call.in.sample_bytes == 1 ? run_npp_cell<Npp8u>(call, memory)
                                   : run_npp_cell<Npp16u>(call, memory);
}
