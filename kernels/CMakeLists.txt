cugrab_library(kernels src/copy.cpp src/gray.cpp src/job.cpp src/sobel.cpp)
cugrab_cuda_sources(cugrab_kernels src/copy.cu src/gray.cu src/sobel.cu)
target_link_libraries(cugrab_kernels PUBLIC cugrab::cudamem)
# A square root that need not set errno can be vectorized.
target_compile_options(cugrab_kernels PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno>)
