#pragma once

#include "map_kernel.hpp"

namespace cugrab::detail {

template <class Map>
struct MapInMemory : PixelMap<Map::in_bits, Map::out_bits> {
  const Map* map;

  template <class In, class Out>
  CUGRAB_HOST_DEVICE void operator()(const In& in, int from, Out& out, int to) const {
    (*map)(in, from, out, to);
  }
};

/// Runs a `PixelMap` whose constants an earlier pass has left in the device's memory.
template <class Map>
struct StoredMapKernel {
  const Map* map;

  void run_on_cpu(const Planes& planes) const { MapKernel<Map>{*map}.run_on_cpu(planes); }

#ifdef __CUDACC__
  void run_on_gpu(const Job& job) const { MapKernel<MapInMemory<Map>>{{{}, map}}.run_on_gpu(job); }
#endif
};

}  // namespace cugrab::detail
