# cugrab is installed as one shared library, so that users need none of its dependencies' headers.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(archives ${cugrab_libraries})
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")

file(CONFIGURE OUTPUT shared.cpp CONTENT "// CMake wants a source of the library's own.\n")
add_library(cugrab_shared SHARED "${PROJECT_BINARY_DIR}/shared.cpp")
set_target_properties(cugrab_shared PROPERTIES
  OUTPUT_NAME cugrab EXPORT_NAME cugrab
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(cugrab_shared PUBLIC cxx_std_17)
target_link_libraries(cugrab_shared
  PRIVATE -Wl,--whole-archive ${archives} -Wl,--no-whole-archive ${cugrab_libraries})
target_link_options(cugrab_shared PRIVATE LINKER:--exclude-libs,libcudart_static.a)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME cugrab)
install(TARGETS cugrab_shared EXPORT cugrab INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/ TYPE INCLUDE)
foreach(library IN LISTS cugrab_libraries)
  # Generated headers are in the library's build folder.
  foreach(place SOURCE_DIR BINARY_DIR)
    get_target_property(folder ${library} ${place})
    if(EXISTS "${folder}/include")
      install(DIRECTORY "${folder}/include/" TYPE INCLUDE)
    endif()
  endforeach()
endforeach()
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/cugrab")
install(EXPORT cugrab NAMESPACE cugrab:: FILE cugrabConfig.cmake DESTINATION "${package_folder}")
write_basic_package_version_file(cugrabConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/cugrabConfigVersion.cmake" DESTINATION "${package_folder}")

# The pkg-config file uses paths relative to itself, because the prefix may change at installation.
file(RELATIVE_PATH headers_from_pkgconfig
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(packaging/cugrab.pc.in cugrab.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/cugrab.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

install(FILES packaging/70-cugrab.rules DESTINATION lib/udev/rules.d)
if(TARGET cugrab_cli)
  install(TARGETS cugrab_cli cugrab-bench)
  install(FILES packaging/cugrab@.service DESTINATION lib/systemd/system)
  install(FILES packaging/completion.bash RENAME cugrab
    DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endif()
# The .deb leaves these modules out, because they would make it depend on OpenCV and NPP.
foreach(module cugrab_bench_opencv cugrab_bench_npp)
  if(TARGET ${module})
    set_target_properties(${module} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS ${module} LIBRARY DESTINATION lib/cugrab COMPONENT baselines)
  endif()
endforeach()

set(CPACK_COMPONENTS_ALL cugrab)
# The plugin has a .deb of its own, so that cugrab's does not depend on GStreamer.
if(TARGET gstcugrab)
  pkg_get_variable(gstreamer_prefix gstreamer-1.0 prefix)
  pkg_get_variable(gstreamer_plugins gstreamer-1.0 pluginsdir)
  file(RELATIVE_PATH plugin_folder "${gstreamer_prefix}" "${gstreamer_plugins}")
  install(TARGETS gstcugrab LIBRARY DESTINATION "${plugin_folder}" COMPONENT gstreamer)
  configure_file(packaging/link_plugin.cmake.in link_plugin.cmake @ONLY)
  install(SCRIPT "${PROJECT_BINARY_DIR}/link_plugin.cmake" COMPONENT gstreamer)
  list(APPEND CPACK_COMPONENTS_ALL gstreamer)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_CUGRAB_PACKAGE_NAME cugrab)
set(CPACK_DEBIAN_GSTREAMER_PACKAGE_NAME gstreamer1.0-cugrab)
set(CPACK_DEBIAN_GSTREAMER_DESCRIPTION "The GStreamer elements cugrabsrc and cugrabfilter.")
set(CPACK_PACKAGE_CONTACT "The cugrab maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_CUGRAB_DESCRIPTION
  "The library, its headers and the cugrab command, for GigE Vision and USB3 Vision cameras.")
if(CUGRAB_HAS_CUDA)
  list(JOIN CMAKE_CUDA_ARCHITECTURES ", " architectures)
  string(APPEND CPACK_DEBIAN_CUGRAB_DESCRIPTION "\nIt has code for these GPUs: ${architectures}.")
endif()
set(CPACK_DEBIAN_PACKAGE_SECTION video)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_CUGRAB_PACKAGE_RECOMMENDS "udev, bash-completion")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
