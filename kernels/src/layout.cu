#include "sample_kernel.hpp"

namespace cugrab::detail {
namespace {

template <class Number>
struct ChangeLayout {
  bool to_planes;

  static CUGRAB_HOST_DEVICE int columns(const Planes& planes) { return 3 * planes.out.width; }

  CUGRAB_HOST_DEVICE void sample(const Planes& planes, int column, int y) const {
    const int plane_row = column % 3 * planes.out.height + y;
    if (to_planes) {
      store_sample(planes.out.row(plane_row), column / 3,
                   load_sample<Number>(planes.in.row(y), column));
    } else {
      store_sample(planes.out.row(y), column,
                   load_sample<Number>(planes.in.row(plane_row), column / 3));
    }
  }
};

}  // namespace

Prepared prepare_layout_change(const TensorSpec& in) {
  const bool to_planes = in.layout == TensorLayout::nhwc;
  return in.type == TensorType::f32
             ? prepare(SampleKernel<ChangeLayout<std::uint32_t>>{{to_planes}})
             : prepare(SampleKernel<ChangeLayout<std::uint16_t>>{{to_planes}});
}

}  // namespace cugrab::detail
