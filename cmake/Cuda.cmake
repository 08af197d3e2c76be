# Enables CUDA if nvcc can be found, and sets CUGRAB_HAS_CUDA.

set(CUGRAB_HAS_CUDA OFF)
if(NOT CUGRAB_CUDA)
  message(STATUS "cugrab: CUGRAB_CUDA is off; building with the CPU device alone")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  # JetPack and NVIDIA's packages install nvcc without putting it on the PATH.
  find_program(CUGRAB_NVCC NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
  if(NOT CUGRAB_NVCC)
    message(NOTICE "cugrab: nvcc was not found; building with the CPU device alone")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER "${CUGRAB_NVCC}")
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE supported)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
    set(wanted 72 87 110) # Xavier, Orin, Thor
  else()
    set(wanted 75 80 90) # Later GPUs compile the newest one's PTX when the program starts.
  endif()
  set(architectures "")
  foreach(architecture IN LISTS wanted)
    if(supported MATCHES "sm_${architecture}\n")
      list(APPEND architectures ${architecture})
    endif()
  endforeach()
  list(JOIN architectures "-real;" architectures)
  set(CMAKE_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "GPU architectures" FORCE)
endif()

enable_language(CUDA)
find_package(CUDAToolkit 11.4 REQUIRED)
set(CUGRAB_HAS_CUDA ON)
message(STATUS "cugrab: CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
