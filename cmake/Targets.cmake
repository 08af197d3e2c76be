# The settings that all of cugrab's own targets share.

function(cugrab_configure target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF
    CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON
    POSITION_INDEPENDENT_CODE ON)
  set(cxx_options -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
  set(cuda_options -Xcompiler=-Wall,-Wextra)
  if(CUGRAB_WERROR)
    list(APPEND cxx_options -Werror)
    list(APPEND cuda_options -Werror=all-warnings)
  endif()
  if(CUGRAB_SANITIZE)
    list(APPEND cxx_options -fsanitize=${CUGRAB_SANITIZE} -fno-sanitize-recover=all
                            -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${CUGRAB_SANITIZE})
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${cxx_options}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
  target_compile_definitions(${target} PRIVATE CUGRAB_HAS_CUDA=$<BOOL:${CUGRAB_HAS_CUDA}>)
endfunction()

# Adds sources that need the CUDA Toolkit, if it is there. The runtime is linked statically and the
# driver never, so that one binary starts on any machine.
function(cugrab_cuda_sources target)
  if(CUGRAB_HAS_CUDA)
    target_sources(${target} PRIVATE ${ARGN})
    target_link_libraries(${target} PRIVATE CUDA::cudart_static)
  endif()
endfunction()

# Halves the time that a target of many files takes to compile. Further arguments are more headers.
function(cugrab_precompile target)
  set(headers algorithm chrono filesystem fmt/format.h functional map memory mutex thread ${ARGN})
  list(TRANSFORM headers REPLACE ".+" "$<$<COMPILE_LANGUAGE:CXX>:<\\0$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()

# Declares the current folder's library as cugrab::<name>. Its users see include/ alone.
function(cugrab_library name)
  add_library(cugrab_${name} STATIC ${ARGN})
  add_library(cugrab::${name} ALIAS cugrab_${name})
  cugrab_configure(cugrab_${name})
  cugrab_precompile(cugrab_${name})
  target_compile_features(cugrab_${name} PUBLIC cxx_std_17)
  target_include_directories(cugrab_${name} PUBLIC include)
  target_link_libraries(cugrab_${name} PRIVATE cugrab_internal fmt::fmt Threads::Threads)
endfunction()
