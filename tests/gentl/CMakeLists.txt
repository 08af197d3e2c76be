# This is a GenTL producer whose faults and quirks the tests choose.
add_library(cugrab_scripted_producer MODULE scripted_device.cpp scripted_frame.cpp scripted_producer.cpp)
cugrab_configure(cugrab_scripted_producer)
target_compile_options(cugrab_scripted_producer PRIVATE -O0)
target_include_directories(cugrab_scripted_producer PRIVATE ../../base/internal)
target_link_libraries(cugrab_scripted_producer PRIVATE Threads::Threads)
set_target_properties(cugrab_scripted_producer PROPERTIES
  PREFIX "" OUTPUT_NAME scripted SUFFIX .cti
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/producers")

set(test_prefix Gentl.)
cugrab_test_program(cugrab-gentl-tests
  emva_test.cpp opening_test.cpp payload_test.cpp producers.cpp streaming_test.cpp
  ../support/allocation_counter.cpp ../support/thread_sanitizer.cpp)
cugrab_compile_together(cugrab-gentl-tests gtest/gtest.h opencv2/core.hpp)
target_link_libraries(cugrab-gentl-tests PRIVATE cugrab_acquisition_parts cugrab_source_contract)
add_dependencies(cugrab-gentl-tests cugrab_scripted_producer cugrab_cli)
