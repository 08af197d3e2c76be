#pragma once

#include <string_view>

#include "cugrab/camera.hpp"

namespace cugrab::test {

/// A small, quick simulator whose every pixel is the frame's id modulo 256.
inline Camera open_counting_camera(std::string_view name = "sim", double rate_hz = 1000) {
  Camera camera = Camera::open(name);
  camera.set("Width", 161);
  camera.set("Height", 120);
  camera.set("Scene", "FrameId");
  camera.set("AcquisitionFrameRate", rate_hz);
  return camera;
}

inline void enable_chunks(Camera& camera, std::initializer_list<const char*> chunks) {
  camera.set("ChunkModeActive", true);
  for (const char* chunk : chunks) {
    camera.set("ChunkSelector", chunk);
    camera.set("ChunkEnable", true);
  }
}

}  // namespace cugrab::test
