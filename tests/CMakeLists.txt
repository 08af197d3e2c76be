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
cugrab_cuda_sources(cugrab_test_support support/gpu_kernels.cu)
target_include_directories(cugrab_test_support INTERFACE .)
target_link_libraries(cugrab_test_support
  PUBLIC cugrab::cugrab cugrab_internal cugrab_opencv GTest::GTest)

add_library(cugrab_acquisition_parts INTERFACE)
target_include_directories(cugrab_acquisition_parts INTERFACE ../acquisition/src)
target_link_libraries(cugrab_acquisition_parts
  INTERFACE cugrab::acquisition cugrab_imageio_internal PkgConfig::Aravis)

add_library(cugrab_pipeline_parts INTERFACE)
target_include_directories(cugrab_pipeline_parts INTERFACE ../pipeline/src)
target_link_libraries(cugrab_pipeline_parts INTERFACE cugrab::pipeline cugrab_kernels_internal cugrab_pipeline_internal)

function(cugrab_test_program name)
  add_executable(${name} ${ARGN})
  cugrab_configure(${name})
  target_compile_options(${name} PRIVATE -O0)  # Optimizing tests takes longer than running them.
  target_link_libraries(${name} PRIVATE cugrab_test_support)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 180)
endfunction()

cugrab_test_program(cugrab-tests
  acquisition/accounting_test.cpp
  acquisition/acquisition_test.cpp
  acquisition/feature_test.cpp
  acquisition/file_test.cpp
  acquisition/format_test.cpp
  acquisition/gige_test.cpp
  acquisition/jetson_rules_test.cpp
  acquisition/lifetime_test.cpp
  acquisition/link_budget_test.cpp
  acquisition/matcher_test.cpp
  acquisition/payload_test.cpp
  acquisition/pfs_test.cpp
  acquisition/pool_test.cpp
  acquisition/recording_test.cpp
  acquisition/recovery_test.cpp
  acquisition/settings_test.cpp
  acquisition/simulator_test.cpp
  pipeline/batch_test.cpp
  support/thread_sanitizer.cpp)
target_link_libraries(cugrab-tests PRIVATE cugrab_acquisition_parts)
cugrab_precompile(cugrab-tests gtest/gtest.h nlohmann/json.hpp opencv2/core.hpp)
if(CUGRAB_SANITIZE STREQUAL "thread")
  return()  # scripts/check-threads runs only those.
endif()

target_sources(cugrab-tests PRIVATE
  apps/bad_input_test.cpp
  apps/doctor_test.cpp
  apps/features_test.cpp
  apps/field_test.cpp
  apps/grab_test.cpp
  apps/inference_test.cpp
  apps/parts_test.cpp
  apps/pipeline_test.cpp
  apps/programs_test.cpp
  apps/record_test.cpp
  apps/stages_test.cpp
  apps/track_test.cpp
  cudamem/device_test.cpp
  cudamem/image_test.cpp
  cudamem/transfer_test.cpp
  imageio/jpeg_test.cpp
  imageio/read_test.cpp
  imageio/tiff_test.cpp
  imageio/write_test.cpp
  kernels/calibration_test.cpp
  kernels/copy_test.cpp
  kernels/demosaic_test.cpp
  kernels/geometry_test.cpp
  kernels/gray_test.cpp
  kernels/map_test.cpp
  kernels/operation_test.cpp
  kernels/sobel_test.cpp
  kernels/unpack_test.cpp
  kernels/values_test.cpp
  pipeline/bead_files_test.cpp
  pipeline/bead_test.cpp
  pipeline/cache_test.cpp
  pipeline/decoder_test.cpp
  pipeline/detect_test.cpp
  pipeline/model_test.cpp
  pipeline/plan_test.cpp
  pipeline/property_test.cpp
  pipeline/random_pipeline.cpp
  pipeline/run_test.cpp
  pipeline/text_test.cpp)
cugrab_cuda_sources(cugrab-tests cudamem/cuda_interop_test.cpp pipeline/compile_test.cpp)
target_link_libraries(cugrab-tests
  PRIVATE cugrab_commands cugrab_pipeline_parts PkgConfig::Codecs PNG::PNG "${CUGRAB_OPENCV_CALIB3D}")
add_dependencies(cugrab-tests cugrab_cli example-edges example-inference example-pipeline)

cugrab_test_program(cugrab-allocation-tests acquisition/allocation_test.cpp)

# It defines libusb's functions, and exports them so that Aravis calls them too.
cugrab_test_program(cugrab-usb-tests usb/usb_camera.cpp usb/usb_port.cpp usb/usb_test.cpp)
set_target_properties(cugrab-usb-tests PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(cugrab-usb-tests PRIVATE cugrab_acquisition_parts PkgConfig::Libusb)

if(CUGRAB_PYTHON)
  add_test(NAME Python WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
            "PATH=${PROJECT_BINARY_DIR}/bin:$ENV{PATH}"
            "${Python_EXECUTABLE}" -m pytest)
  set_tests_properties(Python PROPERTIES TIMEOUT 600)
endif()

add_executable(cugrab-soak EXCLUDE_FROM_ALL soak/soak.cpp)
cugrab_configure(cugrab-soak)
target_link_libraries(cugrab-soak PRIVATE cugrab_test_support fmt::fmt)
add_dependencies(cugrab-soak cugrab_cli)

# scripts/fuzz links these with libFuzzer. Here they are only kept compiling.
add_library(cugrab_fuzz_targets OBJECT
  fuzz/expression_fuzzer.cpp fuzz/index_fuzzer.cpp fuzz/pfs_fuzzer.cpp fuzz/pipeline_fuzzer.cpp)
cugrab_configure(cugrab_fuzz_targets)
target_link_libraries(cugrab_fuzz_targets
  PRIVATE cugrab_acquisition_parts cugrab_internal cugrab_pipeline_parts)
