# A mock driver stands in for the kernel, so this program needs no video device.
set(test_prefix V4l2.)
cugrab_test_program(cugrab-v4l2-tests
  capture_test.cpp features_test.cpp mjpeg_test.cpp mock_driver.cpp mock_source_cases.cpp)
target_sources(cugrab-v4l2-tests PRIVATE "${PROJECT_SOURCE_DIR}/tests/support/allocation_counter.cpp")
target_link_libraries(cugrab-v4l2-tests PRIVATE cugrab_acquisition_parts cugrab_source_contract)
cugrab_compile_together(cugrab-v4l2-tests gtest/gtest.h)

# This program needs the kernel's vivid driver, so only scripts/check-v4l2 runs it.
add_executable(cugrab-vivid-tests vivid_test.cpp)
cugrab_configure(cugrab-vivid-tests)
target_compile_options(cugrab-vivid-tests PRIVATE -O0)
target_link_libraries(cugrab-vivid-tests PRIVATE cugrab_acquisition_parts cugrab_test_support)
add_dependencies(cugrab-vivid-tests cugrab_cli)
