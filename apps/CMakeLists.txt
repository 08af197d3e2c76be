find_package(CLI11 REQUIRED)
find_package(toml11 REQUIRED)
pkg_check_modules(Http REQUIRED IMPORTED_TARGET libmicrohttpd)

# This library holds everything but the argument parser, so that tests can reach the parts.
add_library(cugrab_commands STATIC
  src/action_triggers.cpp
  src/bench.cpp
  src/calibrate.cpp
  src/camera_pipelines.cpp
  src/camera_run.cpp
  src/camera_setup.cpp
  src/camera_wait.cpp
  src/console.cpp
  src/doctor.cpp
  src/doctor/frameworks.cpp
  src/doctor/gpu.cpp
  src/doctor/gstreamer.cpp
  src/doctor/jetson.cpp
  src/doctor/links.cpp
  src/doctor/machine.cpp
  src/event_log.cpp
  src/exit_status.cpp
  src/feature_json.cpp
  src/features.cpp
  src/file_plan.cpp
  src/grab.cpp
  src/grab_report.cpp
  src/info.cpp
  src/interrupt.cpp
  src/list.cpp
  src/network.cpp
  src/output_files.cpp
  src/progress.cpp
  src/run_watch.cpp
  src/software_triggers.cpp
  src/track.cpp
  src/track/bead_follower.cpp
  src/track/trace_file.cpp
  src/track/trackable_frames.cpp
  src/view/access_policy.cpp
  src/view/camera_controls.cpp
  src/view/frame_layout.cpp
  src/view/http_server.cpp
  src/view/metrics.cpp
  src/view/picture_routes.cpp
  src/view/routes.cpp)
cugrab_configure(cugrab_commands)
cugrab_compile_together(cugrab_commands nlohmann/json.hpp)
cugrab_set_up_code(cugrab_commands src/doctor src/view)

# Sets a variable to the files' text, for the program to carry.
function(cugrab_read variable)
  set(all "")
  foreach(path IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
    file(READ "${path}" text)
    string(APPEND all "${text}")
  endforeach()
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

cugrab_read(udev_rule ../packaging/70-cugrab.rules)
configure_file(src/doctor/udev_rule.hpp.in generated/udev_rule.hpp @ONLY)
set(page src/view/page)
cugrab_read(page_html ${page}/page.html)
cugrab_read(page_css ${page}/page.css)
cugrab_read(page_js
  ${page}/server.js ${page}/meters.js ${page}/overlays.js ${page}/picture.js ${page}/regions.js
  ${page}/gestures.js ${page}/features.js ${page}/tiles.js ${page}/cameras.js)
configure_file(src/view/page.hpp.in generated/page.hpp @ONLY)

target_include_directories(cugrab_commands
  INTERFACE src
  PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_link_libraries(cugrab_commands
  PUBLIC cugrab::cugrab cugrab_internal fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::Aravis PkgConfig::Http Threads::Threads)
if(CUGRAB_HAS_CUDA)
  target_link_libraries(cugrab_commands PRIVATE CUDA::cudart_static) # doctor asks it about the GPUs.
endif()

# The TOML parser is slow to compile, so it is kept apart from the options, which change more often.
add_library(cugrab_config_file STATIC src/options/config_file.cpp)
cugrab_configure(cugrab_config_file)
target_link_libraries(cugrab_config_file PRIVATE cugrab::cugrab cugrab_internal fmt::fmt toml11::toml11)
target_compile_options(cugrab_config_file PRIVATE -O0)

add_executable(cugrab_cli
  src/main.cpp
  src/options/camera_options.cpp
  src/options/frame_commands.cpp
  src/options/processing_options.cpp
  src/options/service_options.cpp
  src/options/setup_commands.cpp
  src/options/stage_help.cpp)
cugrab_configure(cugrab_cli)
set_target_properties(cugrab_cli PROPERTIES OUTPUT_NAME cugrab)
target_link_libraries(cugrab_cli PRIVATE cugrab_commands cugrab_config_file CLI11::CLI11)
cugrab_compile_together(cugrab_cli CLI/CLI.hpp)
target_compile_options(cugrab_cli PRIVATE -O0) # Optimizing the parser takes longer than it saves.

function(cugrab_example name source)
  add_executable(example-${name} examples/${source})
  cugrab_configure(example-${name})
  target_link_libraries(example-${name} PRIVATE cugrab::cugrab)
endfunction()

cugrab_example(edges edges.cpp)
cugrab_example(inference inference.cpp)
cugrab_example(pipeline pipeline.cpp)
cugrab_example(runner runner.cpp)
if(CUGRAB_HAS_CUDA)
  cugrab_example(batches batches.cu)
  cugrab_example(own-pool own_pool.cu)
endif()
