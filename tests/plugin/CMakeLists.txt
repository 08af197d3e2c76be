set(test_prefix Plugin.)
if(NOT TARGET gstcugrab)
  cugrab_test_program(cugrab-plugin-tests absent_test.cpp)
  return()
endif()

pkg_check_modules(GstreamerCheck REQUIRED IMPORTED_TARGET gstreamer-check-1.0 gstreamer-video-1.0)
cugrab_test_program(cugrab-plugin-tests
  cuda_memory_test.cpp filter_test.cpp harness.cpp source_test.cpp tools_test.cpp)
target_link_libraries(cugrab-plugin-tests PRIVATE PkgConfig::GstreamerCheck)
cugrab_compile_together(cugrab-plugin-tests gtest/gtest.h)
add_dependencies(cugrab-plugin-tests gstcugrab)
