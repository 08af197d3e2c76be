#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cugrab/internal/clock.hpp"
#include "cugrab/internal/video_clock.hpp"
#include "result_writer.hpp"
#include "save_queue.hpp"

namespace cugrab::detail {

struct FileSinkState {
  FileSinkState(std::string_view pattern, std::string_view output, VideoOptions video,
                const SaveOptions& options)
      : name(pattern),
        wanted_output(output),
        video_options(std::move(video)),
        save_options(options) {}

  OutputName name;
  std::string wanted_output;
  VideoOptions video_options;
  SaveOptions save_options;
  std::vector<std::string> saved_by_others;  ///< Earlier file sinks save these outputs.
  std::optional<ResultWriter> writer;        ///< It is empty until the sink has seen the graph.
  SaveQueue queue;

  std::size_t most_held = 0;  ///< The sink holds at most this many results. It is 0 if unprepared.
  bool waits_for_room = false;
  std::uint64_t next_number = 0;
  bool continues = false;     ///< The writer has yet to be told to keep a table's rows.
  bool is_selective = false;  ///< The runner has a condition.
  bool is_selected = true;    ///< The condition holds for the frame at hand.
  ResultLease last;           ///< It is used only if the file gets the last frame alone.

  std::optional<VideoClock> clock;  ///< Only a prepared video has a clock.
  /// If a stream's source has no pace of its own, this is when its time 0 was due.
  std::optional<Clock::time_point> paced_start;
};

}  // namespace cugrab::detail
