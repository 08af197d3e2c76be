cugrab_library(inference
  src/batcher.cpp
  src/boxes.cpp
  src/class_names.cpp
  src/decoders.cpp
  src/draw_objects.cpp
  src/mask_logits.cpp
  src/model.cpp
  src/model_client.cpp
  src/model_info.cpp
  src/model_metadata.cpp
  src/model_runner.cpp
  src/object_reader.cpp
  src/objects.cpp
  src/onnx_providers.cpp
  src/onnx_runtime.cpp
  src/onnx_session.cpp
  src/outline.cpp
  src/prediction.cpp
  src/shared_model.cpp
  src/yolo_layout.cpp)
target_link_libraries(cugrab_inference PRIVATE PkgConfig::Codecs)
cugrab_cuda_sources(cugrab_inference src/run_capture.cpp)
