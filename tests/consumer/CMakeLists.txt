# A user's project, for scripts/check-install. It takes cugrab from CUGRAB_URL, or else as installed.
cmake_minimum_required(VERSION 3.18)
project(consumer CXX)

if(CUGRAB_URL)
  include(FetchContent)
  FetchContent_Declare(cugrab GIT_REPOSITORY "${CUGRAB_URL}" GIT_TAG "${CUGRAB_TAG}")
  FetchContent_MakeAvailable(cugrab)
else()
  find_package(cugrab 0.1 REQUIRED)
endif()

add_executable(edges edges.cpp)
target_link_libraries(edges PRIVATE cugrab::cugrab)
