find_package(CLI11 REQUIRED)
pkg_check_modules(Http REQUIRED IMPORTED_TARGET libmicrohttpd)

# Everything but the argument parser, so that tests can reach the parts.
add_library(cugrab_commands STATIC
  src/bench.cpp
  src/bench/bead_scene.cpp
  src/bench/bead_suite.cpp
  src/bench/cameras_suite.cpp
  src/bench/cpu_suite.cpp
  src/bench/goals.cpp
  src/bench/measure.cpp
  src/bench/modules.cpp
  src/bench/outside.cpp
  src/bench/plain_tracker.cpp
  src/bench/record_suite.cpp
  src/bench/workloads.cpp
  src/camera_setup.cpp
  src/console.cpp
  src/crew.cpp
  src/doctor.cpp
  src/doctor/frameworks.cpp
  src/doctor/gpu.cpp
  src/doctor/jetson.cpp
  src/doctor/links.cpp
  src/doctor/machine.cpp
  src/feature_json.cpp
  src/features.cpp
  src/grab.cpp
  src/grab_report.cpp
  src/interrupt.cpp
  src/lane.cpp
  src/list.cpp
  src/output_name.cpp
  src/result_writer.cpp
  src/save_queue.cpp
  src/sink.cpp
  src/tape.cpp
  src/trace_file.cpp
  src/track.cpp
  src/view/gate.cpp
  src/view/http_server.cpp
  src/view/metrics.cpp
  src/view/preview.cpp
  src/view/site.cpp)
cugrab_configure(cugrab_commands)
cugrab_precompile(cugrab_commands nlohmann/json.hpp)
cugrab_cuda_sources(cugrab_commands
  src/bench/baseline_kernels.cu
  src/bench/kernel_suite.cpp
  src/bench/loop_suite.cpp
  src/bench/operation_suite.cpp
  src/bench/path_suite.cpp
  src/bench/pipeline_rig.cpp
  src/bench/pipeline_suite.cpp
  src/bench/raw_cuda.cpp
  src/bench/start_up_suite.cpp)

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
  ${page}/server.js ${page}/meters.js ${page}/picture.js ${page}/features.js ${page}/cameras.js)
configure_file(src/view/page.hpp.in generated/page.hpp @ONLY)

target_include_directories(cugrab_commands
  INTERFACE src
  PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_link_libraries(cugrab_commands
  PUBLIC cugrab::cugrab cugrab_internal fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE cugrab_imageio_internal cugrab_pipeline_internal PkgConfig::Aravis PkgConfig::Http
          Threads::Threads ${CMAKE_DL_LIBS})

add_executable(cugrab_cli src/command_line.cpp src/main.cpp)
cugrab_configure(cugrab_cli)
set_target_properties(cugrab_cli PROPERTIES OUTPUT_NAME cugrab)
target_compile_definitions(cugrab_cli PRIVATE CUGRAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(cugrab_cli PRIVATE cugrab_commands CLI11::CLI11)

function(cugrab_bench_module name)
  add_library(cugrab_bench_${name} MODULE src/bench/${name}_module.cpp)
  cugrab_configure(cugrab_bench_${name})
  set_target_properties(cugrab_bench_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cugrab")
  target_include_directories(cugrab_bench_${name} PRIVATE ../cudamem/include)
  target_link_libraries(cugrab_bench_${name} PRIVATE ${ARGN})
  add_dependencies(cugrab_cli cugrab_bench_${name})
endfunction()

if(TARGET cugrab_opencv)
  cugrab_bench_module(opencv cugrab_opencv)
endif()
if(CUGRAB_HAS_CUDA)
  find_path(CUGRAB_NPP_INCLUDE nppi_filtering_functions.h
    HINTS "${CUGRAB_CUDA_LIBRARIES}/include" ${CUDAToolkit_INCLUDE_DIRS})
  find_library(CUGRAB_NPP_LIBRARY nppif
    HINTS "${CUGRAB_CUDA_LIBRARIES}/lib" "${CUDAToolkit_LIBRARY_DIR}")
  if(CUGRAB_NPP_INCLUDE AND CUGRAB_NPP_LIBRARY)
    cugrab_bench_module(npp nppial nppidei nppif nppicc nppig nppist nppitc CUDA::cudart_static)
    get_filename_component(npp_folder "${CUGRAB_NPP_LIBRARY}" DIRECTORY)
    target_link_directories(cugrab_bench_npp PRIVATE "${npp_folder}")
    target_include_directories(cugrab_bench_npp SYSTEM PRIVATE "${CUGRAB_NPP_INCLUDE}")
  endif()
endif()

function(cugrab_example name source)
  add_executable(example-${name} examples/${source})
  cugrab_configure(example-${name})
  target_link_libraries(example-${name} PRIVATE cugrab::cugrab)
endfunction()

cugrab_example(edges edges.cpp)
cugrab_example(inference inference.cpp)
cugrab_example(pipeline pipeline.cpp)
if(CUGRAB_HAS_CUDA)
  cugrab_example(batches batches.cu)
  cugrab_example(own-pool own_pool.cu)
endif()
