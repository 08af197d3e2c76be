cugrab_library(base
  src/cache.cpp
  src/input_file.cpp
  src/log.cpp
  src/output_file.cpp
  src/passwords.cpp
  src/process_mark.cpp
  src/shared_library.cpp
  src/stage_text.cpp
  src/text.cpp
  src/thread_group.cpp)
target_include_directories(cugrab_base SYSTEM PRIVATE ${XxHash_INCLUDE_DIRS})
target_link_libraries(cugrab_base PRIVATE ${CMAKE_DL_LIBS})

configure_file(src/version.hpp.in include/cugrab/version.hpp @ONLY)
target_include_directories(cugrab_base PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/include")
