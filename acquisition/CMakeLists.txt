cugrab_library(acquisition
  src/acquisition.cpp
  src/arriving_frame.cpp
  src/camera.cpp
  src/camera_state.cpp
  src/checked_receiver.cpp
  src/damage_advice.cpp
  src/early_reads.cpp
  src/features/apply.cpp
  src/features/capture.cpp
  src/features/feature_map.cpp
  src/features/frame_rate.cpp
  src/features/pfs.cpp
  src/features/register_cache.cpp
  src/features/selector_walk.cpp
  src/features/setting_names.cpp
  src/features/settings_keeper.cpp
  src/features/triggers.cpp
  src/features/value.cpp
  src/flow_set_pool.cpp
  src/frame.cpp
  src/frame_callback.cpp
  src/frame_contents.cpp
  src/frame_ledger.cpp
  src/frame_matcher.cpp
  src/frame_timing.cpp
  src/match_plan.cpp
  src/owned_frame.cpp
  src/pool_state.cpp
  src/recording/format.cpp
  src/recording/reader.cpp
  src/recording/recorder.cpp
  src/recording/recording_queue.cpp
  src/recording/ring_recorder.cpp
  src/recording/writer.cpp
  src/row_progress.cpp
  src/run_end.cpp
  src/session.cpp
  src/session_consumers.cpp
  src/silence.cpp
  src/supervisor.cpp
  src/threaded_receiver.cpp)
target_include_directories(cugrab_acquisition PRIVATE src)
cugrab_set_up_code(cugrab_acquisition src/features)
target_link_libraries(cugrab_acquisition PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(cugrab_acquisition SYSTEM PRIVATE ${XxHash_INCLUDE_DIRS})
