#include "modules.hpp"

#include <filesystem>

#include "cugrab/internal/shared_library.hpp"

namespace cugrab::app::benchmarks {
namespace {

template <class Function>
Function* load(const char* file, const char* symbol) {
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const std::filesystem::path module = program.parent_path() / "../lib/cugrab" / file;
  return detail::SharedLibrary::open({module}).find<Function>(symbol);
}

}  // namespace

decltype(&cugrab_opencv_sobel) load_opencv_sobel() {
  return load<decltype(cugrab_opencv_sobel)>("libcugrab_bench_opencv.so", "cugrab_opencv_sobel");
}

decltype(&cugrab_npp_sobel) load_npp_sobel() {
  return load<decltype(cugrab_npp_sobel)>("libcugrab_bench_npp.so", "cugrab_npp_sobel");
}

decltype(&cugrab_npp_call) load_npp_call() {
  return load<decltype(cugrab_npp_call)>("libcugrab_bench_npp.so", "cugrab_npp_call");
}

decltype(&cugrab_npp_tensor) load_npp_tensor() {
  return load<decltype(cugrab_npp_tensor)>("libcugrab_bench_npp.so", "cugrab_npp_tensor");
}

decltype(&cugrab_npp_cell) load_npp_cell() {
  return load<decltype(cugrab_npp_cell)>("libcugrab_bench_npp.so", "cugrab_npp_cell");
}

decltype(&cugrab_opencv_cell) load_opencv_cell() {
  return load<decltype(cugrab_opencv_cell)>("libcugrab_bench_opencv.so", "cugrab_opencv_cell");
}

}  // namespace cugrab::app::benchmarks
