# An operation's one source holds its code for both devices.
file(GLOB operations CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" src/*.cu)
file(GLOB host_code CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" src/*.cpp)
cugrab_library(kernels ${host_code} ${operations})

# cugrab.hpp gets every operation's header through this generated header.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/include"
  include/cugrab/*.hpp)
list(JOIN headers "\"\n#include \"" includes)
file(CONFIGURE OUTPUT include/cugrab/detail/all_operations.hpp
  CONTENT "#pragma once\n\n#include \"@includes@\"\n" @ONLY)
target_include_directories(cugrab_kernels PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/include")

# No floating-point exception is ever read, so the compiler may vectorize loops that saturate.
target_compile_options(cugrab_kernels PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-fno-trapping-math>
  $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-trapping-math>)

target_link_libraries(cugrab_kernels
  PRIVATE PkgConfig::Pugixml PkgConfig::Yaml nlohmann_json::nlohmann_json)
if(CUGRAB_HAS_CUDA)
  target_link_libraries(cugrab_kernels PRIVATE CUDA::cudart_static)
else()
  set_source_files_properties(${operations} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -xc++)
endif()

# Multiplications and additions are not fused, so that the CPU and the GPU give the same bits.
# Some kernels read samples as subnormal floats, which must therefore not be flushed to zero.
# Without errno, the compiler can vectorize square roots. Relaxed constexpr lets the arithmetic that
# both devices share take the CPU's lambdas too.
target_compile_options(cugrab_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--ftz=false;--expt-relaxed-constexpr;-Xcompiler=-ffp-contract=off,-fno-math-errno>")
