cugrab_library(acquisition
  src/acquisition.cpp
  src/camera.cpp
  src/camera_state.cpp
  src/discovery.cpp
  src/emulation/conveyor.cpp
  src/emulation/description.cpp
  src/emulation/emulator.cpp
  src/emulation/in_process_emulator.cpp
  src/emulation/loopback_emulator.cpp
  src/emulation/parts.cpp
  src/emulation/simulation.cpp
  src/emulation/slide_show.cpp
  src/features.cpp
  src/flow_set_pool.cpp
  src/pool_state.cpp
  src/session.cpp
  src/text.cpp
  src/transport.cpp)
target_link_libraries(cugrab_acquisition
  PUBLIC cugrab::cudamem
  PRIVATE cugrab::imageio cugrab_imageio_internal PkgConfig::Aravis)
