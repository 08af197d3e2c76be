find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" src/*.cpp)
nanobind_add_module(cugrab_python NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
cugrab_configure(cugrab_python)
cugrab_compile_together(cugrab_python nanobind/nanobind.h)
target_link_libraries(cugrab_python PRIVATE cugrab_internal cugrab_sources_parts fmt::fmt)
# Other modules in the process bring their own CUDA runtime.
target_link_options(cugrab_python PRIVATE LINKER:--exclude-libs,ALL)

# The module gets links to the Python files beside it, so that the build's python folder serves as a
# PYTHONPATH.
set(package "${CMAKE_CURRENT_BINARY_DIR}/cugrab")
set_target_properties(cugrab_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB names CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cugrab" cugrab/*.py*)
foreach(name IN LISTS names)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/cugrab/${name}" "${package}/${name}" SYMBOLIC)
endforeach()

# The stub is also committed, so that mypy needs no build. The target `generate` updates that copy
# and the other generated files, and a test fails while any of them is stale.
if(CUGRAB_TESTS AND NOT CUGRAB_SANITIZE)
  nanobind_add_stub(cugrab_python_stub
    MODULE cugrab._core
    OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/_core.pyi"
    PYTHON_PATH "${CMAKE_CURRENT_BINARY_DIR}"
    PATTERN_FILE "${CMAKE_CURRENT_SOURCE_DIR}/tools/stub_patterns.txt"
    DEPENDS cugrab_python "${CMAKE_CURRENT_SOURCE_DIR}/tools/stub_patterns.txt")
  add_custom_target(generate
    COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}"
            "${Python_EXECUTABLE}" "${CMAKE_CURRENT_SOURCE_DIR}/tools/generate.py")
  add_dependencies(generate cugrab_python_stub)
endif()

install(TARGETS cugrab_python LIBRARY DESTINATION cugrab COMPONENT python EXCLUDE_FROM_ALL)

# The package carries the command, which its __main__.py starts.
if(TARGET cugrab_cli)
  install(TARGETS cugrab_cli RUNTIME DESTINATION cugrab/libexec COMPONENT python EXCLUDE_FROM_ALL)
  file(MAKE_DIRECTORY "${package}/libexec")
  file(CREATE_LINK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/cugrab" "${package}/libexec/cugrab" SYMBOLIC)
endif()
