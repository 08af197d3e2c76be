cugrab_library(imageio
  src/array_files.cpp
  src/bmp.cpp
  src/gpu_jpeg.cpp
  src/image_file.cpp
  src/jpeg.cpp
  src/mjpeg_decoder.cpp
  src/npy_layout.cpp
  src/npy_read.cpp
  src/png_read.cpp
  src/png_write.cpp
  src/pnm.cpp
  src/stack_writer.cpp
  src/tiff_directory.cpp
  src/tiff_read.cpp
  src/tiff_write.cpp
  src/turbo_jpeg.cpp)
target_link_libraries(cugrab_imageio PRIVATE PNG::PNG PkgConfig::Codecs PkgConfig::Yaml)

# Only nvJPEG's header is needed here. The library is loaded at run time, if it is there.
if(CUGRAB_HAS_CUDA)
  find_path(CUGRAB_NVJPEG_INCLUDE nvjpeg.h
    HINTS "${CUGRAB_CUDA_LIBRARIES}/include" ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
endif()
if(CUGRAB_HAS_CUDA AND CUGRAB_NVJPEG_INCLUDE)
  target_include_directories(cugrab_imageio SYSTEM PRIVATE "${CUGRAB_NVJPEG_INCLUDE}")
  target_link_libraries(cugrab_imageio PRIVATE CUDA::cudart_static)
  target_compile_definitions(cugrab_imageio PRIVATE CUGRAB_HAS_NVJPEG=1)
endif()
