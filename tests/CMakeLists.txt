find_package(GTest REQUIRED)
include(GoogleTest)
find_library(CUGRAB_OPENCV_CALIB3D opencv_calib3d)
if(NOT TARGET cugrab_opencv OR NOT CUGRAB_OPENCV_CALIB3D)
  message(FATAL_ERROR "The tests compare with OpenCV's imgproc and calib3d, which were not found. "
                      "Run scripts/test, which installs them, or set CUGRAB_TESTS=OFF.")
endif()

file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/fixtures" "${PROJECT_BINARY_DIR}/fixtures" SYMBOLIC)

add_library(cugrab_test_support STATIC
  support/files.cpp
  support/guarded_memory.cpp
  support/images.cpp
  support/main.cpp
  support/network.cpp
  support/process.cpp
  support/sabotage.cpp
  support/strict_backend.cpp
  support/targets.cpp
  support/tiny_model.cpp)
cugrab_configure(cugrab_test_support)
cugrab_compile_together(cugrab_test_support gtest/gtest.h)
cugrab_cuda_sources(cugrab_test_support support/gpu_kernels.cu)
target_include_directories(cugrab_test_support INTERFACE .)
target_link_libraries(cugrab_test_support
  PUBLIC cugrab::cugrab cugrab_internal cugrab_opencv GTest::GTest)

# The tests and the command that they start both need this hook.
add_library(cugrab_leak_sanitizer OBJECT support/leak_sanitizer.cpp)
cugrab_configure(cugrab_leak_sanitizer)
if(CUGRAB_SANITIZE MATCHES address)
  target_sources(cugrab_test_support INTERFACE $<TARGET_OBJECTS:cugrab_leak_sanitizer>)
  target_sources(cugrab_cli PRIVATE $<TARGET_OBJECTS:cugrab_leak_sanitizer>)
endif()

add_library(cugrab_acquisition_parts INTERFACE)
target_include_directories(cugrab_acquisition_parts INTERFACE ../acquisition/src)
target_link_libraries(cugrab_acquisition_parts INTERFACE cugrab_sources_parts)

add_library(cugrab_pipeline_parts INTERFACE)
target_include_directories(cugrab_pipeline_parts INTERFACE ../inference/src ../pipeline/src)
target_link_libraries(cugrab_pipeline_parts INTERFACE cugrab_internal)

# Sets a variable to the sources that match the patterns, without those that are built apart.
function(cugrab_find_tests variable)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${ARGN})
  list(FILTER sources EXCLUDE REGEX "/(allocation|compile|contract|cuda_interop)_test.cpp$")
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

function(cugrab_test_program name)
  add_executable(${name} ${ARGN})
  cugrab_configure(${name})
  target_compile_options(${name} PRIVATE -O0)  # Optimizing tests takes longer than running them.
  target_link_libraries(${name} PRIVATE cugrab_test_support)
  gtest_discover_tests(${name} TEST_PREFIX "${test_prefix}"
    DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 180)
endfunction()

# Each program that links these tests supplies the sources to run them on.
add_library(cugrab_source_contract OBJECT sources/contract_test.cpp)
cugrab_configure(cugrab_source_contract)
target_compile_options(cugrab_source_contract PRIVATE -O0)
target_link_libraries(cugrab_source_contract PRIVATE cugrab_test_support)

cugrab_find_tests(threaded acquisition/*.cpp pipeline/run_test.cpp runner/*.cpp sources/*.cpp
  tracking/batch_test.cpp)
cugrab_test_program(cugrab-tests ${threaded} support/thread_sanitizer.cpp)
target_link_libraries(cugrab-tests
  PRIVATE cugrab_acquisition_parts cugrab_pipeline_parts cugrab_source_contract fmt::fmt)
cugrab_compile_together(cugrab-tests gtest/gtest.h nlohmann/json.hpp opencv2/core.hpp)
add_subdirectory(gentl)
if(CUGRAB_SANITIZE STREQUAL "thread")
  return()  # scripts/check-threads runs only those.
endif()

cugrab_find_tests(others apps/*.cpp base/*.cpp cudamem/*.cpp imageio/*.cpp inference/*.cpp kernels/*.cpp
  pipeline/*.cpp tracking/*.cpp)
list(REMOVE_ITEM others ${threaded})
target_sources(cugrab-tests PRIVATE ${others})
cugrab_cuda_sources(cugrab-tests cudamem/cuda_interop_test.cpp pipeline/compile_test.cpp)
target_link_libraries(cugrab-tests
  PRIVATE cugrab_bead_scenes cugrab_commands PkgConfig::Codecs PNG::PNG
          "${CUGRAB_OPENCV_CALIB3D}")
add_dependencies(cugrab-tests
  cugrab-bench example-edges example-inference example-pipeline example-runner)

cugrab_test_program(cugrab-allocation-tests
  acquisition/allocation_test.cpp runner/allocation_test.cpp support/allocation_counter.cpp)

# It defines libusb's functions, and exports them so that Aravis calls them too.
set(test_prefix Usb3.)
cugrab_test_program(cugrab-usb-tests
  usb/usb_camera.cpp usb/usb_port.cpp usb/usb_source_cases.cpp usb/usb_test.cpp)
set_target_properties(cugrab-usb-tests PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(cugrab-usb-tests
  PRIVATE cugrab_acquisition_parts cugrab_source_contract PkgConfig::Libusb)

if(CUGRAB_PYTHON)
  # Each file is a test of its own, so that several can run side by side.
  file(GLOB python_tests CONFIGURE_DEPENDS python/test_*.py)
  foreach(file IN LISTS python_tests)
    get_filename_component(name "${file}" NAME_WE)
    add_test(NAME Python.${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
      COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
              "PATH=${PROJECT_BINARY_DIR}/bin:$ENV{PATH}"
              "${Python_EXECUTABLE}" -m pytest "${file}")
    set_tests_properties(Python.${name} PROPERTIES TIMEOUT 600)
  endforeach()
endif()

add_subdirectory(plugin)
add_subdirectory(released)
add_subdirectory(v4l2)

add_executable(cugrab-soak EXCLUDE_FROM_ALL soak/soak.cpp)
cugrab_configure(cugrab-soak)
target_link_libraries(cugrab-soak PRIVATE cugrab_test_support fmt::fmt)
add_dependencies(cugrab-soak cugrab_cli)

# scripts/fuzz links these with libFuzzer. Here they are only kept compiling.
add_library(cugrab_fuzz_targets OBJECT
  fuzz/calibration_fuzzer.cpp fuzz/expression_fuzzer.cpp fuzz/index_fuzzer.cpp fuzz/npy_fuzzer.cpp
  fuzz/packet_fuzzer.cpp fuzz/pfs_fuzzer.cpp fuzz/pipeline_fuzzer.cpp)
cugrab_configure(cugrab_fuzz_targets)
target_include_directories(cugrab_fuzz_targets PRIVATE ../imageio/src ../kernels/src)
target_link_libraries(cugrab_fuzz_targets
  PRIVATE cugrab_acquisition_parts cugrab_internal cugrab_pipeline_parts)
