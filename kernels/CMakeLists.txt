# An operation's one source holds its code for both devices.
set(operations
  src/blur.cu
  src/colour.cu
  src/convert.cu
  src/copy.cu
  src/defects.cu
  src/demosaic.cu
  src/fill.cu
  src/flatfield.cu
  src/flip.cu
  src/gamma.cu
  src/gray.cu
  src/layout.cu
  src/map.cu
  src/resize.cu
  src/rgb.cu
  src/sobel.cu
  src/stats.cu
  src/threshold.cu
  src/to_tensor.cu
  src/undistort.cu
  src/unpack.cu)

add_library(cugrab_kernels_internal INTERFACE)
target_include_directories(cugrab_kernels_internal INTERFACE internal)

cugrab_library(kernels src/calibration.cpp src/expression_parser.cpp src/operation.cpp ${operations})
target_link_libraries(cugrab_kernels
  PUBLIC cugrab::cudamem
  PRIVATE cugrab_kernels_internal PkgConfig::Calibration)
if(CUGRAB_HAS_CUDA)
  target_link_libraries(cugrab_kernels PRIVATE CUDA::cudart_static)
else()
  set_source_files_properties(${operations} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -xc++)
endif()

# Floats are not contracted, so that the devices agree. A square root that need not set errno can be
# vectorized. Shared arithmetic takes the CPU's lambdas too.
target_compile_options(cugrab_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;-Xcompiler=-ffp-contract=off,-fno-math-errno>")
