# The plugin sees only cugrab's public headers. It holds its own copy of the library, so it works
# wherever it is put, and nothing else of cugrab's links GStreamer.
pkg_check_modules(GstreamerPlugin REQUIRED IMPORTED_TARGET gstreamer-base-1.0 gstreamer-video-1.0)

add_library(gstcugrab MODULE
  buffer_wrapper.cpp
  camera_caps.cpp
  caps.cpp
  capture.cpp
  cuda_memory.cpp
  device_provider.cpp
  element.cpp
  filter.cpp
  filter_element.cpp
  mapped_allocator.cpp
  own_types.cpp
  plugin.cpp
  processing.cpp
  source_element.cpp)
cugrab_configure(gstcugrab)
cugrab_compile_together(gstcugrab)
set_target_properties(gstcugrab PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/gstreamer-1.0"
  CXX_VISIBILITY_PRESET hidden)
target_compile_definitions(gstcugrab PRIVATE
  CUGRAB_PLUGIN_VERSION="${PROJECT_VERSION}" G_DISABLE_CAST_CHECKS)
target_link_libraries(gstcugrab PRIVATE cugrab::cugrab PkgConfig::GstreamerPlugin ${CMAKE_DL_LIBS})
target_link_options(gstcugrab PRIVATE
  LINKER:--exclude-libs,ALL LINKER:--wrap=g_type_register_static_simple)  # See own_types.cpp.
