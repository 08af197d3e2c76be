# The tests use the rendered beads too.
add_library(cugrab_bead_scenes STATIC bead_scene.cpp plain_tracker.cpp)
cugrab_configure(cugrab_bead_scenes)
target_include_directories(cugrab_bead_scenes INTERFACE .)
target_link_libraries(cugrab_bead_scenes PUBLIC cugrab::cugrab cugrab_internal)

# This is the program that 'cugrab bench' starts.
add_executable(cugrab-bench
  batches_suite.cpp
  bead_suite.cpp
  cameras_suite.cpp
  cell_report.cpp
  cells.cpp
  cpu_grid_suite.cpp
  cpu_suite.cpp
  gentl_suite.cpp
  goals.cpp
  main.cpp
  measure.cpp
  modules.cpp
  outside.cpp
  paced_camera.cpp
  plugin_suite.cpp
  record_suite.cpp
  rtsp_suite.cpp
  scenes.cpp
  stage_files.cpp
  video_suite.cpp
  wire_suite.cpp
  workloads.cpp)
cugrab_configure(cugrab-bench)
cugrab_compile_together(cugrab-bench nlohmann/json.hpp)
cugrab_cuda_sources(cugrab-bench
  baseline_kernels.cu
  grid_suite.cpp
  inspection_suite.cpp
  kernel_suite.cpp
  loop_suite.cpp
  operation_suite.cpp
  path_suite.cpp
  pipeline_contenders.cpp
  pipeline_rig.cpp
  pipeline_suite.cpp
  planned_stage.cpp
  raw_cuda.cpp
  result_digest.cpp
  start_up_suite.cpp)
target_link_libraries(cugrab-bench
  PRIVATE cugrab_sources_parts cugrab_bead_scenes cugrab_commands)
add_dependencies(cugrab-bench cugrab_cli)
if(TARGET gstcugrab)
  add_dependencies(cugrab-bench gstcugrab)
endif()

function(cugrab_bench_module name)
  add_library(cugrab_bench_${name} MODULE ${name}_cells.cpp ${name}_module.cpp)
  cugrab_configure(cugrab_bench_${name})
  set_target_properties(cugrab_bench_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/cugrab")
  target_include_directories(cugrab_bench_${name} PRIVATE ../base/include ../cudamem/include)
  target_link_libraries(cugrab_bench_${name} PRIVATE ${ARGN})
  add_dependencies(cugrab-bench cugrab_bench_${name})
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
    cugrab_bench_module(npp
      nppial nppidei nppif nppicc nppig nppim nppist nppitc CUDA::cudart_static)
    get_filename_component(npp_folder "${CUGRAB_NPP_LIBRARY}" DIRECTORY)
    target_link_directories(cugrab_bench_npp PRIVATE "${npp_folder}")
    target_include_directories(cugrab_bench_npp SYSTEM PRIVATE "${CUGRAB_NPP_INCLUDE}")
  endif()
endif()
