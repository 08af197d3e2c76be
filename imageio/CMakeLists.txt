add_library(cugrab_imageio_internal INTERFACE)
target_include_directories(cugrab_imageio_internal INTERFACE internal)

cugrab_library(imageio
  src/array_files.cpp
  src/image_file.cpp
  src/input_file.cpp
  src/output_file.cpp
  src/png_read.cpp
  src/png_write.cpp
  src/pnm.cpp)
target_link_libraries(cugrab_imageio
  PUBLIC cugrab::cudamem
  PRIVATE cugrab_imageio_internal PNG::PNG)
