# Declares one of the folders here. It can include its own headers and those of the folders after
# USES, and no others here. Only the LIBRARIES that it names are on its include path.
function(cugrab_source_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 own "" "" "USES;LIBRARIES")
  set(target cugrab_sources_${folder})
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${folder}/*.cpp)
  add_library(${target} OBJECT ${sources})
  cugrab_configure(${target})
  cugrab_compile_together(${target})
  cugrab_set_up_code(${target} aravis genicam gentl)
  target_include_directories(${target} PRIVATE internal ${own_USES})
  target_link_libraries(${target}
    PRIVATE cugrab_acquisition_internal cugrab_imageio_internal cugrab_video_internal fmt::fmt ${own_LIBRARIES})

  target_sources(cugrab_sources PRIVATE $<TARGET_OBJECTS:${target}>)
  target_include_directories(cugrab_sources PRIVATE ${folder})
  target_link_libraries(cugrab_sources PRIVATE ${own_LIBRARIES})
  target_include_directories(cugrab_sources_parts INTERFACE ${folder})
endfunction()

cugrab_library(sources
  src/camera_address.cpp src/file_info.cpp src/recording.cpp src/simulator_server.cpp
  src/camera_search.cpp src/list_cameras.cpp src/open_camera.cpp src/wait_for_camera.cpp)

# The tests and the benchmarks reach the private headers through this target.
add_library(cugrab_sources_parts INTERFACE)
target_link_libraries(cugrab_sources_parts INTERFACE cugrab_sources_internal PkgConfig::Aravis)

cugrab_source_folder(genicam LIBRARIES PkgConfig::Aravis PkgConfig::Pugixml)
cugrab_source_folder(gige USES genicam)
cugrab_source_folder(aravis USES genicam gige LIBRARIES PkgConfig::Aravis PkgConfig::Libusb)
cugrab_source_folder(gentl USES genicam gige LIBRARIES PkgConfig::Aravis)
cugrab_source_folder(v4l2 USES genicam)
cugrab_source_folder(push USES genicam)
cugrab_source_folder(file USES genicam push)
cugrab_source_folder(video USES file genicam push LIBRARIES PkgConfig::Gobject)
cugrab_source_folder(sim USES aravis file genicam gige)
