#pragma once

#include "cugrab/run_report.hpp"

namespace cugrab::detail {

/// Puts into a report all that an acquisition has counted so far.
inline void copy_counts(const Acquisition& acquisition, RunReport& report) {
  report.frames = acquisition.counts();
  report.uncounted_gaps = acquisition.uncounted_gaps();
  report.receiver = acquisition.receiver();
  report.capture_method = acquisition.capture_method();
  report.packets = acquisition.packet_counts();
}

}  // namespace cugrab::detail
