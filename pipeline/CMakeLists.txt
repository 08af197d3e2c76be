# NVRTC gets the operations' arithmetic as text, which is built into the library.
set(entries "")
foreach(root "${PROJECT_SOURCE_DIR}/kernels/internal" "${CMAKE_CURRENT_SOURCE_DIR}/src")
  file(GLOB names CONFIGURE_DEPENDS RELATIVE "${root}" "${root}/pixel/*" "${root}/fusion/device/*")
  foreach(name IN LISTS names)
    file(READ "${root}/${name}" text)
    string(APPEND entries "\n{\"${name}\", R\"header(${text})header\"},")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${root}/${name}")
  endforeach()
endforeach()
configure_file(src/fusion/headers.cpp.in headers.cpp @ONLY)

add_library(cugrab_pipeline_internal INTERFACE)
target_include_directories(cugrab_pipeline_internal INTERFACE internal)

cugrab_library(pipeline
  "${CMAKE_CURRENT_BINARY_DIR}/headers.cpp"
  src/batch/batch_queue.cpp
  src/batch/scheduler.cpp
  src/batch/slot.cpp
  src/beads/bead_list.cpp
  src/beads/drawing.cpp
  src/beads/finder.cpp
  src/beads/method_data.cpp
  src/beads/on_cpu.cpp
  src/beads/table.cpp
  src/beads/tracker.cpp
  src/cache.cpp
  src/detect/boxes.cpp
  src/detect/decoders.cpp
  src/detect/detection.cpp
  src/fusion/source.cpp
  src/graph.cpp
  src/model/model.cpp
  src/model/onnx_providers.cpp
  src/model/onnx_runtime.cpp
  src/model/onnx_session.cpp
  src/model/prediction.cpp
  src/model/runner.cpp
  src/pipeline.cpp
  src/plan/change.cpp
  src/plan/explain.cpp
  src/plan/flow.cpp
  src/plan/group.cpp
  src/plan/infer.cpp
  src/plan/plan.cpp
  src/plan/schedule.cpp
  src/results.cpp
  src/run/issue.cpp
  src/run/outputs.cpp
  src/run/stamp.cpp
  src/run/trace.cpp
  src/run/workspace.cpp
  src/text/read_graph.cpp
  src/text/stage_table.cpp
  src/text/stage_text.cpp
  src/text/syntax.cpp)
cugrab_cuda_sources(cugrab_pipeline
  src/beads/on_gpu.cu
  src/fusion/compiler.cpp
  src/fusion/fused_kernel.cpp
  src/fusion/tune.cpp
  src/run/driver.cpp
  src/run/replay.cpp)
target_include_directories(cugrab_pipeline PRIVATE src)
target_compile_definitions(cugrab_pipeline PRIVATE
  CUGRAB_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
target_link_libraries(cugrab_pipeline
  PUBLIC cugrab::kernels
  PRIVATE cugrab::imageio cugrab_imageio_internal cugrab_kernels_internal cugrab_pipeline_internal
          ${CMAKE_DL_LIBS})
