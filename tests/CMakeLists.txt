find_package(GTest REQUIRED)
include(GoogleTest)
if(NOT TARGET cugrab_opencv)
  message(FATAL_ERROR "The tests compare with OpenCV's core and imgproc, which were not found. "
                      "Run scripts/test, which installs them, or set CUGRAB_TESTS=OFF.")
endif()

add_library(cugrab_test_support STATIC
  support/files.cpp
  support/guarded_memory.cpp
  support/images.cpp
  support/main.cpp
  support/network.cpp
  support/process.cpp
  support/sabotage.cpp
  support/strict_backend.cpp
  support/targets.cpp)
cugrab_configure(cugrab_test_support)
cugrab_cuda_sources(cugrab_test_support support/gpu_kernels.cu)
target_include_directories(cugrab_test_support INTERFACE .)
target_link_libraries(cugrab_test_support
  PUBLIC cugrab::cugrab cugrab_internal cugrab_opencv GTest::GTest)

function(cugrab_test_program name)
  add_executable(${name} ${ARGN})
  cugrab_configure(${name})
  target_link_libraries(${name} PRIVATE cugrab_test_support)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 180)
endfunction()

cugrab_test_program(cugrab-tests
  acquisition/acquisition_test.cpp
  acquisition/file_test.cpp
  acquisition/gige_test.cpp
  acquisition/jetson_rules_test.cpp
  acquisition/lifetime_test.cpp
  acquisition/pool_test.cpp
  acquisition/simulator_test.cpp
  apps/bad_input_test.cpp
  apps/grab_test.cpp
  apps/parts_test.cpp
  apps/programs_test.cpp
  cudamem/device_test.cpp
  cudamem/image_test.cpp
  imageio/read_test.cpp
  imageio/write_test.cpp
  kernels/copy_test.cpp
  kernels/gray_test.cpp
  kernels/sobel_test.cpp)
cugrab_cuda_sources(cugrab-tests cudamem/cuda_interop_test.cpp)
target_include_directories(cugrab-tests PRIVATE ../acquisition/src)
target_link_libraries(cugrab-tests PRIVATE cugrab_commands PkgConfig::Aravis PNG::PNG)
add_dependencies(cugrab-tests cugrab_cli example-edges)

cugrab_test_program(cugrab-allocation-tests acquisition/allocation_test.cpp)
