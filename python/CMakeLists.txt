find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(cugrab_python NOMINSIZE NB_SUPPRESS_WARNINGS
  src/array.cpp
  src/beads.cpp
  src/camera.cpp
  src/exchange.cpp
  src/loan.cpp
  src/module.cpp
  src/pipeline.cpp
  src/recorder.cpp
  src/result_pool.cpp)
cugrab_configure(cugrab_python)
target_compile_definitions(cugrab_python PRIVATE CUGRAB_VERSION="${PROJECT_VERSION}")
target_link_libraries(cugrab_python
  PRIVATE cugrab::cugrab cugrab_internal cugrab_pipeline_internal fmt::fmt)
# Other modules in the process bring their own CUDA runtime.
target_link_options(cugrab_python PRIVATE LINKER:--exclude-libs,ALL)

# With links to the rest beside it, the build's python folder serves as a PYTHONPATH.
set(package "${CMAKE_CURRENT_BINARY_DIR}/cugrab")
set_target_properties(cugrab_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB names CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cugrab" cugrab/*.py*)
foreach(name IN LISTS names)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/cugrab/${name}" "${package}/${name}" SYMBOLIC)
endforeach()

install(TARGETS cugrab_python LIBRARY DESTINATION cugrab COMPONENT python EXCLUDE_FROM_ALL)
