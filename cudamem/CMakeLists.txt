# Headers that cugrab's folders and tests share, and that users never see.
add_library(cugrab_internal INTERFACE)
target_include_directories(cugrab_internal INTERFACE internal)

cugrab_library(cudamem
  src/buffer.cpp
  src/buffer_state.cpp
  src/cpu_backend.cpp
  src/device.cpp
  src/event.cpp
  src/image.cpp
  src/image_view.cpp
  src/lease.cpp
  src/limits.cpp
  src/memory.cpp
  src/operand.cpp
  src/pages.cpp
  src/pixel_format.cpp
  src/scratch.cpp
  src/stream.cpp
  src/tensor.cpp
  src/text.cpp
  src/transfer.cpp)
cugrab_cuda_sources(cugrab_cudamem
  src/cuda_backend.cpp
  src/cuda_call.cpp
  src/cuda_memory.cpp
  src/upload_kernel.cu)
target_link_libraries(cugrab_cudamem PRIVATE ${CMAKE_DL_LIBS})
if(NOT CUGRAB_HAS_CUDA)
  target_sources(cugrab_cudamem PRIVATE src/no_cuda_backend.cpp)
endif()
