# What is installed is one shared library, so that its users need none of its dependencies' headers.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(parts cudamem kernels imageio acquisition pipeline)
list(TRANSFORM parts PREPEND cugrab_ OUTPUT_VARIABLE libraries)
set(archives ${libraries})
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")

file(CONFIGURE OUTPUT shared.cpp CONTENT "// CMake wants a source of the library's own.\n")
add_library(cugrab_shared SHARED "${PROJECT_BINARY_DIR}/shared.cpp")
set_target_properties(cugrab_shared PROPERTIES
  OUTPUT_NAME cugrab EXPORT_NAME cugrab
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(cugrab_shared PUBLIC cxx_std_17)
target_link_libraries(cugrab_shared
  PRIVATE -Wl,--whole-archive ${archives} -Wl,--no-whole-archive ${libraries})
target_link_options(cugrab_shared PRIVATE LINKER:--exclude-libs,libcudart_static.a)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cugrab)
install(TARGETS cugrab_shared EXPORT cugrab INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
list(TRANSFORM parts APPEND /include/ OUTPUT_VARIABLE headers)
install(DIRECTORY include/ ${headers} TYPE INCLUDE)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/cugrab")
install(EXPORT cugrab NAMESPACE cugrab:: FILE cugrabConfig.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(cugrabConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/cugrabConfigVersion.cmake" DESTINATION "${package_folder}")

# Relative to itself, since the prefix may change when installing.
file(RELATIVE_PATH headers_from_pkgconfig
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(packaging/cugrab.pc.in cugrab.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cugrab.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

install(FILES packaging/70-cugrab.rules DESTINATION lib/udev/rules.d)
if(TARGET cugrab_cli)
  install(TARGETS cugrab_cli)
  install(FILES packaging/completion.bash RENAME cugrab
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endif()
# The .deb leaves these out, or it would depend on OpenCV and NPP.
foreach(module cugrab_bench_opencv cugrab_bench_npp)
  if(TARGET ${module})
    set_target_properties(${module} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${module} LIBRARY DESTINATION lib/cugrab COMPONENT baselines)
  endif()
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};cugrab;cugrab;/")
set(CPACK_PACKAGE_CONTACT "The cugrab maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "The library, its headers and the cugrab command, for GigE Vision and USB3 Vision cameras.")
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "udev, bash-completion")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
